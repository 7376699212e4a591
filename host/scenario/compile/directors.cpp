// Lowers each director, a feedback controller, to dusk rules. docs/director.md states the formula.
#include <fmt/format.h>

#include <utility>

#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/section.h"
#include "host/scenario/keys.h"

namespace droves::loader {
namespace {

using Type = Statement::Type;

/// The trend is taken over this share of the lag.
constexpr float kTrendShare = 0.25F;
/// Stands in for the half width of a band that has none.
constexpr float kLeastHalfWidth = 1e-30F;

/// Which director has each lever, by its owner and slot.
using LeverOwners = std::map<std::pair<std::optional<KindId>, uint32_t>, std::string>;

/// Writes the rule of one director, for the world or for one kind.
class DirectorLowering {
 public:
  DirectorLowering(Context& context, const Value& director, std::optional<KindId> kind)
      : context_(context),
        name_(director.key),
        kind_(kind),
        section_(context, Table(director, context.diagnostics),
                 {.description = "a director",
                  .kind = kind,
                  .aggregates = !kind,
                  .bare_world_vars = !kind},
                 kind ? std::string_view(context.symbols.kinds[*kind].name) : "",
                 fmt::format("director.{}.", name_)),
        site_(add_site(context, {locate(director.key_at), director.path, "the director's sums"})) {}

  Director::Subject write(LeverOwners& owners) {
    Director::Subject subject = {kind_};
    measure();
    subject.place = {kind_ ? read(kX) : number(0), kind_ ? read(kY) : number(0)};
    subject.value = read("value");
    subject.low = read("low");
    subject.high = read("high");
    subject.push = read("push");
    subject.active = op(Op::Greater, read("days"), number(0));
    subject.judged = op(Op::Greater, read("days"), days("grace", number(0)));

    const ExprId lag = days("lag", number(0));
    const ExprId steers = section_.expr("steers", 1);
    const ExprId predicted_error = lower_controller(lag, steers);
    ExprId saturated =
        op(Op::And, steers, op(Op::Greater, op(Op::Abs, predicted_error), number(1)));
    for (const auto& [key, sign] : {std::pair{"raise", 1.0F}, {"lower", -1.0F}}) {
      const Section levers = section_.child(key).in(
          {.description = "a lever", .kind = kind_, .bare_world_vars = !kind_});
      for (const Value& entry : levers.table().entries()) {
        const VarSymbol* var = lever_named(entry, owners);
        if (var == nullptr) continue;
        const ExprId push = op(Op::Multiply, number(sign), subject.push);
        const Director::Lever& lever =
            subject.levers.emplace_back(lower_lever(levers.child(entry.key), *var, push, steers));
        const ExprId at_end = op(Op::If, op(Op::Greater, push, number(0)),
                                 op(Op::GreaterEqual, lever.setting, lever.max),
                                 op(Op::LessEqual, lever.setting, lever.min));
        const ExprId is_fixed =
            op(Op::LessEqual, levers.child(entry.key).expr("rate", 0), number(0));
        saturated = op(Op::And, saturated, op(Op::Or, at_end, is_fixed));
      }
    }
    lower_saturation(subject, saturated, days("patience", op(Op::Multiply, number(2), lag)));
    add_rule();
    return subject;
  }

  uint32_t total(std::string_view suffix) const { return own_var(std::nullopt, suffix); }

 private:
  ExprId op(Op code, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr) const {
    return operation(context_, code, a, b, c);
  }
  ExprId number(float value) const { return constant(context_, value); }

  /// Any slot will do if the var could not be declared, since that has been reported.
  uint32_t own_var(std::optional<KindId> owner, std::string_view suffix) const {
    const VarSymbol* var =
        find_var(context_.symbols.variables_of(owner), fmt::format("{}_{}", name_, suffix));
    if (var == nullptr) return 0;
    context_.read.insert(var->entry);
    return var->first;
  }
  ExprId read(uint32_t slot) const {
    return context_.model.exprs.add({.form = kind_ ? Form::Slot : Form::WorldVar, .index = slot});
  }
  ExprId read(std::string_view suffix) const { return read(own_var(kind_, suffix)); }
  Statement assignment(uint32_t slot, Formula value) const {
    return {.type = Type::Assign, .index = slot, .value = value, .whose = kind_.value_or(0)};
  }
  void set(std::string_view suffix, Formula value) {
    body_.push_back(assignment(own_var(kind_, suffix), value));
  }
  void set(std::string_view suffix, ExprId value) { set(suffix, {value, site_}); }
  void count(std::string_view suffix, ExprId condition) {
    body_.push_back({.type = kind_ ? Type::WriteWorld : Type::Assign,
                     .assignment = Assignment::Add,
                     .index = total(suffix),
                     .value = {condition, site_}});
  }

  void refuse_negative(const Section& section, std::string_view key, ExprId expr) const {
    const float value = constant_value(context_, expr).value_or(0);
    if (key == "lag" && !maths::is_finite(value)) section.error(key, "'lag' cannot be inf");
    if (value < 0) section.error(key, "'{}' cannot be {}, which is below 0", key, value);
  }

