// Local collision avoidance: how an agent with a radius adjusts its step to keep clear of others.
//
// It follows the outline of those who stand in its way (detour.h). It dodges the walkers that it
// would run into, and swerves round those that hold it up, mostly to its right, so that lanes form.
// The step is then cut back so that it enters nobody (contacts.h).
#pragma once

#include "model/pathfinding/contacts.h"
#include "model/pathfinding/detour.h"
#include "model/pathfinding/encounters.h"
#include "model/pathfinding/progress.h"
#include "model/pathfinding/walk.h"
#include "model/random.h"

namespace droves::pathfinding {

/// A walker that overlaps more than this many others is in a crush, and heeds none of them. So a
/// search for neighbours can stop there, and a heap of agents costs linear time.
inline constexpr uint32_t kCrush = 12;

/// Gathers one walker's neighbours, which may be added in any order, and then steers it.
///
/// It works in the walker's frame, in which x is the way that it wants to go and y is to its right.
/// Velocities are measured in its full steps. `touch` is the sum of two radii.
class Avoidance {
 public:
  /// For a body that `avoids_others`. `contacts` must be empty, and all the arguments must outlive
  /// this object.
  DROVES_INLINE Avoidance(const NavGrid& nav, const Body& self, const Goal& goal,
                          Contacts& contacts)
      : nav_(nav),
        self_(self),
        goal_(goal),
        step_(length(self.intent)),
        per_step_(1 / step_),
        ahead_(self.intent * per_step_),
        way_(Detour::from_word(self.detour).turned({1, 0})),
        way_left_(distance_to_goal(self.position) - goal.reach),
        cramped_(is_near_walls() ? 1 : 0),
        contacts_(contacts) {}

  /// It heeds a body of this radius only if their centres are nearer than this. It looks further on
  /// the step that comes within reach, to see whether it has company there.
  DROVES_INLINE float range(float radius) const {
    const float touch = self_.radius + radius;
    const bool enters = way_left_ > 0 && way_left_ <= step_;
    return touch + larger((enters ? kCompanyGap : kHeededGap) * touch,
                          smaller(1.5F * step_, 16 * self_.radius));
  }

  /// Takes any agent of its layer but the walker itself.
  DROVES_INLINE void add_neighbour(const Body& other) {
    add_neighbours<1>(1, [&](uint32_t /*index*/) { return other; });
  }

  /// The same for `body_at(0)` and on, of which there are at most `kMost`. The walkers among them
  /// are weighed in groups, which a compiler can vectorise.
  template <uint32_t kMost, class BodyAt>
  DROVES_INLINE void add_neighbours(uint32_t count, BodyAt body_at) {
    constexpr uint32_t kLanes = kMost < 4 ? kMost : 4;
    Encounters<kLanes> groups[kMost / kLanes];
    uint32_t walkers = 0;
    for (uint32_t i = 0; i < count; ++i) {
      const Body other = body_at(i);
      const Vec offset = nav_.offset(self_.position, other.position);
      if (!notice(other, offset)) continue;
      groups[walkers / kLanes].set(walkers % kLanes, other, offset);
      ++walkers;
    }
    for (uint32_t i = walkers; i % kLanes != 0; ++i) groups[i / kLanes].set(i % kLanes, {}, {1, 0});
    for (uint32_t first = 0; first < walkers; first += kLanes) {
      Encounters<kLanes>& group = groups[first / kLanes];
      for (uint32_t lane = 0; lane < kLanes; ++lane) weigh(group, lane);
      for (uint32_t lane = 0; lane < kLanes && first + lane < walkers; ++lane)
        add_walker(group, lane);
    }
  }

  /// Whether a body at this offset counts towards a crush. A large one can touch many small ones.
  DROVES_INLINE bool is_crushed_by(Vec offset, float radius) const {
    const float least = 2 * smaller(self_.radius, radius);
    return dot(offset, offset) < least * least;
  }
  /// Once this holds, more neighbours make no difference.
  DROVES_INLINE bool is_in_crush() const { return overlaps_ > kCrush; }
  /// For a caller that has counted more than `kCrush` itself.
  DROVES_INLINE void assume_crush() { overlaps_ = kCrush + 1; }

