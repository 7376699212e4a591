// Type inference, by range analysis, for every number that a run stores. A number's type depends on
// what is written to it, which depends on the types of other numbers. So all begin as small and
// whole, and widen to a fixed point. model/precision.h types expressions from the result.
#include <algorithm>
#include <cmath>
#include <functional>

#include "host/scenario/compile/compile.h"
#include "model/precision.h"
#include "model/statements.h"

namespace droves::loader {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::infinity();
constexpr NumberType kZeroType = {0, 0, true};
/// After this many rounds, a range that still grows is taken to be unbounded.
constexpr int kPatientRounds = 3;
/// After this many, inference gives up, so that a long chain of vars loads in linear time.
constexpr int kMostRounds = 24;

/// A level, such as energy, is inexact, and both rises and falls by steps of at most this.
constexpr double kLargestLevelStep = 64;
/// A float32 position holds a step to within 0.4% while the world is at most so many steps across.
constexpr double kMostStepsAcross = 0x1p16;
/// A float32 var holds a step to within 6% while it is at most so many steps from 0.
constexpr double kMostStepsUp = 0x1p20;
/// Stands for a speed that may be as near to 0 as it likes.
constexpr double kSlowStep = 1.0 / 64;

struct StoredWrite {
  Assignment assignment = Assignment::Set;
  ExprId value = kNoExpr;
  KindId writer = 0;
  bool is_birth = false;
  /// If it is `v += rate * (goal - v)`, which may keep `v` within the range of `goal`.
  ExprId rate = kNoExpr;
  ExprId goal = kNoExpr;
  bool is_diffusion = false;
};

/// The combined effect of the writes to a slot.
struct Effect {
  NumberType values = kZeroType;  ///< Those that it is set to, and all that it can reach.
  double largest_set = 0;
  double largest_step = 0;
  double least_step = kNoBound;
  bool rises = false;
  bool falls = false;
  bool scales = false;
  bool changes = false;  ///< After birth.
  bool diffuses = false;
};

class TypeInference {
 public:
  explicit TypeInference(Model& model) : model_(model), writes_(model.kinds.size()) {}

  void run() {
    type_params();
    list_writes();
    each_type([](NumberType& type) { type = kZeroType; });
    // Whether a var is a level is known only once the ranges are.
    if (iterate_to_fixed_point(false) && iterate_to_fixed_point(true)) return;
    each_type([](NumberType& type) { type = {.extended = true}; });
    for (Kind& kind : model_.kinds) kind.slots[kHeading].type = {.inexact = true};
  }

 private:
  /// A bound that reads a param takes that param to be anything.
  void type_params() {
    Precision precision(model_);
    std::vector<NumberType> types;
    for (const Param& param : model_.params) {
      NumberType& type = types.emplace_back(NumberType{precision.type_of(param.min, {}).least,
                                                       precision.type_of(param.max, {}).most});
      type.extended = !type.fits_float();
    }
    for (size_t i = 0; i < types.size(); ++i) model_.params[i].type = types[i];
  }

  void each_type(const std::function<void(NumberType&)>& visit) {
    for (Slot& var : model_.world.vars) visit(var.type);
    for (Kind& kind : model_.kinds) {
      for (Slot& slot : kind.slots) visit(slot.type);
      for (Tally& tally : kind.tallies) visit(tally.type);
      for (SenseSum& sum : kind.sums) visit(sum.type);
    }
  }

  /// Reads `v = v + e` as `v += e`.
  StoredWrite write_of(const Statement& statement, KindId writer) const {
    const Expr& value = model_.exprs[statement.value.expr];
    const auto is_itself = [&](ExprId id) {
      const Expr& read = model_.exprs[id];
      return read.form == Form::Slot && read.index == statement.index &&
             read.subject == statement.whom;
    };
    if (statement.assignment == Assignment::Set && value.form == Form::Operation) {
      if (value.op == Op::Add && is_itself(value.args[1]))
        return {Assignment::Add, value.args[0], writer};
      if ((value.op == Op::Add || value.op == Op::Subtract) && is_itself(value.args[0]))
        return {value.op == Op::Add ? Assignment::Add : Assignment::Subtract, value.args[1],
                writer};
    }
    return {.assignment = statement.assignment,
            .value = statement.value.expr,
            .writer = writer,
            .is_diffusion = statement.is_diffusion};
  }

  StoredWrite with_goal(StoredWrite write, const Statement& statement) const {
    const ExprPool& exprs = model_.exprs;
    const Expr& step = exprs[write.value];
    if (statement.type != Statement::Type::Assign || statement.span != 1 ||
        write.assignment != Assignment::Add || step.form != Form::Operation ||
        step.op != Op::Multiply)
      return write;
    for (const size_t side : {0, 1}) {
      const Expr& gap = exprs[step.args[side]];
      if (gap.form != Form::Operation || gap.op != Op::Subtract) continue;
      const Expr& own = exprs[gap.args[1]];
      if (own.form == Form::Slot && own.index == statement.index && own.subject == Subject{} &&
          own.index > kHeading) {
        write.rate = step.args[1 - side];
        write.goal = gap.args[0];
      }
    }
    return write;
  }

