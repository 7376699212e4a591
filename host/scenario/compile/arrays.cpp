#include "host/scenario/compile/arrays.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/scenario/compile/names.h"
#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

constexpr std::array<std::string_view, kMostAxes> kEachWords = {"each", "each2"};

uint32_t length_of(const SymbolTable& symbols, uint32_t list) {
  return static_cast<uint32_t>(symbols.lists[list].labels.size());
}

/// Such as "'hidden' by 'inputs'".
std::string axes_text(const SymbolTable& symbols, const Axes& axes) {
  std::string text;
  for (const uint32_t list : axes)
    text += fmt::format("{}'{}'", text.empty() ? "" : " by ", symbols.lists[list].name);
  return text;
}

std::nullopt_t refuse_whole(const Lowering& lowering, const Word& name, const Axes& axes,
                            bool is_written) {
  const SymbolTable& symbols = lowering.context.symbols;
  std::string first;
  std::string all;
  for (size_t i = 0; i < axes.size(); ++i) {
    first += fmt::format("['{}']", symbols.lists[axes[i]].labels[0]);
    all += fmt::format("[{}]", kEachWords[i]);
  }
  const std::string otherwise = is_written ? fmt::format("set them all with {}{}", name.text, all)
                                           : fmt::format("add them up with total({})", name.text);
  return refuse(lowering, name.offset,
                "'{0}' has a value for each of {1}: pick one, as in {0}{2}, or {3}", name.text,
                axes_text(symbols, axes), first, otherwise);
}

/// The labels for the brackets that a name leaves out: those of the element that is being lowered.
std::optional<EachLabels> implied_labels(const Lowering& lowering, const Word& name,
                                         const Axes& axes, const Axes& missing) {
  const SymbolTable& symbols = lowering.context.symbols;
  const Bindings& bound = lowering.scope.bound;
  if (bound.is_in_best && missing == Axes{bound.each[0].value().list})
    return EachLabels{bound.each[0], std::nullopt};
  if (ArrayCursor* cursor = bound.cursor) {
    if (cursor->axes.empty()) cursor->axes = missing;
    cursor->is_read = true;
    if (cursor->axes == missing) return labels_of(symbols, missing, cursor->element);
    return refuse(lowering, name.offset, "this has a value for each of {}, where {} is expected",
                  axes_text(symbols, missing), axes_text(symbols, cursor->axes));
  }
  const auto is_along = [&](size_t word, size_t axis) {
    return bound.each[word] && bound.each[word]->list == missing[axis];
  };
  if (missing.size() == 1 && is_along(1, 0)) return EachLabels{bound.each[1], std::nullopt};
  if (is_along(0, 0) && (missing.size() == 1 || is_along(1, 1))) return bound.each;
  return refuse_whole(lowering, name, axes, false);
}

/// Whether an index is a constant that is outside a list of this length.
bool is_outside(const Context& context, ExprId index, uint32_t length) {
  const float known = constant_value(context, index).value_or(0);
  const bool is_inside = known >= 0 && known < static_cast<float>(length);
  return !is_inside;
}

/// An index along each axis. A constant is in range, unless a loop has worked it out.
std::optional<std::vector<ExprId>> indices_of(const Lowering& lowering, const Axes& axes,
                                              const Syntax& name) {
  Context& context = lowering.context;
  if (name.args.size() > axes.size()) {
    if (axes.empty()) {
      return refuse(lowering, name.name.offset, "'{}' has no 'per', so it takes no square brackets",
                    name.name.text);
    }
    return refuse(lowering, name.args[axes.size()].offset,
                  "'{}' has a value for each of {}, so this is one index too many", name.name.text,
                  axes_text(context.symbols, axes));
  }
  std::vector<ExprId> indices;
  for (const Syntax& index : name.args) {
    const uint32_t list = axes[indices.size()];
    const uint32_t length = length_of(context.symbols, list);
    const ExprId which = indices.emplace_back(lower_term(outside_rows(lowering), index, list).expr);
    if (which == kNoExpr) return std::nullopt;
    const bool is_looped = lowering.scope.bound.each[0] && index.type != Syntax::Type::Number;
    if (is_looped || !is_outside(context, which, length)) continue;
    return refuse(lowering, index.offset, "'{}' has places 0 to {}, not {}",
                  context.symbols.lists[list].name, length - 1,
                  constant_value(context, which).value_or(0));
  }
  const Axes missing(axes.begin() + std::ssize(indices), axes.end());
  if (missing.empty()) return indices;
  const std::optional<EachLabels> implied = implied_labels(lowering, name.name, axes, missing);
  if (!implied) return std::nullopt;
  for (size_t i = 0; i < missing.size(); ++i)
    indices.push_back(constant(context, (*implied)[i].value().label));
  return indices;
}

