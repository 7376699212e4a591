#include "host/courses/pictures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace droves::courses {
namespace {

using terrain::blend;
using terrain::Extent;
using terrain::Picture;

constexpr Rgb kSky = {178, 220, 245};
constexpr Rgb kInk = {28, 30, 36};
constexpr Rgb kWhite = {250, 250, 246};
constexpr Rgb kAlarm = {176, 16, 32};

constexpr int kTile = 16;  ///< Pixels.
/// In the order of the tileset.
enum Tile : uint8_t { Earth, Turf, Platform, Coin, Enemy, Start, Finish, Nothing };
constexpr std::array<std::string_view, Nothing> kTileNames = {
    "ground", "ground", "platform", "coin", "enemy", "start", "finish"};

Vec2 spot_of(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

Picture blank(Extent extent, Rgb color) { return {extent, std::vector(extent.tiles(), color)}; }

void fill(Picture& picture, int left, int top, int width, int height, Rgb color) {
  for (int y = top; y < top + height; ++y) {
    for (int x = left; x < left + width; ++x) {
      if (picture.extent.holds(x, y)) picture.pixels[picture.extent.tile(x, y)] = color;
    }
  }
}

/// Digits and '%' on a plate that begins at `left`. Returns where it ends.
int plate(Picture& picture, int left, int top, std::string_view text, Rgb color, Rgb ink) {
  constexpr std::string_view kLetters = "0123456789%";
  // An octal digit for each row of three dots.
  constexpr std::array<uint32_t, kLetters.size()> kDots = {
      075557, 026227, 071747, 071717, 055711, 074717, 074757, 071122, 075757, 075717, 051245};
  constexpr int kDot = 3;
  const int right = left + kDot * (4 * static_cast<int>(text.size()) + 1);
  fill(picture, left, top, right - left, 7 * kDot, color);
  for (const char letter : text) {
    for (int dot = 0; dot < 15; ++dot) {
      if ((kDots[kLetters.find(letter)] >> (14 - dot) & 1U) != 0)
        fill(picture, left + kDot * (1 + dot % 3), top + kDot * (1 + dot / 3), kDot, kDot, ink);
    }
    left += 4 * kDot;
  }
  return right;
}

void label(Picture& picture, Vec2 corner, const Playtest& playtest, size_t section) {
  const auto top = static_cast<int>(corner.y);
  const int right =
      plate(picture, static_cast<int>(corner.x), top, std::to_string(section + 1), kWhite, kInk);
  const uint64_t failed = playtest.sections[section].failed;
  const uint64_t percent = (100 * failed + playtest.players / 2) / playtest.players;
  if (percent != 0) plate(picture, right + 4, top, fmt::format("{}%", percent), kAlarm, kWhite);
}

/// The scale is the same in every picture: it is darkest where a tenth of the players failed.
void add_heat(Picture& picture, const Playtest& playtest, float zoom, float radius) {
  terrain::Field heat(picture.extent.tiles());
  for (const Vec2 failure : playtest.failures) {
    const Vec2 centre = failure * zoom;
    picture.extent.around(centre, radius, [&](uint32_t pixel, Vec2 spot) {
      heat[pixel] += terrain::smoothstep(radius, 0, distance_between(spot, centre));
    });
  }
  constexpr std::array<Rgb, 4> kRamp = {
      {{255, 240, 90}, {255, 150, 20}, {225, 25, 25}, {110, 0, 30}}};
  for (uint32_t pixel = 0; pixel < heat.size(); ++pixel) {
    const float level =
        maths::sqrt(maths::unit(10 * heat[pixel] / static_cast<float>(playtest.players)));
    const uint32_t band = std::min(maths::to_count(3 * level), 2U);
    const Rgb color = blend(kRamp[band], kRamp[band + 1], 3 * level - static_cast<float>(band));
    picture.pixels[pixel] = blend(picture.pixels[pixel], color, std::min(5 * level, 0.92F));
  }
}

Picture draw(const Track& track, const Playtest& playtest) {
  const float zoom = 1200 / std::max(track.size.x, track.size.y);
  const Extent extent{static_cast<int>(maths::round(track.size.x * zoom)),
                      static_cast<int>(maths::round(track.size.y * zoom))};
  const terrain::Road road = track.road();
  Picture picture =
      terrain::rasterise_road(road, extent, {1 / zoom, 1 / zoom}, {112, 150, 98}).picture;
  // Where it is, and a step to its right.
  const auto at = [&](float along) {
    const size_t nth = maths::to_count(along / road.step()) % road.line.size();
    const Vec2 way = road.line[(nth + 1) % road.line.size()] - road.line[nth];
    return std::pair{road.line[nth] * zoom, Vec2{-way.y, way.x} * (1 / way.length())};
  };
  const auto stroke = [&](Vec2 from, Vec2 to, float radius, Rgb color) {
    const Vec2 run = to - from;
    extent.around(from + run * 0.5F, run.length(), [&](uint32_t pixel, Vec2 spot) {
      const Vec2 off = spot - from;
      const float part =
          maths::unit((off.x * run.x + off.y * run.y) / (run.x * run.x + run.y * run.y));
      picture.pixels[pixel] = blend(picture.pixels[pixel], color,
                                    maths::unit(radius + 0.5F - distance_between(off, run * part)));
    });
  };
  const float half = road.width * zoom / 2;
  for (const float mark : road.marks) {
    const auto [middle, right] = at(mark);
    if (mark != 0) stroke(middle - right * half, middle + right * half, 0.6F, {150, 152, 158});
  }
  const auto [tail, across] = at(0.7F * road.width);
  for (const float side : {-0.5F, 0.5F})
    stroke(tail + across * (side * half), at(1.1F * road.width).first, 1.5F, kWhite);
  add_heat(picture, playtest, zoom, 2 * half);

  for (size_t nth = 0; nth < road.marks.size(); ++nth) {
    const float end = nth + 1 < road.marks.size() ? road.marks[nth + 1] : road.length;
    const float along = (road.marks[nth] + end) / 2;
    const auto [middle, right] = at(along);
    // Cars leave by the outside of a bend, so the label goes inside.
    const float side = road.bends[maths::to_count(along / road.step())] > 0 ? 1 : -1;
    const Vec2 centre = middle + Vec2{right.x * (half + 38), right.y * (half + 18)} * side;
    const Vec2 most = spot_of(extent.columns - 70, extent.rows - 22);
    label(picture,
          {std::max(std::min(centre.x - 24, most.x), 0.0F),
           std::max(std::min(centre.y - 10, most.y), 0.0F)},
          playtest, nth);
  }
  return picture;
}

Tile tile_at(const std::vector<std::string>& rows, size_t column, size_t row) {
  switch (rows[row][column]) {
    case symbols::kGround:
      return row > 0 && rows[row - 1][column] == symbols::kGround ? Earth : Turf;
    case symbols::kPlatform: return Platform;
    case symbols::kCoin: return Coin;
    case symbols::kEnemy: return Enemy;
    case symbols::kStart: return Start;
    case symbols::kFinish: return Finish;
    default: return Nothing;
  }
}

void stamp(Picture& picture, int left, int top, Tile tile) {
  const auto box = [&](int x, int y, int width, int height, Rgb color) {
    fill(picture, left + x, top + y, width, height, color);
  };
  switch (tile) {
    case Earth:
    case Turf:
      box(0, 0, kTile, kTile, {138, 98, 66});
      box(3, 10, 3, 2, {122, 86, 58});
      box(10, 6, 3, 2, {122, 86, 58});
      return box(0, 0, kTile, tile == Turf ? 5 : 0, {95, 174, 72});
    case Platform:
      box(0, 0, kTile, 7, {120, 84, 48});
      return box(1, 1, kTile - 2, 4, {217, 170, 105});
    case Coin:
      for (int step = 0; step < 3; ++step)
        box(4 + step, 5 - step, 8 - 2 * step, 6 + 2 * step, {196, 150, 10});
      return box(6, 5, 4, 6, {255, 216, 60});
    case Enemy:
      box(2, 7, 12, 9, {106, 44, 145});
      box(4, 4, 8, 3, {106, 44, 145});
      box(4, 8, 3, 3, kWhite);
      return box(9, 8, 3, 3, kWhite);
    case Start: box(5, 1, 6, 5, {240, 200, 160}); return box(4, 6, 8, 10, {20, 80, 220});
    case Finish:
      for (int nth = 0; nth < 8; ++nth)
        box(4 + 4 * (nth % 2), 4 * (nth / 2), 4, 4, (nth + nth / 2) % 2 == 0 ? kInk : kWhite);
      return;
    case Nothing: return;
  }
}

/// A long level is cut into strips, one below the other.
Picture draw(const Level& level, const Playtest& playtest) {
  constexpr int kWidest = 96 * kTile;
  constexpr int kGap = 8;
  const std::vector<std::string> rows = level.rows();
  const Extent whole{static_cast<int>(rows[0].size()) * kTile,
                     static_cast<int>(rows.size()) * kTile};
  Picture strip = blank(whole, kSky);
  const auto stamp_all = [&](Tile first, Tile last) {
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t column = 0; column < rows[0].size(); ++column) {
        if (const Tile tile = tile_at(rows, column, row); tile >= first && tile <= last)
          stamp(strip, static_cast<int>(column) * kTile, static_cast<int>(row) * kTile, tile);
      }
    }
  };
  stamp_all(Earth, Turf);
  add_heat(strip, playtest, kTile, 1.8F * kTile);
  stamp_all(Platform, Finish);
  std::vector<int> lefts;
  for (const SectionScore& section : playtest.sections) {
    const int left = lefts.emplace_back(
        static_cast<int>(maths::round(section.from * static_cast<float>(whole.columns))));
    fill(strip, left, 0, 1, 3 * kTile, kInk);
    label(strip, spot_of(left, 0), playtest, lefts.size() - 1);
  }

