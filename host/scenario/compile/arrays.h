// Arrays: values with a number for each label of one list (vectors) or of two (tables). The loader
// writes them out element by element, row by row, so the engines see only plain numbers.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

/// The lists that the table's `per` names. Empty if it has none, or one with an error.
Axes axes_under(const std::vector<LabelList>& lists, const Table& table, Diagnostics& diagnostics);
/// How many elements there are. With no axes, there is one.
uint32_t element_count(const SymbolTable& symbols, const Axes& axes);
/// The label along each axis of the element with this index.
EachLabels labels_of(const SymbolTable& symbols, const Axes& axes, uint32_t element);
/// Such as "[bandits][army]".
std::string brackets_of(const SymbolTable& symbols, const EachLabels& labels);

/// What a key gives for one element.
struct ElementValue {
  const Value* value = nullptr;  ///< Null if it is left out.
  std::string path = {};         ///< The labels that led to it, each after a dot.
};
/// Looks into a value that may be a table by label, or a list in the labels' order, for each axis.
ElementValue element_in(Context& context, const Value& value, const EachLabels& labels);

/// Which of a var's slots a name picks.
struct Element {
  uint32_t slot = 0;
  /// If that is known only at run time, the offset from `slot`. Outside `span`, it picks none.
  ExprId which = kNoExpr;
  uint32_t span = 1;
  uint32_t stride = 1;  ///< Slots for each step of `which`.
};
/// Reports brackets that a var with a `per` lacks, or that any other has.
std::optional<Element> element_of(const Lowering& lowering, const VarSymbol& var,
                                  const Syntax& name);
/// What `read` gives for the element that the name picks. 0 if it turns out to pick none.
Term read_element(const Lowering& lowering, const Axes& axes, const Syntax& name,
                  const std::function<Term(uint32_t)>& read);

/// `each` or `each2`, if that stands for a label here.
std::optional<Term> read_each(const Lowering& lowering, std::string_view name);
/// Whether one of a name's brackets holds just `each` or `each2`.
bool has_each(const Lowering& lowering, const Syntax& name);

using ElementVisitor = std::function<void(const Lowering&, const Syntax&)>;
/// Visits each element that the subject of a statement stands for: once for each label where it has
/// `each`, or lacks brackets. With `needs_array`, a subject that lacks brackets and has no `each`
/// is an error unless the visitor reads an array.
void for_each_element(const Lowering& lowering, const Syntax& subject, const Axes& axes,
                      bool needs_array, const ElementVisitor& visit);

/// Lowers a formula once for each element of the arrays that it names. After an error, it is one
/// `kNoExpr`.
Array lower_array(const Lowering& lowering, const Syntax& syntax);
/// The sum of an array's elements.
ExprId total_of(Context& context, const std::vector<ExprId>& terms);
/// `total(e)`, for any formula of arrays.
ExprId lower_total(const Lowering& lowering, const Syntax& call);
/// `dot(a, b)`.
ExprId lower_dot(const Lowering& lowering, const Syntax& call);

}  // namespace droves::loader