  ExprId days(std::string_view key, ExprId fallback) const {
    if (!section_.table().has(key)) return fallback;
    const ExprId expr =
        section_.in({.description = "a director's 'lag', 'grace' or 'patience'", .running = false})
            .expr(key, 0);
    refuse_negative(section_, key, expr);
    return op(Op::Max, expr, number(0));
  }

  void measure() {
    std::vector<Formula> band = section_.tuple("band", 2, "[low, high]");
    band.resize(2);
    const std::optional<float> low = constant_value(context_, band[0].expr);
    const std::optional<float> high = constant_value(context_, band[1].expr);
    if (!maths::is_finite(low.value_or(0)) || !maths::is_finite(high.value_or(0))) {
      section_.error("band", "a director aims at the middle of its band, so no end can be inf");
    } else if (low && high && *low > *high) {
      section_.error("band", "the band runs backwards, from {} to {}", *low, *high);
    }
    set("value", section_.formula("value", 0));
    set("low", band[0]);
    set("high", band[1]);
    set("days", op(Op::Add, read("days"), number(1)));
  }

  /// Sets `push`. Returns the predicted value, where -1 is the bottom of the band and 1 its top.
  ExprId lower_controller(ExprId lag, ExprId steers) {
    const ExprId half = op(Op::Multiply, op(Op::Subtract, read("high"), read("low")), number(0.5F));
    const ExprId error = op(Op::Subtract, read("value"), op(Op::Add, read("low"), half));
    // `trend` is a running mean of `error`. On a steady slope it trails by `span` days.
    const ExprId span = op(Op::Max, op(Op::Multiply, lag, number(kTrendShare)), number(1));
    const ExprId is_first = op(Op::Equal, read("days"), number(1));
    set("trend", op(Op::If, is_first, error, read("trend")));
    const ExprId slope = op(Op::Divide, op(Op::Subtract, error, read("trend")), span);
    const ExprId predicted_error = op(Op::Divide, op(Op::Add, error, op(Op::Multiply, slope, lag)),
                                      op(Op::Max, half, number(kLeastHalfWidth)));
    set("push",
        op(Op::If, steers, op(Op::Clamp, op(Op::Negate, predicted_error), number(-1), number(1)),
           number(0)));
    next_trend_ = op(Op::Add, read("trend"), slope);
    return predicted_error;
  }

  /// Null if it has an error.
  const VarSymbol* lever_named(const Value& entry, LeverOwners& owners) const {
    const VarSymbol* var = find_var(context_.symbols.variables_of(kind_), entry.key);
    const auto refuse = [&](const std::string& message) {
      context_.diagnostics.error(locate(entry.key_at), message);
      return nullptr;
    };
    if (context_.symbols.params.has(entry.key)) {
      return refuse(
          fmt::format("'{}' is a param, which is fixed for a run. A lever is a var, and a "
                      "var can start at a param",
                      entry.key));
    }
    if (var == nullptr || var->entry == nullptr || var->is_gene) {
      const std::string owner =
          kind_ ? fmt::format("kind '{}'", context_.symbols.kinds[*kind_].name) : "the world";
      const Table& vars = kind_ ? context_.symbols.kinds[*kind_].vars : context_.symbols.world_vars;
      return refuse(fmt::format("a lever is a var of whoever is steered, and {} has no var '{}'{}",
                                owner, entry.key, suggestion(entry.key, vars.keys())));
    }
    const Location declared = locate(var->entry->key_at);
    const Table directors = context_.symbols.top.child("director");
    for (const Value& director : directors.entries()) {
      const Location at = locate(director.key_at);
      if (at.file == declared.file && at.line == declared.line && at.column == declared.column)
        return refuse(fmt::format("'{}' is kept by director '{}', and cannot be a lever", entry.key,
                                  director.key));
    }
    if (!var->per.empty() || var->list)
      return refuse(fmt::format("'{}' has labels, and a lever is one plain number", entry.key));
    const auto [holder, is_free] = owners.try_emplace({kind_, var->first}, name_);
    if (is_free) return var;
    return refuse(
        fmt::format("'{}' is already a lever of director '{}'", entry.key, holder->second));
  }

  void check_ends(const Section& section, const Director::Lever& lever) const {
    const auto known = [&](ExprId expr) {
      return value_at_load(context_, expr).value_or(maths::nan());
    };
    const float least = known(section.expr("min", 0));
    const float most = known(section.expr("max", 0));
    if (least > most) {
      section.error("min", "the 'min' of lever '{}' is above its 'max'", lever.name);
    } else if (least < most && known(lever.min) == known(lever.max)) {
      context_.diagnostics.warn(section.table().location(),
                                "the bounds of the var '{}' leave this lever no room to move",
                                lever.name);
    }
  }