Term pick_along(Context& context, uint32_t list, ExprId index,
                const std::function<Term(uint32_t)>& read) {
  if (is_outside(context, index, length_of(context.symbols, list))) return constant(context, 0);
  if (const std::optional<float> known = constant_value(context, index))
    return read(maths::to_count(*known));
  const ExprId which = operation(context, Op::Floor, index);
  Term picked = constant(context, 0);
  for (uint32_t i = 0; i < length_of(context.symbols, list) && picked.expr != kNoExpr; ++i) {
    const ExprId here = operation(context, Op::Equal, which, constant(context, i));
    const Term term = read(i);
    picked = {operation(context, Op::If, here, term.expr, picked.expr), term.list};
  }
  return picked;
}

/// Which of `kEachWords` the index is. A file's own name hides the word.
std::optional<size_t> each_word_in(const Lowering& lowering, const Syntax& index) {
  const std::string_view word = index.name.text;
  const auto found = static_cast<size_t>(std::ranges::find(kEachWords, word) - kEachWords.begin());
  if (!is_bare_name(index) || found == kEachWords.size()) return std::nullopt;
  const SymbolTable& symbols = lowering.context.symbols;
  const std::optional<KindId> own = lowering.scope.kind;
  const bool is_hidden = symbols.params.has(word) || (own ? has_value(symbols.kinds[*own], word)
                                                          : symbols.world_vars.has(word));
  return is_hidden ? std::nullopt : std::optional(found);
}

/// The name, with these labels in brackets after those that it has.
Syntax with_brackets(const SymbolTable& symbols, Syntax name, const EachLabels& labels) {
  for (const std::optional<EachLabel>& each : labels) {
    if (!each) continue;
    const Word label = {symbols.lists[each->list].labels[each->label], name.name.offset};
    name.args.push_back({.type = Syntax::Type::Label, .offset = label.offset, .name = label});
  }
  return name;
}

/// Reports a table with a key that is no label, or a list of the wrong length.
void check_by_label(Context& context, const Value& value, const LabelList& list) {
  if (is_table(&value)) {
    Table(value, context.diagnostics).allow_names({list.labels.begin(), list.labels.end()});
  } else if (value.items.size() != list.labels.size()) {
    context.diagnostics.error(locate(value.at), "'{}' needs {} items, one for each of '{}', not {}",
                              value.path, list.labels.size(), list.name, value.items.size());
  }
}

/// Empty, with an error, unless the argument names an array.
std::optional<Array> array_argument(const Lowering& lowering, const Syntax& call, size_t nth) {
  Array array = lower_array(lowering, call.args[nth]);
  if (array.terms.front().expr == kNoExpr) return std::nullopt;
  if (!array.axes.empty()) return array;
  return refuse(lowering, call.args[nth].offset,
                "{}() takes a value that has a 'per', or a formula of one, and this is one number",
                call.name.text);
}

}  // namespace

Axes axes_under(const std::vector<LabelList>& lists, const Table& table, Diagnostics& diagnostics) {
  const Value* per = table.find("per");
  const std::span<const Value> names = one_or_many(per);
  if (per != nullptr && (names.empty() || names.size() > kMostAxes)) {
    diagnostics.error(locate(per->at), "'per' names one list or two, not {}", names.size());
    return {};
  }
  Axes axes;
  for (const Value& name : names) {
    if (name.type == Value::Type::Number) {
      diagnostics.error(locate(name.at),
                        "'per' names a list: put one under [labels], as in hidden = {}",
                        name.number);
    } else if (const ListId list = list_named(lists, name, diagnostics)) {
      axes.push_back(*list);
    }
  }
  return axes.size() == names.size() ? axes : Axes{};
}

uint32_t element_count(const SymbolTable& symbols, const Axes& axes) {
  uint32_t size = 1;
  for (const uint32_t list : axes) size *= length_of(symbols, list);
  return size;
}

