// Proves that a level can be completed, by a beam search over its controls. Each state is one
// player, and all are loaded into one world to take a step together.
#include <fmt/format.h>

#include "host/courses/players.h"
#include "model/float_mode.h"

namespace droves::courses {
namespace {

struct Effort {
  uint32_t ticks;  ///< Ticks for which the controls are held.
  size_t states;
  uint32_t in_a_tile;  ///< So that those further back survive, where those in front are doomed.
};
constexpr std::array<Effort, 2> kEfforts = {{{4, 48, 5}, {2, 400, 40}}};
/// So many steps without getting a quarter of a tile further, and a search gives up.
constexpr uint32_t kPatience = 60;

constexpr std::array<Input, 6> kControls = {
    {{0, 1, false}, {0, 1, true}, {0, 0, false}, {0, 0, true}, {0, -1, false}, {0, -1, true}}};

/// How a state was reached.
struct Node {
  size_t parent = 0;
  size_t control = 0;
  Vec2 place = {};
};

class BeamSearch {
 public:
  BeamSearch(const Players& players, InitialState initial)
      : initial_(std::move(initial)),
        fields_(initial_.model(), players),
        move_(fields_.field("move")),
        jump_(fields_.field("jump")),
        engine_(make_engine(Backend::Cpu, initial_.scenario.model, {})) {
    for (const char* name : std::span(kColumnNames).first(Failed + 1))
      columns_.push_back(fields_.value(name));
  }

  Solution run(Effort effort) {
    begin();
    Solution solution;
    nodes_.assign(1, {});
    std::vector<Survivor> beam = {{0, 0}};
    float furthest = 0;
    for (uint32_t idle = 0; !beam.empty() && idle < kPatience && is_first_day(); ++idle) {
      branch(beam);
      for (uint32_t tick = 0; tick < effort.ticks && is_first_day(); ++tick) engine_->tick();
      const Frame frame = engine_->frame(0, fields_.kind(), columns_);
      std::vector<Survivor> next;
      for (size_t row = 0; row < frame.ids.size(); ++row) {
        const size_t branch = frame.ids[row];
        if (branch >= beam.size() * kControls.size()) continue;
        if (maths::holds(frame.columns[Failed][row])) continue;
        nodes_.push_back({beam[branch / kControls.size()].node,
                          branch % kControls.size(),
                          {frame.columns[X][row], frame.columns[Y][row]}});
        if (maths::holds(frame.columns[Finished][row]))
          return {inputs_to(nodes_.size() - 1, effort.ticks), 1};
        next.push_back({nodes_.size() - 1, row, frame.columns[Progress][row]});
        if (nodes_.back().place.x > furthest + 0.25F) {
          furthest = nodes_.back().place.x;
          idle = 0;
        }
        solution.reached = std::max(solution.reached, next.back().progress);
      }
      beam = thinned(std::move(next), effort);
    }
    return solution;
  }

  /// With one player, as anybody would run the scenario.
  bool finishes(const std::vector<Input>& inputs) {
    initial_.begin(*engine_);
    for (const Input& input : inputs) {
      const std::array<Change, 2> controls = {{{move_, to_bits(static_cast<float>(input.move))},
                                               {jump_, to_bits(maths::number(input.jump))}}};
      if (!engine_->agent(0, fields_.kind(), 0).ids.empty())
        engine_->put(fields_.kind(), 0, controls);
      for (uint32_t tick = 0; tick < input.ticks && is_first_day(); ++tick) engine_->tick();
    }
    const Frame frame = engine_->frame(0, fields_.kind(), columns_);
    return !frame.ids.empty() && maths::holds(frame.columns[Finished][0]);
  }

 private:
  struct Survivor {
    size_t node = 0;
    size_t row = 0;  ///< Among the players in the engine.
    float progress = 0;
  };

  bool is_first_day() const { return engine_->clock(0).day == 0; }

  /// The first tick has no inputs, since the player may only be born in it.
  void begin() {
    initial_.begin(*engine_);
    engine_->tick();
    if (engine_->count(0, fields_.kind()) == 1) return;
    throw InputError({}, "with `players` set to 1, the scenario must start just one player");
  }

  /// Leaves the engine with a copy of each survivor for each setting of the controls.
  void branch(const std::vector<Survivor>& beam) {
    WorldState state = engine_->state(0);
    Population& players = state.kinds[fields_.kind()];
    const auto copy = [&](auto& column) {
      if (column.empty()) return;
      for (const auto old = std::exchange(column, {}); const Survivor& survivor : beam)
        column.insert(column.end(), kControls.size(), old[survivor.row]);
    };
    for (std::vector<uint32_t>& column : players.columns) copy(column);
    copy(players.targets);
    copy(players.ids);
    players.next_id = players.ids.size();
    for (size_t row = 0; row < players.ids.size(); ++row) {
      const Input& control = kControls[row % kControls.size()];
      players.ids[row] = row;
      players.columns[move_][row] = to_bits(static_cast<float>(control.move));
      players.columns[jump_][row] = to_bits(maths::number(control.jump));
    }
    engine_->load({&state, 1});
  }

  /// The furthest, less those that are much like another in place and speed.
  std::vector<Survivor> thinned(std::vector<Survivor> all, Effort effort) const {
    std::ranges::stable_sort(all, std::greater(), &Survivor::progress);
    const auto cell = [](Vec2 spot, float side) {
      return std::pair{maths::floor(spot.x / side), maths::floor(spot.y / side)};
    };
    std::set<std::array<std::pair<float, float>, 2>> seen;
    std::map<std::pair<float, float>, uint32_t> crowds;
    std::vector<Survivor> kept;
    const float grain = static_cast<float>(effort.ticks) / 12;
    for (const Survivor& one : all) {
      const Node& node = nodes_[one.node];
      const Vec2 step = node.place - nodes_[node.parent].place;
      if (kept.size() < effort.states &&
          seen.insert({cell(node.place, grain), cell(step, 2 * grain)}).second &&
          ++crowds[cell(node.place, 1)] <= effort.in_a_tile)
        kept.push_back(one);
    }
    return kept;
  }

  std::vector<Input> inputs_to(size_t node, uint32_t ticks) const {
    std::vector<Input> inputs;
    for (; node != 0; node = nodes_[node].parent) {
      const Input& control = kControls[nodes_[node].control];
      if (inputs.empty() || inputs.back().move != control.move ||
          inputs.back().jump != control.jump)
        inputs.push_back(control);
      inputs.back().ticks += ticks;
    }
    inputs.push_back({1, 0, false});
    std::ranges::reverse(inputs);
    return inputs;
  }

  InitialState initial_;
  PlayerFields fields_;
  size_t move_;
  size_t jump_;
  std::unique_ptr<Engine> engine_;
  std::vector<ExprId> columns_;
  std::vector<Node> nodes_;
};

}  // namespace

Solution solve(const Players& players, const Level& level, uint64_t seed) {
  const FloatMode mode;
  Players alone = players;
  alone.overrides["players"] = 1;
  alone.overrides["steered"] = 1;
  BeamSearch search(alone, initial_state_on(alone, level, seed));
  Solution solution;
  for (const Effort effort : kEfforts) {
    solution = search.run(effort);
    if (solution.inputs.empty()) continue;
    if (search.finishes(solution.inputs)) break;
    throw InputError(
        {players.scenario},
        fmt::format("the inputs that finished a level in the search did not when they were "
                    "replayed. While `steered` is 1, a {} must draw no chance, and must not "
                    "affect other agents or the world",
                    players.kind));
  }
  return solution;
}

}  // namespace droves::courses