  Director::Lever lower_lever(const Section& lever, const VarSymbol& var, ExprId push,
                              ExprId steers) {
    const Table& table = lever.table();
    table.allow(keys::kLever);
    if (!table.has("min") || !table.has("max") || !table.has("rate")) {
      context_.diagnostics.error(table.location(),
                                 "a lever needs a 'min', a 'max' and a 'rate': the "
                                 "most that it may move in a day");
    }
    const Slot& slot = kind_ ? context_.model.kinds[*kind_].slots[var.first]
                             : context_.model.world.vars[var.first];
    const auto end = [&](std::string_view key) {
      return op(Op::Clamp, lever.expr(key, 0), slot.min, slot.max);
    };
    const Director::Lever made = {std::string(var.name), read(var.first), end("min"), end("max")};
    check_ends(lever, made);
    const Formula written = lever.formula("rate", 0);
    refuse_negative(lever, "rate", written.expr);
    const ExprId rate = op(Op::Max, written.expr, number(0));
    const ExprId wanted =
        op(Op::Clamp, op(Op::Add, made.setting, op(Op::Multiply, push, rate)), made.min, made.max);
    // A lever that is outside its range comes back no faster than its rate.
    const ExprId next = op(Op::Clamp, wanted, op(Op::Subtract, made.setting, rate),
                           op(Op::Add, made.setting, rate));
    body_.push_back({.type = Type::When,
                     .condition = steers,
                     .body = {assignment(var.first, {next, written.site})}});
    return made;
  }

  /// `saturated`: every lever is at the end that it is pushed to, and the prediction is outside the
  /// band.
  void lower_saturation(Director::Subject& subject, ExprId saturated, ExprId patience) {
    const ExprId below = op(Op::Less, subject.value, subject.low);
    const ExprId above = op(Op::Greater, subject.value, subject.high);
    const ExprId pushed_back =
        op(Op::Or, op(Op::And, below, op(Op::Greater, subject.push, number(0))),
           op(Op::And, above, op(Op::Less, subject.push, number(0))));
    const ExprId strains = op(
        Op::Or, op(Op::Greater, subject.low, subject.high),
        op(Op::And, number(subject.levers.empty() ? 0 : 1), op(Op::And, saturated, pushed_back)));
    set("strain", op(Op::If, strains, op(Op::Add, read("strain"), number(1)), number(0)));
    set("trend", next_trend_);
    subject.stuck = op(Op::And, subject.judged, op(Op::Greater, read("strain"), patience));
    count("days_judged", subject.judged);
    count("days_inside", op(Op::And, subject.judged, op(Op::Not, op(Op::Or, below, above))));
    count("days_stuck", subject.stuck);
  }

  void add_rule() {
    const Statements steering = std::exchange(body_, {});
    for (const char* suffix : {"days", "push", "strain"}) set(suffix, number(0));
    // The levers may change what `when` reads, so the rule that resets the director comes first.
    const ExprId when = section_.expr("when", 1);
    std::vector<Rule>& rules =
        kind_ ? context_.model.kinds[*kind_].rules : context_.model.world.rules;
    const auto add = [&](ExprId condition, const Statements& body) {
      if (constant_value(context_, condition) == 0.0F) return;
      rules.push_back({"director " + name_, Moment::Dusk, {number(1), site_}, condition, {}, body});
    };
    add(op(Op::Not, when), body_);
    add(when, steering);
  }

  Context& context_;
  const std::string& name_;
  std::optional<KindId> kind_;
  Section section_;
  SiteId site_;
  Statements body_;
  ExprId next_trend_ = kNoExpr;
};

Director compile_director(Context& context, const Value& entry, LeverOwners& owners) {
  const Table table(entry, context.diagnostics);
  table.allow(keys::kDirector);
  for (const auto& [key, meaning] :
       {std::pair{"value", "what it measures"}, {"band", "[low, high], for its value"}}) {
    if (table.has(key)) continue;
    context.diagnostics.error(table.location(), "director '{}' needs a '{}': {}", entry.key, key,
                              meaning);
  }
  std::vector<std::optional<KindId>> subjects = {std::nullopt};
  if (table.text("for") == "world") {
    context.diagnostics.error(table.location_of("for"), "to direct the world, leave 'for' out");
    subjects.clear();
  } else if (table.has("for")) {
    const std::vector<KindId> kinds =
        kinds_under(context.symbols, table, "for", {}, {}, context.diagnostics);
    subjects.assign(kinds.begin(), kinds.end());
  }
  Director director = {entry.key, locate(entry.key_at)};
  for (const std::optional<KindId> kind : subjects) {
    DirectorLowering lowering(context, entry, kind);
    director.subjects.push_back(lowering.write(owners));
    director.stuck_days = lowering.total("days_stuck");
  }
  return director;
}

}  // namespace

std::vector<Director> compile_directors(Context& context) {
  LeverOwners owners;
  std::vector<Director> directors;
  const Table table = context.symbols.top.child("director");
  for (const Value& entry : table.entries())
    directors.push_back(compile_director(context, entry, owners));
  return directors;
}

}  // namespace droves::loader