  void note(const Statement& statement, std::optional<KindId> writer) {
    using Type = Statement::Type;
    const KindId by = writer.value_or(0);
    if (statement.type == Type::WriteAgent || (statement.type == Type::Assign && writer)) {
      for (uint32_t i = 0; i < statement.span; ++i) {
        writes_[statement.type == Type::Assign ? by : statement.whose][statement.slot_at(i)]
            .push_back(with_goal(write_of(statement, by), statement));
      }
    }
    for (const Argument& argument : statement.arguments) {
      writes_[statement.type == Type::Breed ? by : statement.index][argument.slot].push_back(
          {Assignment::Set, argument.value.expr, by, true});
    }
  }

  void list_writes() {
    for (KindId id = 0; id < model_.kinds.size(); ++id) {
      for (const Slot& slot : model_.kinds[id].slots) {
        writes_[id].push_back({{Assignment::Set, slot.start.expr, id, true}});
        if (slot.updated)
          writes_[id].back().push_back({Assignment::Set, slot.updated->expr, id, true});
      }
    }
    const auto by = [this](std::optional<KindId> writer) {
      return [this, writer](const Statement& statement) { note(statement, writer); };
    };
    for_each_statement(model_.world, by(std::nullopt));
    for (KindId id = 0; id < model_.kinds.size(); ++id) {
      const Kind& kind = model_.kinds[id];
      for_each_statement(kind, by(id));
      for (const Action& action : kind.actions) for_each_statement(action.claim, by(id));
      for (const Rule& rule : kind.rules) for_each_statement(rule.claim, by(id));
    }
    for (const Event& event : model_.events) {
      for_each_statement(event.body, by(std::nullopt));
      for (const Event::Call& call : event.calls) for_each_statement(call.body, by(call.kind));
    }
  }

  static void add_step(Effect& effect, NumberType step) {
    effect.rises = effect.rises || step.most > 0;
    effect.falls = effect.falls || step.least < 0;
    effect.largest_step = std::max(effect.largest_step, step.size());
    if (step.size() != 0) effect.least_step = std::min(effect.least_step, slowest_of(step));
    step.least = step.least < 0 ? -kNoBound : 0;
    step.most = step.most > 0 ? kNoBound : 0;
    effect.values = joined(effect.values, step);
  }

  static double slowest_of(const NumberType& step) {
    const double least = std::max(step.least, -step.most);
    return least > 0 ? least : kSlowStep;
  }

  /// Whether a var that closes this share of a gap at each step needs no more digits than the goal.
  static bool is_brisk(const NumberType& rate) {
    return rate.most <= 1 && rate.least >= 0 && slowest_of(rate) >= kSlowStep;
  }

  Effect effect_on(Precision& precision, KindId id, uint32_t slot) const {
    const Kind& kind = model_.kinds[id];
    Effect effect;
    const auto set = [&](const NumberType& value) {
      effect.values = joined(effect.values, value);
      effect.largest_set = std::max(effect.largest_set, value.size());
    };
    if (const auto listed = kind.roster.slots.find(slot); listed != kind.roster.slots.end()) {
      for (const double value : listed->second) set(type_of_constant(value));
    }
    for (const auto& [assignment, expr, writer, is_birth, rate, goal, is_diffusion] :
         writes_[id][slot]) {
      NumberType value = precision.type_of(expr, {writer});
      effect.changes = effect.changes || !is_birth;
      if (is_diffusion) {
        // It leaves each cell within the range of its neighbours.
        effect.diffuses = true;
        set({.least = 0, .most = 0, .inexact = true});
      } else if (assignment == Assignment::Set) {
        set(value);
      } else if (rate != kNoExpr && is_brisk(precision.type_of(rate, {writer}))) {
        NumberType reached = precision.type_of(goal, {writer});
        reached.whole = false;
        reached.inexact = value.inexact;
        set(reached);
      } else if (assignment == Assignment::Multiply) {
        const bool shrinks = value.least >= 0 && value.most <= 1;
        effect.scales = effect.scales || !shrinks;
        effect.values = joined(effect.values, {shrinks ? 0 : -kNoBound, shrinks ? 0 : kNoBound,
                                               value.whole, value.inexact});
      } else {
        if (assignment == Assignment::Subtract) value = type_of_result(Op::Negate, value, {}, {});
        add_step(effect, value);
      }
    }
    return effect;
  }

  static NumberType within_bounds(Precision& precision, const Slot& slot, KindId owner,
                                  const NumberType& values) {
    NumberType type = type_of_result(Op::Clamp, values, precision.type_of(slot.min, {owner}),
                                     precision.type_of(slot.max, {owner}));
    type.inexact = !type.whole && values.inexact;
    return type;
  }

