// The race tracks and platformer levels that `droves generate` makes and mutates. Nothing here
// knows how they are played.
#pragma once

#include <string>
#include <variant>

#include "host/terrain/road.h"

namespace droves::courses {

using terrain::Rng;
using terrain::Vec2;

/// A change to one section. `by` runs from -1, much easier, to 1, much harder; 0 is just different.
struct Mutation {
  size_t section = 0;
  float by = 0;
};

/// Each control point shapes one section. Every function here returns only valid tracks.
struct Track {
  Vec2 size;  ///< Of the world.
  float width = 0;
  std::vector<Vec2> points;

  terrain::Road road() const { return terrain::trace_road(points, width); }
};

/// Whether the road keeps inside the world and clear of itself, and has no bend whose radius is
/// less than its width.
bool is_valid(const Track& track);
/// Empty if the world has no room for one.
std::optional<Track> random_track(Vec2 size, float width, uint32_t sections, Rng& rng);
void mutate(Track& track, Mutation change, Rng& rng);
/// The share of the way at which each section begins.
std::vector<float> section_starts(const Track& track);
/// The TOML keys that give a scenario this track.
std::string terrain_toml(const Track& track);

namespace symbols {
inline constexpr char kAir = '.';
inline constexpr char kGround = '#';
inline constexpr char kPlatform = '=';
inline constexpr char kCoin = 'o';
inline constexpr char kEnemy = 'e';
inline constexpr char kStart = 'S';
inline constexpr char kFinish = 'F';
}  // namespace symbols

struct Level {
  /// Those before `Pits` are harmless, and have no grades.
  enum class Theme : uint8_t { Meadow, Ledges, Mound, Pits, Hops, Patrol, Ambush };
  struct Piece {
    Theme theme = Theme::Meadow;
    int grade = 0;
    int floor = 0;      ///< The first row of the ground.
    uint32_t seed = 0;  ///< For its details.
  };

  std::vector<Piece> pieces;  ///< One for each section.

  /// From the top.
  std::vector<std::string> rows() const;
};

Level random_level(uint32_t sections, Rng& rng);
void mutate(Level& level, Mutation change, Rng& rng);
std::vector<float> section_starts(const Level& level);
std::string terrain_toml(const Level& level);

using Course = std::variant<Track, Level>;

}  // namespace droves::courses
