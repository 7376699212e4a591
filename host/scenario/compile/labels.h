// Lists of labels, and which list a value belongs to.
#pragma once

#include <vector>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

/// Each has at least one label.
std::vector<LabelList> read_lists(const Table& table, Diagnostics& diagnostics);
/// The list that the table's key names. Empty if it has no such key, or a faulty one.
ListId list_under(const std::vector<LabelList>& lists, const Table& table, std::string_view key,
                  Diagnostics& diagnostics);

/// Reports a label that is not in the list.
std::optional<uint32_t> label_index(const Lowering& lowering, const Word& label, uint32_t list);
/// A quoted label. If no list is expected, only one may have it.
Term lower_label(const Lowering& lowering, const Word& label, ListId expected);
/// Reports two that are labels of different lists.
bool check_lists(const Lowering& lowering, size_t offset, ListId a, ListId b);

}  // namespace droves::loader