EachLabels labels_of(const SymbolTable& symbols, const Axes& axes, uint32_t element) {
  EachLabels labels;
  for (size_t axis = axes.size(); axis-- > 0; element /= length_of(symbols, axes[axis]))
    labels[axis] = EachLabel{axes[axis], element % length_of(symbols, axes[axis])};
  return labels;
}

std::string brackets_of(const SymbolTable& symbols, const EachLabels& labels) {
  std::string text;
  for (const std::optional<EachLabel>& each : labels) {
    if (each) text += fmt::format("[{}]", symbols.lists[each->list].labels[each->label]);
  }
  return text;
}

ElementValue element_in(Context& context, const Value& value, const EachLabels& labels) {
  ElementValue found = {&value};
  const auto is_first = [](const std::optional<EachLabel>& each) {
    return !each || each->label == 0;
  };
  for (size_t axis = 0; axis < labels.size(); ++axis) {
    const std::optional<EachLabel> each = labels[axis];
    const Value* all = found.value;
    if (!each || (!is_table(all) && !is_array(all))) break;
    const LabelList& list = context.symbols.lists[each->list];
    if (std::ranges::all_of(std::span(labels).subspan(axis), is_first))
      check_by_label(context, *all, list);
    found.path += "." + list.labels[each->label];
    if (is_table(all)) {
      found.value = find(*all, list.labels[each->label]);
    } else {
      found.value = each->label < all->items.size() ? &all->items[each->label] : nullptr;
    }
  }
  return found;
}

std::optional<Element> element_of(const Lowering& lowering, const VarSymbol& var,
                                  const Syntax& name) {
  Context& context = lowering.context;
  const std::optional<std::vector<ExprId>> indices = indices_of(lowering, var.per, name);
  if (!indices) return std::nullopt;
  if (indices->empty()) return Element{var.first};
  const uint32_t columns = length_of(context.symbols, var.per.back());
  const ExprId column = indices->back();
  const ExprId row = indices->size() > 1 ? indices->front() : constant(context, 0);
  const uint32_t rows = var.slots / columns;
  if (is_outside(context, row, rows) || is_outside(context, column, columns))
    return Element{var.first, constant(context, -1)};
  const std::optional<float> known = constant_value(context, column);
  if (const std::optional<float> known_row = constant_value(context, row)) {
    const uint32_t first = var.first + maths::to_count(*known_row) * columns;
    return known ? Element{first + maths::to_count(*known)} : Element{first, column, columns};
  }
  if (known) return Element{var.first + maths::to_count(*known), row, rows, columns};
  const auto op = [&](Op code, ExprId a, ExprId b = kNoExpr, ExprId c = kNoExpr) {
    return operation(context, code, a, b, c);
  };
  const ExprId length = constant(context, columns);
  const ExprId is_in_row =
      op(Op::And, op(Op::GreaterEqual, column, constant(context, 0)), op(Op::Less, column, length));
  const ExprId offset =
      op(Op::Add, op(Op::Multiply, op(Op::Floor, row), length), op(Op::Floor, column));
  return Element{var.first, op(Op::If, is_in_row, offset, constant(context, -1)), var.slots};
}

Term read_element(const Lowering& lowering, const Axes& axes, const Syntax& name,
                  const std::function<Term(uint32_t)>& read) {
  Context& context = lowering.context;
  const std::optional<std::vector<ExprId>> indices = indices_of(lowering, axes, name);
  if (!indices) return kNoExpr;
  if (axes.empty()) return read(0);
  if (axes.size() == 1) return pick_along(context, axes[0], indices->front(), read);
  // An index that reads `other` is applied last, so that a sense picks the observer's own row or
  // column once, and not for each candidate.
  const size_t outer = (context.model.exprs.uses(indices->front()) & uses::kOther) != 0 ? 0 : 1;
  const uint32_t columns = length_of(context.symbols, axes[1]);
  return pick_along(context, axes[outer], (*indices)[outer], [&](uint32_t i) {
    return pick_along(context, axes[1 - outer], (*indices)[1 - outer], [&](uint32_t j) {
      return read(outer == 0 ? i * columns + j : j * columns + i);
    });
  });
}

std::optional<Term> read_each(const Lowering& lowering, std::string_view name) {
  for (size_t word = 0; word < kEachWords.size(); ++word) {
    const std::optional<EachLabel> each = lowering.scope.bound.each[word];
    if (each && name == kEachWords[word])
      return Term(constant(lowering.context, each->label), each->list);
  }
  return std::nullopt;
}

