// The scenario compiler, which turns a TOML document into a checked model. After `compile` come its
// top-level passes, and the few functions of theirs that expressions call.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "host/scenario/compile/context.h"
#include "host/scenario/compile/expressions.h"
#include "host/scenario/director.h"
#include "host/scenario/expectation.h"
#include "host/scenario/scenario.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/document.h"
#include "model/model.h"

namespace droves::loader {

/// Fills in all of a scenario but its text. Throws an InputError that lists every error.
Scenario compile(const Value& document, Attachments& attachments, const Overrides& overrides);

/// Fills in `context.curves` and `context.functions`, which may call each other. It checks each
/// curve whether or not it is called.
void compile_curves(Context& context);

/// Reports points that run from right to left. Points may read params, so call it after those.
void check_curve_points(Context& context);

ExprId apply_curve(Context& context, uint32_t curve, ExprId input);

/// Adds each director's vars and metrics to the document, so that any expression can name them.
void declare_directors(Expansion& expansion, Diagnostics& diagnostics);

/// Appends the rules. Every kind and the world's rules must have been compiled.
std::vector<Director> compile_directors(Context& context);

/// Compiles `[events]`, and adds a world var for each, which is 1 once it has fired.
void compile_events(Context& context);

/// Compiles `[expect]`, and appends the metrics that its conditions need to the model.
std::vector<Expectation> compile_expectations(Context& context);

/// Reads a kind's count or a metric from a row of metrics.
std::optional<ExprId> read_column(Context& context, std::string_view name);

/// Makes a metric of a term that only an engine can evaluate, and reads that metric.
ExprId through_column(const Lowering& lowering, const Syntax& syntax, ExprId term);

/// The passes from here on need a complete model with no errors.
void lint_scenario(const Context& context);

void lint_brains(const Context& context);

/// Fills in each action's `fits`, and makes adverts and sequences test it.
void write_refusal_tests(Context& context);

/// Fills in the `type` of each param, slot, tally and sense sum.
void infer_number_types(Model& model);

}  // namespace droves::loader
