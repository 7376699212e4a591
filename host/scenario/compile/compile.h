// The scenario compiler, which turns a TOML document into a checked model, and its top-level
// passes.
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

/// All of a scenario but its text. Throws an InputError with every fault.
Scenario compile(const Value& document, Attachments& attachments, const Overrides& overrides);

/// Fills in `context.curves`, and checks each one whether or not it is called.
void compile_curves(Context& context);

/// Reports points that run backwards. They may read params, so this waits for those.
void check_curve_points(Context& context);

ExprId apply_curve(Context& context, uint32_t curve, ExprId input);

/// Adds each director's vars and metrics to the document, so that any expression can name them.
void declare_directors(Expansion& expansion, Diagnostics& diagnostics);

/// Appends the rules. Every kind and the world's rules must have been compiled.
std::vector<Director> compile_directors(Context& context);

/// Also adds to the world a var for each, which is 1 once it has fired.
void compile_events(Context& context);

/// Appends to the model's metrics.
std::vector<Expectation> compile_expectations(Context& context);

/// A kind's count or a metric, as a condition reads it.
std::optional<ExprId> read_column(Context& context, std::string_view name);

/// Turns a term that only an engine can work out into a column of its own, and reads that.
ExprId through_column(const Lowering& lowering, const Syntax& syntax, ExprId term);

/// The model must be whole, and free of faults.
void lint_scenario(const Context& context);

/// For a model with no faults.
void lint_brains(const Context& context);

/// Fills in each action's `fits`, and has adverts and sequences heed it, in a model with no faults.
void write_refusal_tests(Context& context);

/// Fills in the `type` of each param, slot, tally and sense sum of a model that has no faults.
void infer_number_types(Model& model);

}  // namespace droves::loader