  /// Adjusts the step without lengthening it. `low` is the low part of the position that it started
  /// from. The random bits in `drawn` separate agents that are at the same position.
  DROVES_INLINE Steering steer(StepResult& result, Vec low, Vec headway, uint32_t drawn) {
    if (is_in_crush()) forget_neighbours();
    Detour detour = has_seen(kStander) ? Detour::from_word(self_.detour) : Detour{};
    const Vec wanted = is_in_crush() ? jostle(drawn) : plan(detour, drawn);
    const Vec gone = wanted.x == 1 && wanted.y == 0 ? self_.intent : take(wanted, result, low);
    Steering steering{{maths::storable(gone.x), maths::storable(gone.y)}};
    if (!goal_.exists) return steering;
    const Vec step = in_frame(gone);
    steering.gait = gait_after(step, distance_to_goal(result.position));
    if (steering.gait != Gait::Approaching) return steering;

    const Progress progress{.step = step,
                            .full_step = step_,
                            .goal_distance = way_left_ + goal_.reach,
                            .outline = detour.turn != 0 ? outline() : 0,
                            .leader_lag = leader_lag_,
                            .is_surrounded = close_ >= 2};
    if (is_record(self_, headway, ahead_)) {
      headway = {};
      steering.lag = lag_after_record(self_, progress);
      if (detour.turn == 0) detour = {};
    } else {
      steering.lag = lag_after(self_, progress);
    }
    steering.headway = {maths::storable(headway.x + gone.x), maths::storable(headway.y + gone.y)};
    if (detour.turn != 0 && meets_wall(detour, step, result.position)) detour.reverse();
    steering.detour = detour.word();
    return steering;
  }

 private:
  // What it has seen.
  static constexpr uint32_t kAnyone = 1;
  static constexpr uint32_t kOnTheSpot = 2;
  static constexpr uint32_t kStander = 4;
  static constexpr uint32_t kGoalCovered = 8;  ///< One who stands covers all that is within reach.
  static constexpr uint32_t kOutranked = 16;   ///< One comes the other way round, and goes first.

  // These are shares of `touch`.
  static constexpr float kCore = 0.95F;       ///< Walkers come no closer than this,
  static constexpr float kSqueeze = 0.4F;     ///< less this if they meet between walls.
  static constexpr float kSpacing = 0.6F;     ///< They try to keep this gap.
  static constexpr float kHeededGap = 0.75F;  ///< They ignore anyone beyond this gap.
  static constexpr float kCompanyGap = 4;
  static constexpr float kRightBias = 0.42F;  ///< Those who meet this far off line still go right.

  // These are the strengths of its urges, in full steps. They were tuned together, on the cases in
  // tests/pathfinding/crowds_test.cpp and scripts/studies/crowds.py.
  static constexpr float kDodge = 1.1F;
  static constexpr float kRepulsion = 0.35F;
  static constexpr float kBraking = 1.15F;
  static constexpr float kPassing = 1.35F;
  static constexpr float kOvertaking = 1.6F;
  static constexpr float kInCrowd = 1.6F;  ///< Multiplies the last three.

  /// Pushes are summed as integers, with this many units to a step, so their order does not matter.
  static constexpr float kUnits = 0x1p12F;

  // These return the second argument if the first is NaN.
  static DROVES_INLINE float smaller(float a, float b) { return pick(a < b, a, b); }
  static DROVES_INLINE float larger(float a, float b) { return pick(a > b, a, b); }
  static DROVES_INLINE float unit(float v) { return smaller(larger(v, 0), 1); }

  static DROVES_INLINE uint32_t units_in(float steps) {
    return static_cast<uint32_t>(static_cast<int32_t>(smaller(larger(steps, -4), 4) * kUnits));
  }
  static DROVES_INLINE float steps_in(uint32_t units) {
    return static_cast<float>(static_cast<int32_t>(units)) / kUnits;
  }
  static DROVES_INLINE Vec right_of(Vec v) { return {-v.y, v.x}; }
  static DROVES_INLINE Vec jitter(uint32_t drawn) {
    return {2 * draws::uniform(drawn) - 1, 2 * draws::uniform(draws::salted(drawn, 1)) - 1};
  }

