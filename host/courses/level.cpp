// Generates and mutates the levels of a platform game.
#include "host/courses/course.h"

namespace droves::courses {
namespace {

using Theme = Level::Theme;
using namespace symbols;

constexpr int kRows = 14;
constexpr int kHighestFloor = 8;
constexpr int kLowestFloor = 12;
constexpr int kPieceColumns = 14;
constexpr int kEndColumns = 6;  ///< Level ground before the first piece, and after the last.
constexpr int kGrades = 5;
constexpr uint32_t kHarmless = 3;
constexpr uint32_t kThemes = 7;

int below(Rng& rng, int count) { return static_cast<int>(rng.below(static_cast<size_t>(count))); }

/// Draws on some columns of a level. `x` counts from the first, and `up` from the floor: what
/// stands on it is at 1.
class LevelBrush {
 public:
  LevelBrush(std::vector<std::string>& rows, int first, int columns, int floor)
      : rows_(rows), first_(first), floor_(floor) {
    fill(0, columns, 0, kGround);
  }

  void put(int x, int up, char symbol, int count = 1) {
    for (int column = first_ + x; column < first_ + x + count; ++column)
      rows_[static_cast<size_t>(floor_ - up)][static_cast<size_t>(column)] = symbol;
  }
  /// From this height to the bottom.
  void fill(int x, int count, int up, char symbol) {
    for (; floor_ - up < kRows; --up) put(x, up, symbol, count);
  }
  /// With coins over it, where a jump passes.
  void pit(int x, int width) {
    fill(x, width, 0, kAir);
    put(x + (width - 1) / 2, 3, kCoin, 2 - width % 2);
  }

