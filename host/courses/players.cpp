#include "host/courses/players.h"
#include "host/scenario/text/document.h"

#include <fmt/format.h>

namespace droves::courses {
namespace {

/// Ticks between two samples of the players.
constexpr uint32_t kLookEvery = 3;

struct Mean {
  double sum = 0;
  uint64_t count = 0;

  void add(double value) {
    sum += value;
    ++count;
  }
  float value() const { return per(count); }
  float per(uint64_t heads) const {
    return heads == 0 ? maths::nan() : static_cast<float>(sum / static_cast<double>(heads));
  }
};

/// Shares out what each player gains between samples among the sections.
class Scorer {
 public:
  explicit Scorer(std::vector<float> starts)
      : starts_(std::move(starts)), sections_(starts_.size()) {}

  void look(const Frame& frame) {
    for (size_t row = 0; row < frame.ids.size(); ++row) {
      if (frame.ids[row] >= players_.size()) players_.resize(frame.ids[row] + 1);
      Player& player = players_[frame.ids[row]];
      if (maths::either(player.last[Finished], player.last[Failed])) continue;
      Values now;
      for (size_t column = 0; column < now.size(); ++column)
        now[column] = frame.columns[column][row];
      take(player, now);
    }
  }

  Playtest playtest() {
    Playtest playtest{static_cast<uint32_t>(players_.size())};
    Sums all;
    for (const Player& player : players_) {
      all.fun.add(player.last[Fun]);
      all.frustration.add(player.last[Frustration]);
      for (size_t nth = 0; nth <= player.section; ++nth) ++sections_[nth].entered;
      if (maths::holds(player.last[Finished])) {
        all.seconds.add(player.last[Seconds]);
        sections_[player.section].seconds.add(player.last[Seconds] - player.entered_at);
      } else {
        ++sections_[player.section].failed;
        playtest.failures.push_back({player.last[X], player.last[Y]});
      }
    }
    std::ranges::stable_sort(players_, {}, [](const Player& player) { return player.last[Skill]; });
    std::array<Mean, 4> quarters;
    for (size_t nth = 0; nth < players_.size(); ++nth)
      quarters[4 * nth / players_.size()].add(maths::holds(players_[nth].last[Finished]) ? 0 : 1);
    std::ranges::transform(quarters, playtest.by_skill.begin(), &Mean::value);
    playtest.seconds = all.seconds.value();
    playtest.fun = all.fun.value();
    playtest.frustration = all.frustration.value();
    for (const Sums& sums : sections_) {
      const float speed = sums.speed.value();
      playtest.sections.push_back(
          {starts_[playtest.sections.size()], sums.entered, sums.failed, sums.seconds.value(),
           speed, maths::sqrt(maths::max(sums.squared_speed.value() - speed * speed, 0)),
           sums.fun.per(sums.entered), sums.frustration.per(sums.entered)});
    }
    return playtest;
  }

 private:
  using Values = std::array<float, kColumnNames.size()>;
  struct Player {
    Values last = {};
    size_t section = 0;  ///< The furthest so far.
    float entered_at = 0;
  };
  struct Sums {
    uint32_t entered = 0;
    uint32_t failed = 0;
    Mean seconds, speed, squared_speed, fun, frustration;
  };

  void take(Player& player, const Values& now) {
    const Values& last = player.last;
    while (player.section + 1 < starts_.size() && now[Progress] >= starts_[player.section + 1]) {
      const float part =
          (starts_[player.section + 1] - last[Progress]) / (now[Progress] - last[Progress]);
      const float crossed = terrain::mix(last[Seconds], now[Seconds], part);
      sections_[player.section++].seconds.add(crossed - player.entered_at);
      player.entered_at = crossed;
    }
    Sums& sums = sections_[player.section];
    sums.speed.add(now[Speed]);
    sums.squared_speed.add(now[Speed] * now[Speed]);
    sums.fun.add(now[Fun] - last[Fun]);
    sums.frustration.add(now[Frustration] - last[Frustration]);
    player.last = now;
  }

  std::vector<float> starts_;
  std::vector<Sums> sections_;
  std::vector<Player> players_;  ///< By id. One that dies stays as it was last seen.
};

}  // namespace

std::string scenario_toml(const Players& players, const Course& course, const std::string& base) {
  std::string text = fmt::format(
      "extends = {}\n\n", loader::write_inline({.type = loader::Value::Type::Text, .text = base}));
  if (!players.overrides.empty()) text += "[params]\n";
  for (const auto& [name, value] : players.overrides) text += fmt::format("{} = {}\n", name, value);
  if (!players.overrides.empty()) text += "\n";
  return text + std::visit([](const auto& shape) { return terrain_toml(shape); }, course);
}

InitialState initial_state_on(const Players& players, const Course& course, uint64_t seed) {
  const bool is_track = std::holds_alternative<Track>(course);
  return {parse_scenario(scenario_toml(players, course, players.scenario),
                         is_track ? "<generated track>" : "<generated level>"),
          {seed}};
}

Playtest play(const Players& players, const Course& course, uint64_t seed) {
  SimulationOptions options = players.simulation;
  options.backend = options.backend.value_or(Backend::Cpu);
  Simulation simulation(initial_state_on(players, course, seed), options);
  const PlayerFields names(simulation.model(), players);
  std::vector<ExprId> columns;
  for (const char* name : kColumnNames) columns.push_back(names.value(name));

  Scorer scorer(std::visit([](const auto& shape) { return section_starts(shape); }, course));
  for (Clock clock; clock.day == 0;) {
    simulation.step();
    clock = simulation.clock();
    if (clock.tick % kLookEvery == 1 || clock.day != 0)
      scorer.look(simulation.frame(names.kind(), columns));
  }
  Playtest playtest = scorer.playtest();
  if (playtest.players == 0)
    throw InputError({players.scenario},
                     fmt::format("no {} set off on the first day", players.kind));
  playtest.warnings = simulation.take_warnings();
  return playtest;
}

PlayerFields::PlayerFields(const Model& model, const Players& players)
    : model_(model), players_(players) {
  const std::optional<KindId> kind = index_named(model.kinds, players.kind);
  if (!kind) {
    throw InputError({players.scenario},
                     fmt::format("there is no kind '{0}' to do the judging. `droves new {0}s FILE` "
                                 "writes a scenario to start from",
                                 players.kind));
  }
  kind_ = *kind;
}

ExprId PlayerFields::value(std::string_view name) const {
  if (const Derived* derived = find_named(model_.kinds[kind_].derived, name)) return derived->expr;
  const std::optional<uint32_t> index = index_named(model_.kinds[kind_].slots, name);
  for (ExprId id = 0; index && id < model_.exprs.size(); ++id) {
    const Expr& expr = model_.exprs[id];
    if (expr.form == Form::Slot && expr.subject == Subject{} && expr.index == *index) return id;
  }
  throw InputError({players_.scenario},
                   fmt::format("a {} needs '{}', as a var or a derived value that reads no sense",
                               players_.kind, name));
}

size_t PlayerFields::field(std::string_view name) const {
  if (const std::optional<uint32_t> index = index_named(model_.kinds[kind_].slots, name))
    return field_for(fields_of(model_, model_.kinds[kind_]), Field::Role::Slot, *index);
  throw InputError({players_.scenario},
                   fmt::format("a {} needs the var '{}', as a control", players_.kind, name));
}

}  // namespace droves::courses
