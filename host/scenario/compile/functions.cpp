#include "host/scenario/compile/functions.h"

#include <algorithm>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/keys.h"
#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

/// False if one is malformed.
bool read_parameters(const Table& table, Function& function, Diagnostics& diagnostics) {
  const std::span<const Value> names = one_or_many(table.find("of"));
  if (names.size() > limits::kArguments) {
    diagnostics.error(table.location_of("of"), "a function takes at most {} arguments, not {}",
                      limits::kArguments, names.size());
    return false;
  }
  for (const Value& name : names) {
    if (!expect(name, Value::Type::Text, diagnostics)) return false;
    const bool is_reserved = contains(
        {"and", "or", "not", "world", "ground", "other", "target", "self", "each", "each2"},
        name.text);
    if (!is_word(name.text) || is_reserved) {
      diagnostics.error(locate(name, 0), "'{}' cannot name an argument", name.text);
      return false;
    }
    if (index_named(function.parameters, name.text)) {
      diagnostics.error(locate(name, 0), "two arguments are named '{}'", name.text);
      return false;
    }
    function.parameters.push_back({name.text});
  }
  return true;
}

/// Whether this argument of the call is taken as a whole array.
bool takes_array(const Context& context, const Syntax& call, size_t nth) {
  if (const std::optional<uint32_t> called = function_called(context.symbols, call)) {
    const std::vector<Function::Parameter>& parameters = context.functions[*called].parameters;
    return nth < parameters.size() && parameters[nth].is_array;
  }
  return call.type == Syntax::Type::Call && contains({"dot", "total"}, call.name.text);
}

void mark_arrays(const Context& context, const Syntax& part, bool is_in_array, Function& function) {
  if (part.type == Syntax::Type::Name && part.owners.empty() &&
      (is_in_array || !part.args.empty())) {
    if (const std::optional<uint32_t> named = index_named(function.parameters, part.name.text))
      function.parameters[*named].is_array = true;
  }
  for (const Syntax& index : part.indices) mark_arrays(context, index, is_in_array, function);
  for (size_t i = 0; i < part.args.size(); ++i)
    mark_arrays(context, part.args[i], is_in_array || takes_array(context, part, i), function);
}

/// An expectation reads the columns of a row of metrics as further params.
bool reads_column(Context& context, ExprId id) {
  if (id == kNoExpr) return false;
  if (const auto known = context.reads_column.find(id); known != context.reads_column.end())
    return known->second;
  const Expr& node = context.model.exprs[id];
  bool reads = node.form == Form::Param && node.index >= context.model.params.size();
  for (const ExprId arg : node.args) reads = reads || reads_column(context, arg);
  return context.reads_column[id] = reads;
}

}  // namespace

void declare_functions(Context& context) {
  for (const Value& entry : context.symbols.functions.entries()) {
    Function& function = context.functions.emplace_back();
    if (!is_table(&entry)) {
      context.diagnostics.error(locate(entry.at),
                                R"(a function is a table, such as { of = ["v"], is = "v * v" })");
      continue;
    }
    const Table table(entry, context.diagnostics);
    table.allow(keys::kFunction);
    function.text = table.find("is");
    if (function.text == nullptr) {
      context.diagnostics.error(table.location(), "function '{}' needs 'is': its formula",
                                entry.key);
    } else if (read_parameters(table, function, context.diagnostics)) {
      function.formula = syntax_of(*function.text, context.diagnostics);
    }
  }
}

void finish_function(Context& context, uint32_t index) {
  Function& function = context.functions[index];
  if (!function.formula) return;
  mark_arrays(context, *function.formula, false, function);
  function.usable = true;
}

std::optional<uint32_t> function_called(const SymbolTable& symbols, const Syntax& part) {
  if (part.type != Syntax::Type::Call || !part.owners.empty()) return std::nullopt;
  return symbols.functions.index_of(part.name.text);
}

Term lower_own_function(const Lowering& lowering, const Syntax& call, uint32_t index,
                        ListId expected) {
  Context& context = lowering.context;
  context.read.insert(&context.symbols.functions.entries()[index]);
  const Function& function = context.functions[index];
  const size_t arity = function.parameters.size();
  if (!function.usable || !function.formula || !check_arity(lowering, call, arity, arity))
    return kNoExpr;
  CallArguments arguments = {&function, {}, lowering.scope.row, &lowering.text, call.offset};
  bool is_sound = true;
  for (size_t i = 0; i < arity; ++i) {
    arguments.values.push_back(function.parameters[i].is_array
                                   ? lower_array(lowering, call.args[i])
                                   : Array{{}, {lower_term(lowering, call.args[i])}});
    is_sound = is_sound && arguments.values.back().terms.front().expr != kNoExpr;
  }
  if (!is_sound) return kNoExpr;
  Lowering body = {context, *function.text, lowering.scope, lowering.streams};
  body.scope.bound.arguments = &arguments;
  body.scope.bound.carried = kAllUses;
  return lower_term(body, *function.formula, expected);
}

bool is_argument(const Scope& scope, std::string_view word) {
  const CallArguments* arguments = scope.bound.arguments;
  return arguments != nullptr && index_named(arguments->function->parameters, word).has_value();
}

Term read_argument(const Lowering& lowering, const Syntax& name) {
  const Scope& scope = lowering.scope;
  const Model& model = lowering.context.model;
  const CallArguments& arguments = *scope.bound.arguments;
  const Array& array =
      arguments.values[index_named(arguments.function->parameters, name.name.text).value()];
  return read_element(lowering, array.axes, name, [&](uint32_t element) -> Term {
    const Term term = array.terms[element];
    if ((model.exprs.uses(term.expr) & ~scope.bound.carried) == 0 &&
        (scope.row || !arguments.is_in_row || !reads_column(lowering.context, term.expr)))
      return term;
    return fail(lowering, name.offset,
                "the argument '{}' is worked out where the function is called, from something that "
                "cannot be read in {}",
                name.name.text, arguments.is_in_row ? "a metric" : scope.description);
  });
}

}  // namespace droves::loader