  DROVES_INLINE Vec in_frame(Vec v) const { return {dot(v, ahead_), dot(v, right_of(ahead_))}; }
  DROVES_INLINE Vec in_world(Vec v) const { return ahead_ * v.x + right_of(ahead_) * v.y; }
  DROVES_INLINE bool has_seen(uint32_t what) const { return (seen_ & what) != 0; }
  DROVES_INLINE float outline() const { return larger(widest_touch_, self_.radius); }

  /// Whoever stands on the goal itself is what the walker has come for.
  DROVES_INLINE bool is_target(const Body& other) const {
    return other.position.x == goal_.position.x && other.position.y == goal_.position.y &&
           goal_.exists;
  }
  DROVES_INLINE float distance_to_goal(Vec from) const {
    return goal_.exists ? length(nav_.offset(from, goal_.position)) : maths::infinity();
  }
  /// If not, a wall lies between them, however near the goal is.
  DROVES_INLINE bool heads_for_goal() const {
    const Vec offset = in_frame(nav_.offset(self_.position, goal_.position));
    return nav_.is_open() || offset.x >= maths::abs(offset.y);
  }
  /// Whether the goal is close, and the other makes for it too.
  DROVES_INLINE bool shares_goal(const Body& other) const {
    if (!is_at_goal(self_, way_left_ + goal_.reach) || other.gait == Gait::None) return false;
    const Vec offset = nav_.offset(other.position, goal_.position);
    return dot(offset, other.intent) > 4 * maths::abs(dot(offset, right_of(other.intent)));
  }
  DROVES_INLINE bool is_near_walls() const {
    if (nav_.is_open()) return false;
    const auto tiles = static_cast<float>(nav_.clearance(nav_.tile_at(self_.position)) - 1);
    return tiles * nav_.tile_size().x < 24 * self_.radius;
  }
  DROVES_INLINE bool is_free_at(Vec offset) const {
    return nav_.is_free(nav_.tile_at(self_.position + offset));
  }
  /// From 0 to 1, as its lag grows.
  DROVES_INLINE float impatience() const {
    return unit(static_cast<float>(static_cast<int32_t>(self_.lag)) * (0.05F / kLagPerTick) - 0.5F);
  }

  /// Two at a door could give way to each other for ever. So one that is held up between walls
  /// spends every other spell walking straight on.
  DROVES_INLINE bool is_bold() const {
    return cramped_ > 0 && self_.lag / (15 * kLagPerTick) % 2 != 0;
  }

  DROVES_INLINE void add_stander(const Body& other, Vec towards, float distance) {
    const float touch = self_.radius + other.radius;
    seen_ |= kStander;
    if (distance_to_goal(other.position) + goal_.reach < kCore * touch) seen_ |= kGoalCovered;
    contacts_.add(towards, larger((distance - 0.97F * touch) * per_step_, -0.25F));
    const float look_ahead = larger(smaller(step_, touch), smaller(0.5F * touch, way_left_));
    blocked_.add_disc(towards, distance, 0.98F * touch, look_ahead);
    if (distance < touch + look_ahead) widest_touch_ = larger(touch, widest_touch_);
  }

  /// Deals with anyone but a walker that it must avoid, for which it returns true.
  DROVES_INLINE bool notice(const Body& other, Vec offset) {
    const float squared = dot(offset, offset);
    const float within = range(other.radius);
    if (other.radius <= 0 || !(squared < within * within)) return false;
    overlaps_ += is_crushed_by(offset, other.radius) ? 1 : 0;
    if (is_target(other)) return false;
    seen_ |= squared == 0 ? kAnyone | kOnTheSpot : kAnyone;
    if (squared == 0) return false;
    const bool has_arrived = other.gait == Gait::Arrived || other.gait == Gait::Settled;
    if (other.gait == Gait::Arrived) leader_lag_ = 0;
    if (has_arrived || (other.intent.x == 0 && other.intent.y == 0)) {
      const float distance = maths::sqrt(squared);
      add_stander(other, in_frame(offset) * (1 / distance), distance);
      return false;
    }
    if (shares_goal(other) && other.lag < leader_lag_) leader_lag_ = other.lag;
    return true;
  }