bool has_each(const Lowering& lowering, const Syntax& name) {
  return std::ranges::any_of(
      name.args, [&](const Syntax& index) { return each_word_in(lowering, index).has_value(); });
}

void for_each_element(const Lowering& lowering, const Syntax& subject, const Axes& axes,
                      bool needs_array, const ElementVisitor& visit) {
  const SymbolTable& symbols = lowering.context.symbols;
  const size_t given = std::min(subject.args.size(), axes.size());
  std::vector<size_t> words;
  Axes looped;
  for (size_t axis = 0; axis < given; ++axis) {
    const std::optional<size_t> word = each_word_in(lowering, subject.args[axis]);
    if (!word || std::ranges::count(words, *word) != 0) continue;
    words.push_back(*word);
    looped.push_back(axes[axis]);
  }
  ArrayCursor cursor = {Axes(axes.begin() + static_cast<std::ptrdiff_t>(given), axes.end())};
  const bool must_read = needs_array && words.empty() && !cursor.axes.empty();
  Lowering one = lowering;
  if (!cursor.axes.empty()) one.scope.bound.cursor = &cursor;
  for (uint32_t nth = 0; nth < element_count(symbols, looped); ++nth) {
    const EachLabels labels = labels_of(symbols, looped, nth);
    for (size_t i = 0; i < words.size(); ++i) one.scope.bound.each[words[i]] = labels[i];
    for (cursor.element = 0; cursor.element < element_count(symbols, cursor.axes);
         ++cursor.element) {
      visit(one, with_brackets(symbols, subject, labels_of(symbols, cursor.axes, cursor.element)));
      if (!must_read || cursor.is_read) continue;
      // A formula with an error in it may have been an array.
      if (!lowering.context.diagnostics.has_errors())
        refuse_whole(lowering, subject.name, axes, true);
      return;
    }
  }
}

Array lower_array(const Lowering& lowering, const Syntax& syntax) {
  ArrayCursor cursor;
  Lowering one = outside_rows(lowering);
  one.scope.bound.cursor = &cursor;
  one.scope.bound.is_in_best = false;
  std::vector<Term> terms;
  // The first element shows which lists the formula runs over.
  for (; cursor.element < element_count(lowering.context.symbols, cursor.axes); ++cursor.element) {
    if (terms.emplace_back(lower_term(one, syntax)).expr == kNoExpr) return {{}, {Term(kNoExpr)}};
  }
  return {cursor.axes, terms};
}

ExprId total_of(Context& context, const std::vector<ExprId>& terms) {
  if (terms.size() <= limits::kLabels) return sum_of(context, terms);
  // Halving keeps a large table within the limit on an expression's depth.
  const auto middle = terms.begin() + std::ssize(terms) / 2;
  const ExprId first = total_of(context, std::vector<ExprId>(terms.begin(), middle));
  return operation(context, Op::Add, first,
                   total_of(context, std::vector<ExprId>(middle, terms.end())));
}

ExprId lower_total(const Lowering& lowering, const Syntax& call) {
  const std::optional<Array> array = array_argument(lowering, call, 0);
  if (!array) return kNoExpr;
  std::vector<ExprId> terms;
  for (const Term& term : array->terms) terms.push_back(term.expr);
  return total_of(lowering.context, terms);
}

ExprId lower_dot(const Lowering& lowering, const Syntax& call) {
  if (!check_arity(lowering, call, 2, 2)) return kNoExpr;
  Context& context = lowering.context;
  const std::optional<Array> a = array_argument(lowering, call, 0);
  const std::optional<Array> b = array_argument(lowering, call, 1);
  if (!a || !b) return kNoExpr;
  if (a->axes != b->axes) {
    return fail(lowering, call.offset,
                "dot() needs two values over the same lists, not {} and {}{}",
                axes_text(context.symbols, a->axes), axes_text(context.symbols, b->axes),
                a->axes.size() != b->axes.size() ? "; NAME[each] is one row of a table" : "");
  }
  std::vector<ExprId> terms;
  for (size_t i = 0; i < a->terms.size(); ++i)
    terms.push_back(operation(context, Op::Multiply, a->terms[i].expr, b->terms[i].expr));
  return total_of(context, terms);
}

}  // namespace droves::loader