  std::vector<int> cuts = {0};
  lefts.push_back(whole.columns);
  int widest = 0;
  for (size_t nth = 1; nth < lefts.size(); ++nth) {
    if (lefts[nth] - cuts.back() > kWidest) cuts.push_back(lefts[nth - 1]);
    widest = std::max(widest, lefts[nth] - cuts.back());
  }
  Picture picture =
      blank({widest, static_cast<int>(cuts.size()) * (whole.rows + kGap) - kGap}, kWhite);
  whole.each([&](uint32_t pixel, Vec2) {
    const auto cut = std::ranges::upper_bound(cuts, whole.x(pixel)) - 1;
    const int top = static_cast<int>(cut - cuts.begin()) * (whole.rows + kGap);
    picture.pixels[picture.extent.tile(whole.x(pixel) - *cut, top + whole.y(pixel))] =
        strip.pixels[pixel];
  });
  return picture;
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const bool is_plain = std::string_view("&<>\"\t\r\n").find(letter) == std::string_view::npos;
    escaped += is_plain ? std::string(1, letter) : fmt::format("&#{};", int{letter});
  }
  return escaped;
}

}  // namespace

Picture picture_of(const Result& result) {
  return std::visit([&](const auto& shape) { return draw(shape, result.playtest); }, result.course);
}