  /// This has no branches.
  template <uint32_t kLanes>
  DROVES_INLINE void weigh(Encounters<kLanes>& with, uint32_t lane) const {
    const Vec offset{with.offset_x[lane], with.offset_y[lane]};
    const float distance = length(offset);
    const Vec towards = in_frame(offset) * (1 / distance);
    const float touch = self_.radius + with.radius[lane];
    const Vec going = in_frame({with.going_x[lane], with.going_y[lane]}) * per_step_;
    const Vec moving = in_frame({with.velocity_x[lane], with.velocity_y[lane]}) * per_step_;
    const float along = dot(going, way_);
    const float head_on = unit(-along);
    const float in_front = dot(towards, way_);
    const float closeness = unit(1 - (distance - touch) / (kSpacing * touch));

    // Each of the two may close half of the gap, and a little more if the other is leaving.
    const float mutual = unit(smaller(in_front, -dot(going, towards)));
    const float squeeze = cramped_ * kSqueeze * larger(mutual * impatience(), head_on);
    const float gap = (distance - (kCore - squeeze) * touch) * per_step_;
    const float leaving = smaller(dot(moving, towards), smaller(4 * gap, 0.3F * touch * per_step_));
    with.limit[lane] = Contacts::limit(towards, 0.5F * gap + 0.38F * larger(leaving, 0));
    with.octant[lane] = Contacts::octant_of(towards);

    const Vec closing = way_ + going * -0.75F + moving * -0.25F;
    const Vec push =
        dodge(towards, distance, closing, touch, head_on) + towards * (-kRepulsion * closeness);
    with.forward[lane] = units_in(push.x);
    with.rightward[lane] = units_in(push.y);

    const float hindrance = closeness * in_front * unit(0.9F - dot(moving, way_));
    with.hindrance[lane] = hindrance * (1 - cramped_ * 0.35F * head_on);
    with.opposition[lane] = hindrance * pick(with.detour[lane] != 0, 1, head_on);
    with.is_close[lane] = mask_of(closeness > 0) & 1U;
    with.course[lane] = pick(in_front > 0, along, 0);
  }

  template <uint32_t kLanes>
  DROVES_INLINE void add_walker(const Encounters<kLanes>& with, uint32_t lane) {
    contacts_.add(with.octant[lane], with.limit[lane]);
    forward_ += with.forward[lane];
    rightward_ += with.rightward[lane];
    close_ += with.is_close[lane];
    hindrance_ = larger(with.hindrance[lane], hindrance_);
    opposition_ = larger(with.opposition[lane], opposition_);
    const uint32_t lag = with.lag[lane] | (0 - static_cast<uint32_t>(!(with.course[lane] > 0)));
    leader_lag_ = lag < leader_lag_ ? lag : leader_lag_;
    if (with.detour[lane] != 0 && with.is_close[lane] != 0 && with.course[lane] != 0)
      add_detourer(Detour::from_word(with.detour[lane]), with.lag[lane], with.course[lane] < 0);
  }

  /// A push across the line of approach, about large enough for a miss. Both pick the same side.
  static DROVES_INLINE Vec dodge(Vec towards, float distance, Vec closing, float touch,
                                 float head_on) {
    const float clear = touch * length(closing);
    const float approach = dot(closing, towards) * distance;
    const float miss = dot(right_of(closing), towards) * distance;
    const float side = pick(miss > kRightBias * head_on * clear, -1, 1);
    const float lack = pick(approach > 0, larger(clear + side * miss, 0), 0);
    return right_of(closing) * (kDodge * side * lack / larger(larger(approach, clear), 0x1p-100F));
  }