 private:
  std::vector<std::string>& rows_;
  int first_;
  int floor_;
};

void draw_meadow(LevelBrush& brush, Rng& rng) {
  const int x = 2 + below(rng, 3);
  brush.put(x, 1, kCoin, 2);
  brush.put(x + 3, 3, kCoin, 2);
  brush.put(x + 6, 1, kCoin, 2);
}

void draw_ledges(LevelBrush& brush, Rng& rng) {
  const int x = 2 + below(rng, 2);
  brush.put(x, 2, kPlatform, 4);
  brush.put(x, 3, kCoin, 3);
  const int up = 2 + 2 * below(rng, 2);
  brush.put(x + 5, up, kPlatform, 3);
  brush.put(x + 5, up + 1, kCoin, 3);
}

void draw_mound(LevelBrush& brush, Rng& rng) {
  const int x = 2 + below(rng, 2);
  const int top = 2 + below(rng, 2);
  brush.fill(x, 8, 1, kGround);
  brush.fill(x + 3, 3, top, kGround);
  brush.put(x + 3, top + 1, kCoin, 3);
}

void draw_pits(LevelBrush& brush, int grade, Rng& rng) {
  constexpr std::array<std::array<int, 2>, kGrades> kWidths = {
      {{2, 0}, {3, 0}, {3, 3}, {4, 0}, {4, 4}}};
  const auto [first, second] = kWidths[static_cast<size_t>(grade)];
  brush.pit(second == 0 ? 4 + below(rng, 4) : 2, first);
  if (second != 0) brush.pit(kPieceColumns - 1 - second, second);
}

/// One wide pit, with platforms to hop along.
void draw_hops(LevelBrush& brush, int grade) {
  constexpr std::array<std::string_view, kGrades> kPatterns = {"..====..", "..===...", "...==...",
                                                               "...=...", "..=...=..."};
  const std::string_view pattern = kPatterns[static_cast<size_t>(grade)];
  brush.fill(3, static_cast<int>(pattern.size()), 0, kAir);
  for (int x = 3; const char symbol : pattern) {
    brush.put(x, 0, symbol);
    if (symbol == kPlatform) brush.put(x, 1, kCoin);
    ++x;
  }
}

void draw_patrol(LevelBrush& brush, int grade, Rng& rng) {
  constexpr std::array<std::string_view, kGrades> kPatterns = {"....e", ".#...e...#", "..e.....e",
                                                               "#..e..e..#", ".e..e..e.e"};
  for (int x = 2 + below(rng, 2); const char symbol : kPatterns[static_cast<size_t>(grade)])
    brush.put(x++, 1, symbol);
  brush.put(6, 3, kCoin, 2);
}

/// A pit, with enemies where a jump lands.
void draw_ambush(LevelBrush& brush, int grade) {
  const int width = 2 + (grade + 1) / 2;
  brush.pit(3, width);
  brush.put(width + 7, 1, kEnemy);
  if (grade > 0 && grade % 2 == 0) brush.put(width + 4, 1, kEnemy);
}

void draw(LevelBrush& brush, const Level::Piece& piece) {
  Rng rng(piece.seed, "piece");
  switch (piece.theme) {
    case Theme::Meadow: return draw_meadow(brush, rng);
    case Theme::Ledges: return draw_ledges(brush, rng);
    case Theme::Mound: return draw_mound(brush, rng);
    case Theme::Pits: return draw_pits(brush, piece.grade, rng);
    case Theme::Hops: return draw_hops(brush, piece.grade);
    case Theme::Patrol: return draw_patrol(brush, piece.grade, rng);
    case Theme::Ambush: return draw_ambush(brush, piece.grade);
  }
}

bool is_harmless(Theme theme) { return static_cast<uint32_t>(theme) < kHarmless; }

/// Gives a piece one of `count` themes from `first` on, which its neighbours do not have.
void retheme(Level& level, size_t nth, uint32_t first, uint32_t count, Rng& rng) {
  std::vector<Level::Piece>& pieces = level.pieces;
  Theme& theme = pieces[nth].theme;
  do {
    theme = static_cast<Theme>(first + rng.below(count));
  } while ((nth > 0 && pieces[nth - 1].theme == theme) ||
           (nth + 1 < pieces.size() && pieces[nth + 1].theme == theme));
  pieces[nth].seed = rng.below(UINT32_MAX);
}

int columns_of(const Level& level) {
  return 2 * kEndColumns + kPieceColumns * static_cast<int>(level.pieces.size());
}

}  // namespace

std::vector<std::string> Level::rows() const {
  std::vector rows(kRows, std::string(static_cast<size_t>(columns_of(*this)), kAir));
  LevelBrush(rows, 0, kEndColumns, pieces.front().floor).put(2, 1, kStart);
  int first = kEndColumns;
  for (const Piece& piece : pieces) {
    LevelBrush brush(rows, first, kPieceColumns, piece.floor);
    draw(brush, piece);
    first += kPieceColumns;
  }
  LevelBrush end(rows, first, kEndColumns, pieces.back().floor);
  for (int up = 1; up <= pieces.back().floor; ++up) end.put(3, up, kFinish);
  return rows;
}

Level random_level(uint32_t sections, Rng& rng) {
  Level level;
  int floor = kLowestFloor - 1;
  for (uint32_t nth = 0; nth < sections; ++nth) {
    floor = std::clamp(floor + below(rng, 3) - 1, kHighestFloor, kLowestFloor);
    level.pieces.push_back({.grade = below(rng, kGrades), .floor = floor});
    retheme(level, nth, 0, kThemes, rng);
  }
  return level;
}

void mutate(Level& level, Mutation change, Rng& rng) {
  Level::Piece& piece = level.pieces[change.section];
  const int steps = maths::abs(change.by) > 0.7F ? 2 : 1;
  // With other physics, the next grade may be no step in the right direction.
  const bool keeps_theme = !is_harmless(piece.theme) && rng.below(4) != 0;
  if (change.by < 0 && keeps_theme && piece.grade > 0) {
    piece.grade = std::max(piece.grade - steps, 0);
  } else if (change.by < 0) {
    retheme(level, change.section, 0, kHarmless, rng);
  } else if (change.by > 0 && keeps_theme && piece.grade < kGrades - 1) {
    piece.grade = std::min(piece.grade + steps, kGrades - 1);
  } else {
    if (is_harmless(piece.theme)) piece.grade = change.by > 0 ? steps - 1 : 0;
    retheme(level, change.section, kHarmless, kThemes - kHarmless, rng);
  }
}

std::vector<float> section_starts(const Level& level) {
  std::vector<float> starts = {0};
  for (int nth = 1; nth < std::ssize(level.pieces); ++nth) {
    starts.push_back(static_cast<float>(kEndColumns + nth * kPieceColumns) /
                     static_cast<float>(columns_of(level)));
  }
  return starts;
}

std::string terrain_toml(const Level& level) {
  std::string text = "[terrain]\nrows = [\n";
  for (const std::string& row : level.rows()) text += "  \"" + row + "\",\n";
  return text + "]\n";
}

}  // namespace droves::courses