Picture tileset() {
  Picture picture = blank({Nothing * kTile, kTile}, kSky);
  for (int tile = 0; tile < Nothing; ++tile)
    stamp(picture, tile * kTile, 0, static_cast<Tile>(tile));
  return picture;
}

std::string tmx_of(const Result& result, const Request& request, std::string_view image) {
  const std::vector<std::string> rows = std::get<Level>(result.course).rows();
  std::vector<std::string> lines;
  std::string objects;
  int count = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    std::vector<int> ids;
    for (size_t column = 0; column < rows[0].size(); ++column) {
      const Tile tile = tile_at(rows, column, row);
      const bool is_object = tile == Coin || tile == Enemy || tile == Start;
      ids.push_back(is_object || tile == Nothing ? 0 : tile + 1);
      if (!is_object) continue;
      // A tile object stands on its lower left corner.
      objects += fmt::format(
          "  <object id=\"{}\" type=\"{}\" gid=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" "
          "height=\"{}\"/>\n",
          ++count, kTileNames[tile], tile + 1, column * kTile, (row + 1) * kTile, kTile, kTile);
    }
    lines.push_back(fmt::format("{}", fmt::join(ids, ",")));
  }
  std::string tiles;
  for (size_t tile = 0; tile < kTileNames.size(); ++tile)
    tiles += fmt::format("  <tile id=\"{}\" type=\"{}\"/>\n", tile, kTileNames[tile]);

  using fmt::arg;
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" tiledversion="1.8.0" orientation="orthogonal" renderorder="right-down" width="{columns}" height="{rows}" tilewidth="{side}" tileheight="{side}" infinite="0" backgroundcolor="#{sky}" nextlayerid="3" nextobjectid="{next}">
 <properties>
  <property name="droves_format" type="int" value="1"/>
  <property name="difficulty" type="float" value="{difficulty}"/>
  <property name="seed" value="{seed}"/>
 </properties>
 <tileset firstgid="1" name="droves" tilewidth="{side}" tileheight="{side}" tilecount="{count}" columns="{count}">
  <image source="{image}" trans="{sky}" width="{width}" height="{side}"/>
{tiles} </tileset>
 <layer id="1" name="terrain" width="{columns}" height="{rows}">
  <data encoding="csv">
{data}
</data>
 </layer>
 <objectgroup id="2" name="objects">
{objects} </objectgroup>
</map>
)",
      arg("columns", rows[0].size()), arg("rows", rows.size()), arg("side", kTile),
      arg("sky", fmt::format("{:02x}", fmt::join(kSky, ""))), arg("next", count + 1),
      arg("difficulty", result.playtest.difficulty()), arg("seed", request.seed),
      arg("count", kTileNames.size()), arg("image", xml_text(image)),
      arg("width", kTileNames.size() * kTile), arg("tiles", tiles),
      arg("data", fmt::format("{}", fmt::join(lines, ",\n"))), arg("objects", objects));
}

}  // namespace droves::courses