  /// Walkers agree on a way round. Of two that meet, the one that has tried for longer goes on.
  DROVES_INLINE void add_detourer(const Detour& its, uint32_t lag, bool meets) {
    votes_ += its.side;
    const bool goes_first = lag > self_.lag || (lag == self_.lag && its.side > 0);
    if (meets && goes_first && its.turn != 0 && its.side == -Detour::from_word(self_.detour).side)
      seen_ |= kOutranked;
  }

  /// A search that stopped early has found an arbitrary few.
  DROVES_INLINE void forget_neighbours() {
    seen_ = kAnyone;
    close_ = 0;
    leader_lag_ = kMostLag;
  }

  /// In a crush it keeps most of its velocity, so that a heap spreads faster than by diffusion.
  DROVES_INLINE Vec jostle(uint32_t drawn) const {
    return in_frame(self_.velocity) * (0.9F * per_step_) + Vec{0.1F, 0} + jitter(drawn) * 0.5F;
  }

  /// The step to take.
  DROVES_INLINE Vec plan(Detour& detour, uint32_t drawn) {
    if (!has_seen(kAnyone)) return {1, 0};
    const bool is_inside = way_left_ <= 0 && heads_for_goal();
    if (is_inside && self_.gait != Gait::Pressing) {
      // One that has arrived goes on only if nobody is in its way.
      const Vec straight = contacts_.allowed({1, 0});
      return straight.x == 1 && straight.y == 0 ? straight : Vec{};
    }
    if (blocked_.has_all()) return contacts_.allowed({});
    go_round(detour);
    const Vec step = walk_on(detour, drawn);
    // One that is within reach never gives ground.
    const float distance = way_left_ + goal_.reach;
    return is_inside && 2 * distance * step.x <= step_ * dot(step, step) ? Vec{} : step;
  }

  DROVES_INLINE Vec walk_on(const Detour& detour, uint32_t drawn) {
    const Vec way = detour.turned({1, 0});
    // In the open, a dense crowd has room to spread, which lets it pass another sooner.
    const float urge = cramped_ == 0 && close_ >= 3 ? kInCrowd : 1;
    Vec wanted = way * (1 - kBraking * urge * hindrance_) +
                 right_of(way) * (urge * swerve(detour, way)) +
                 Vec{steps_in(forward_), steps_in(rightward_)};
    if (is_bold()) wanted = way;
    const float unrest = has_seen(kOnTheSpot) ? 1 : hindrance_ * impatience();
    if (unrest > 0) wanted = wanted + jitter(drawn) * unrest;
    // A longer step along an outline could lose sight of it.
    const float most = detour.turn != 0 ? smaller(outline() * per_step_, 1) : 1;
    const float size = length(wanted);
    if (size > most) wanted = wanted * (most / size);
    if (contacts_.is_empty()) return wanted;
    add_walls();
    return contacts_.allowed(wanted);
  }

  DROVES_INLINE void go_round(Detour& detour) const {
    if (detour.turn != 0 && has_seen(kOutranked)) detour.reverse();
    if (detour.turn == 0 && votes_ != 0) detour.side = votes_ > 0 ? 1 : -1;
    if (has_seen(kGoalCovered)) {
      detour = {};
    } else {
      detour.follow(blocked_);
    }
  }

  /// How far to the right it steps, to get past those who hold it up. It does not try to overtake
  /// towards a wall, since that would pack a crowd against the wall.
  DROVES_INLINE float swerve(const Detour& detour, Vec way) const {
    float overtaking = kOvertaking * (hindrance_ - opposition_);
    if (cramped_ > 0 && detour.side == 0 && hindrance_ > 0) {
      const Vec aside = in_world(right_of(way)) * (12 * self_.radius);
      if (!is_free_at(aside) && is_free_at(aside * -1)) overtaking *= -0.1F;
    }
    return (kPassing * opposition_ + overtaking) * (detour.side < 0 ? -1.0F : 1.0F) *
           (detour.turn != 0 ? 0.5F : 1);
  }

