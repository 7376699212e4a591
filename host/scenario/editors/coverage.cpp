#include "host/scenario/editors/coverage.h"

#include <fmt/format.h>

#include <cmath>

#include "host/scenario/limits.h"

namespace droves::editors {
namespace {

/// Converts between the map's pixels and an object's own.
class ObjectFrame {
 public:
  explicit ObjectFrame(const Object& object) : origin_(object.origin) {
    const double degrees = std::fmod(object.degrees, 360);
    const float angle = static_cast<float>(degrees / 180) * maths::kPi;
    axis_ = {maths::cos(angle), maths::sin(angle)};
    if (std::fmod(degrees, 90) == 0) axis_ = {std::round(axis_.x), std::round(axis_.y)};
  }

  Point to_map(Point own) const {
    return origin_ + axis_ * own.x + Point{-axis_.y, axis_.x} * own.y;
  }
  Point from_map(Point pixel) const {
    const Point offset = pixel - origin_;
    return {offset.x * axis_.x + offset.y * axis_.y, offset.y * axis_.x - offset.x * axis_.y};
  }

 private:
  Point origin_;
  Point axis_;
};

/// By the even-odd rule.
bool polygon_holds(const std::vector<Point>& corners, Point point) {
  bool is_inside = false;
  Point from = corners.back();
  for (const Point to : corners) {
    if ((from.y < point.y) != (to.y < point.y) &&
        point.x <= from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x))
      is_inside = !is_inside;
    from = to;
  }
  return is_inside;
}

/// `point` is in the object's own frame, and `half` is half the size of its box.
bool shape_holds(const Object& object, Point half, Point point) {
  if (object.shape == Object::Shape::Polygon) return polygon_holds(object.points, point);
  const Point offset = point - (object.corner + object.size * 0.5);
  const auto squared = [](double x, double y) { return x * x + y * y; };
  if (object.shape == Object::Shape::Ellipse)
    return squared(offset.x * half.y, offset.y * half.x) < squared(half.x * half.y, 0);
  if (object.shape == Object::Shape::Capsule) {
    const double radius = std::min(half.x, half.y);
    return squared(std::max(std::abs(offset.x) - half.x + radius, 0.0),
                   std::max(std::abs(offset.y) - half.y + radius, 0.0)) < radius * radius;
  }
  return offset.x > -half.x && offset.x <= half.x && offset.y > -half.y && offset.y <= half.y;
}

}  // namespace

Point position_of(const Object& object) {
  const bool is_line = object.shape == Object::Shape::Polyline;
  return ObjectFrame(object).to_map(is_line ? object.points.front()
                                            : object.corner + object.size * 0.5);
}

void Coverage::spend(uint64_t steps) {
  spent_ += std::min<uint64_t>(steps, limits::kMapSteps + 1);
  if (spent_ <= limits::kMapSteps) return;
  throw InputError(map_.at.location(),
                   fmt::format("the map is too complex: drawing its layers and areas, for each "
                               "ground value that is read, takes more than the limit of {} steps",
                               limits::kMapSteps));
}

terrain::Rectangle Coverage::tiles_round(Point least, Point most, uint64_t steps) {
  const auto within = [](double place, int low, int high) {
    return static_cast<int>(std::clamp<double>(std::floor(place), low, high));
  };
  const auto [columns, rows] = map_.extent;
  const terrain::Rectangle area = {within(least.x, 0, columns), within(least.y, 0, rows),
                                   within(most.x, -1, columns - 1), within(most.y, -1, rows - 1)};
  const auto span = [](int first, int last) { return static_cast<uint64_t>(last + 2 - first); };
  spend(steps * span(area.left, area.right) * span(area.top, area.bottom));
  return area;
}

void Coverage::visit_at(Point pixel, const std::function<void(uint32_t)>& visit) const {
  const Point at = map_.in_tiles(pixel);
  if (at.x >= 0 && at.y >= 0 && at.x < map_.extent.columns && at.y < map_.extent.rows)
    visit(map_.extent.tile(static_cast<int>(at.x), static_cast<int>(at.y)));
}

// Steps along x and then y, so that the tiles share sides and a wall has no diagonal gaps.
void Coverage::trace_line(Point from, Point to, const std::function<void(uint32_t)>& visit) {
  const Point span = map_.in_tiles(to) - map_.in_tiles(from);
  const auto steps = static_cast<uint64_t>(4 * (std::abs(span.x) + std::abs(span.y))) + 1;
  spend(8 * steps);
  Point last = from;
  for (uint64_t step = 0; step <= steps; ++step) {
    const Point next =
        from + (to - from) * (static_cast<double>(step) / static_cast<double>(steps));
    visit_at({next.x, last.y}, visit);
    visit_at(last = next, visit);
  }
}

void Coverage::for_each_tile(const Object& object, const std::function<void(uint32_t)>& visit) {
  if (object.shape == Object::Shape::Text) return;
  const ObjectFrame frame(object);
  if (object.shape == Object::Shape::Polyline) {
    Point from = object.points.front();
    for (const Point to : object.points)
      trace_line(frame.to_map(std::exchange(from, to)), frame.to_map(to), visit);
    return;
  }
  Point half = {std::abs(object.size.x) / 2, std::abs(object.size.y) / 2};
  if (object.shape == Object::Shape::Rectangle)
    half = {std::max(half.x, map_.tile_size.x / 2), std::max(half.y, map_.tile_size.y / 2)};
  const Point across = frame.to_map({half.x, 0}) - object.origin;
  const Point down = frame.to_map({0, half.y}) - object.origin;
  const Point reach = {std::abs(across.x) + std::abs(down.x),
                       std::abs(across.y) + std::abs(down.y)};
  const Point middle = position_of(object);
  const terrain::Rectangle area = tiles_round(
      map_.in_tiles(middle - reach), map_.in_tiles(middle + reach), 4 + object.points.size());
  bool covers_any = false;
  for (int y = area.top; y <= area.bottom; ++y) {
    for (int x = area.left; x <= area.right; ++x) {
      const Point centre = {(x + 0.5) * map_.tile_size.x, (y + 0.5) * map_.tile_size.y};
      if (!shape_holds(object, half, frame.from_map(map_.corner + centre))) continue;
      visit(map_.extent.tile(x, y));
      covers_any = true;
    }
  }
  if (!covers_any) visit_at(middle, visit);
}

}  // namespace droves::editors