  NumberType type_of_var(Precision& precision, KindId id, uint32_t index) const {
    const Slot& slot = model_.kinds[id].slots[index];
    Effect effect = effect_on(precision, id, index);
    const bool accumulates = effect.rises || effect.falls || effect.scales;
    const bool is_level = effect.values.inexact && effect.rises && effect.falls &&
                          effect.largest_step <= kLargestLevelStep &&
                          effect.largest_set < kExtendedFrom;
    bool needs_digits = effect.values.extended || (accumulates && !is_level);
    if (slot.role == Slot::Role::Gene) {
      const NumberType step = precision.type_of(slot.step.expr, {id});
      const bool is_whole = step.whole && !slot.is_normal;
      if (step.size() != 0)
        effect.values = joined(effect.values, {-kNoBound, kNoBound, is_whole, !is_whole});
    } else if (!effect.changes && !effect.values.inexact && !slot.list) {
      // Only a game can change it, and to anything.
      effect.values = {};
      needs_digits = true;
    }
    NumberType type = within_bounds(precision, slot, id, effect.values);
    const double usual_size = std::isfinite(type.size()) ? type.size() : effect.largest_set;
    const bool has_tiny_steps =
        std::min<double>(usual_size, kExtendedFrom) > kMostStepsUp * effect.least_step;
    // Diffusion keeps its total by rounding each flow to the digits of a float32.
    type.extended = !effect.diffuses && ((needs_digits && !type.fits_float()) || has_tiny_steps);
    return type;
  }

  NumberType type_of_coordinate(Precision& precision, KindId id, uint32_t axis) const {
    const ExprId side = axis == kX ? model_.world.width : model_.world.height;
    NumberType type = {0, std::min<double>(precision.type_of(side, {}).most, limits::kLargestSide),
                       false, true};
    const Effect effect = effect_on(precision, id, axis);
    double slowest = effect.least_step;
    if (effect.changes && slowest == kNoBound) slowest = kSlowStep;
    const std::optional<Navigation>& nav = model_.kinds[id].nav;
    const bool has_pace = nav && nav->has_pace;
    for (const Action& action : model_.kinds[id].actions) {
      const NumberType speed = precision.type_of(action.speed.expr, {id});
      if (action.move != Move::Stay && speed.most > 0)
        slowest = std::min(slowest, has_pace ? kSlowStep : slowest_of(speed));
    }
    type.extended = type.most > kMostStepsAcross * slowest;
    return type;
  }

  /// A game or a sum of many writes can bring a world var to anything within its bounds.
  static NumberType type_of_world_var(Precision& precision, const Slot& var) {
    NumberType type = within_bounds(precision, var, 0, {});
    type.extended = !type.fits_float();
    return type;
  }

  static NumberType type_of_total(const NumberType& term) {
    NumberType type = type_of_result(Op::Multiply, term, {0, kLastWholeFloat, true}, {});
    type.extended = (term.extended || !term.inexact) && !type.fits_float();
    return type;
  }

  /// In the order of `each_type`.
  std::vector<NumberType> next_types() const {
    Precision precision(model_);
    std::vector<NumberType> types;
    for (const Slot& var : model_.world.vars) types.push_back(type_of_world_var(precision, var));
    for (KindId id = 0; id < model_.kinds.size(); ++id) {
      const Kind& kind = model_.kinds[id];
      NumberType x = type_of_coordinate(precision, id, kX);
      NumberType y = type_of_coordinate(precision, id, kY);
      x.extended = y.extended = x.extended || y.extended;
      types.insert(types.end(), {x, y, {.inexact = true}});
      for (uint32_t i = kHeading + 1; i < kind.slots.size(); ++i)
        types.push_back(type_of_var(precision, id, i));
      for (const Tally& tally : kind.tallies) {
        NumberType term = {0, 1, true};
        for (const auto& [of, link, value] : tally.members) {
          if (value) term = joined(term, precision.type_of(value->expr, {of}));
        }
        types.push_back(type_of_total(term));
      }
      for (const SenseSum& sum : kind.sums)
        types.push_back(
            type_of_total(precision.type_of(sum.value.expr, {id, kind.senses[sum.sense].of})));
    }
    return types;
  }

  /// False if the types are still changing after `kMostRounds`.
  bool iterate_to_fixed_point(bool with_precision) {
    for (int round = 0; round < kMostRounds; ++round) {
      const std::vector<NumberType> found = next_types();
      auto next = found.begin();
      bool changed = false;
      each_type([&](NumberType& type) {
        NumberType grown = round == 0 && !with_precision ? *next : joined(type, *next);
        ++next;
        grown.extended = grown.extended && with_precision;
        if (round >= kPatientRounds && grown.least < type.least) grown.least = -kNoBound;
        if (round >= kPatientRounds && grown.most > type.most) grown.most = kNoBound;
        changed = changed || grown != type;
        type = grown;
      });
      if (!changed) return true;
    }
    return false;
  }

  Model& model_;
  std::vector<std::vector<std::vector<StoredWrite>>> writes_;  ///< By kind and slot.
};

}  // namespace

void infer_number_types(Model& model) { TypeInference(model).run(); }

}  // namespace droves::loader