  /// So that sliding along a wall or the world's edge does not carry it into a neighbour.
  DROVES_INLINE void add_walls() {
    const Tile tile = nav_.tile_at(self_.position);
    const Vec inside = self_.position + Vec{-static_cast<float>(tile.x) * nav_.tile_size().x,
                                            -static_cast<float>(tile.y) * nav_.tile_size().y};
    add_wall(tile, {-1, 0}, inside.x);
    add_wall(tile, {0, -1}, inside.y);
    add_wall(tile, {1, 0}, nav_.tile_size().x - inside.x);
    add_wall(tile, {0, 1}, nav_.tile_size().y - inside.y);
  }
  DROVES_INLINE void add_wall(Tile tile, Tile side, float room) {
    if (room >= step_ || nav_.is_free(tile + side)) return;
    contacts_.add(in_frame({static_cast<float>(side.x), static_cast<float>(side.y)}),
                  room * per_step_);
  }

  /// Returns the offset by which it moved, in the world's frame.
  DROVES_INLINE Vec take(Vec wanted, StepResult& result, Vec low) const {
    const float size = length(wanted);
    const bool moves = size > 0x1p-20F && maths::is_finite(size);
    const Vec direction = moves ? in_world(wanted) * (1 / size) : ahead_;
    const Vec from = nearest_free(nav_, self_.position);
    const SweepResult swept =
        sweep(nav_, from, direction, moves ? step_ * smaller(size, 1) : 0, AtWall::Slide, low);
    result.position = swept.position;
    result.low = swept.low;
    result.moved = swept.length;
    return nav_.offset(from, swept.position) + Vec{swept.low.x - low.x, swept.low.y - low.y};
  }

  /// Whether a wall or the world's edge closes the way round.
  DROVES_INLINE bool meets_wall(const Detour& detour, Vec step, Vec at) const {
    const Vec way = detour.turned({1, 0});
    if (dot(step, way) >= 0.1F * smaller(step_, self_.radius)) return false;
    const Vec probe = at + in_world(way) * (0.25F * self_.radius);
    const bool is_outside =
        probe.x < 0 || probe.y < 0 || probe.x > nav_.width || probe.y > nav_.height;
    return (is_outside && !nav_.wraps) || !nav_.is_free(nav_.tile_at(probe));
  }

  /// One that comes within reach in company presses on while it makes headway, as far as half of
  /// its reach. Otherwise the first to come would stand on the rim, and wall out the rest.
  DROVES_INLINE Gait gait_after(Vec step, float distance) const {
    if (distance > goal_.reach || !heads_for_goal()) return Gait::Approaching;
    const bool has_room = goal_.reach > 2 * self_.radius && distance > 0.51F * goal_.reach;
    const bool goes_on =
        way_left_ > 0 ? has_seen(kAnyone) : self_.gait == Gait::Pressing && step.x > 0.1F * step_;
    if (has_room && goes_on) return Gait::Pressing;
    return way_left_ > 0 || self_.gait == Gait::Pressing ? Gait::Arrived : Gait::Settled;
  }

  const NavGrid& nav_;
  const Body& self_;
  const Goal& goal_;
  float step_;
  float per_step_;
  Vec ahead_;       ///< In the world's frame.
  Vec way_;         ///< Where its detour had turned it, as the step began.
  float way_left_;  ///< In a straight line, until it is within reach.
  float cramped_;   ///< 1 near walls, and otherwise 0.

  Contacts& contacts_;  ///< An array in here would keep this whole object out of registers.
  BlockedDirections blocked_;
  float widest_touch_ = 0;  ///< Among those that block a direction.
  float hindrance_ = 0;     ///< From 0 to 1: how much the worst walker ahead holds it up.
  float opposition_ = 0;    ///< The same, among those that come towards it or are on a detour.
  uint32_t forward_ = 0;
  uint32_t rightward_ = 0;
  int32_t votes_ = 0;  ///< The sum of the sides on which those ahead go round.
  uint32_t leader_lag_ = kMostLag;
  uint32_t close_ = 0;  ///< How many walkers are within `kSpacing`.
  uint32_t overlaps_ = 0;
  uint32_t seen_ = 0;
};

}  // namespace droves::pathfinding
