// Compiles lists of labels, which are the language's enums, and checks which list a value belongs
// to.
#include <algorithm>
#include <cmath>

#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/former_names.h"
#include "host/scenario/keys.h"
#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

bool is_label(std::string_view text) {
  const auto is_odd = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' ||
           std::string_view("'\"[]\\").find(letter) != std::string_view::npos;
  };
  return !text.empty() && text.size() <= limits::kNameLength && text.front() != ' ' &&
         text.back() != ' ' && std::ranges::none_of(text, is_odd);
}

std::vector<uint32_t> lists_with(Context& context, std::string_view label) {
  const std::vector<LabelList>& lists = context.symbols.lists;
  if (context.lists_by_label.empty()) {
    for (uint32_t i = 0; i < lists.size(); ++i) {
      for (const std::string& each : lists[i].labels) {
        std::vector<uint32_t>& known = context.lists_by_label[each];
        if (known.empty() || known.back() != i) known.push_back(i);
      }
    }
  }
  const auto found = context.lists_by_label.find(label);
  return found != context.lists_by_label.end() ? found->second : std::vector<uint32_t>();
}

/// "0", "1" and so on, for a list that is given by its length.
std::vector<std::string> numbered_labels(const Value& length, Diagnostics& diagnostics) {
  const double count = length.number;
  std::vector<std::string> labels = {"0"};
  if (count >= 1 && count <= limits::kLabels && count == std::floor(count)) {
    while (labels.size() < static_cast<size_t>(count))
      labels.push_back(std::to_string(labels.size()));
  } else {
    diagnostics.error(locate(length.at), "a list has from 1 to {} labels, not {}", limits::kLabels,
                      count);
  }
  return labels;
}

/// A label may be a table, with its `name` and what it `was`. Those go into the list.
/// Returns null after an error.
const Value* label_in(const Value& written, LabelList& list, Diagnostics& diagnostics) {
  if (!is_table(&written)) return &written;
  const Table table(written, diagnostics);
  table.allow(keys::kLabel);
  const Value* name = find(written, "name");
  if (name == nullptr) {
    diagnostics.error(locate(written.at), "a label that is a table needs a 'name'");
    return nullptr;
  }
  FormerNames names = former_names(table, diagnostics);
  for (const auto& [rival, was] : list.was) {
    const auto shared = std::ranges::find_first_of(names, was);
    if (shared == names.end()) continue;
    diagnostics.error(table.location_of("was"), "'{}' and '{}' cannot both have been '{}'", rival,
                      name->text, *shared);
  }
  list.was[name->text] = std::move(names);
  return name;
}

}  // namespace

std::vector<LabelList> read_lists(const Table& table, Diagnostics& diagnostics) {
  std::vector<LabelList> lists;
  for (const Value& entry : table.entries()) {
    LabelList& list = lists.emplace_back(LabelList{entry.key, {}});
    if (entry.type == Value::Type::Number) {
      list.labels = numbered_labels(entry, diagnostics);
      continue;
    }
    if (expect(entry, Value::Type::Array, diagnostics) &&
        (entry.items.empty() || entry.items.size() > limits::kLabels)) {
      diagnostics.error(locate(entry.at), "a list has from 1 to {} labels, not {}", limits::kLabels,
                        entry.items.size());
    }
    for (const Value& written :
         std::span(entry.items).first(std::min(entry.items.size(), limits::kLabels))) {
      const Value* label = label_in(written, list, diagnostics);
      if (label == nullptr || !expect(*label, Value::Type::Text, diagnostics)) continue;
      const Value& item = *label;
      if (!is_label(item.text)) {
        diagnostics.error(locate(item.at),
                          "a label has from 1 to {} letters, with no quotes, square "
                          "brackets or backslashes, and no space at either end",
                          limits::kNameLength);
      } else if (std::ranges::count(list.labels, item.text) != 0) {
        diagnostics.error(locate(item.at), "'{}' is in '{}' twice", item.text, list.name);
      }
      list.labels.push_back(item.text);
    }
    if (list.labels.empty()) list.labels.emplace_back();
  }
  return lists;
}

ListId list_named(const std::vector<LabelList>& lists, const Value& name,
                  Diagnostics& diagnostics) {
  if (!expect(name, Value::Type::Text, diagnostics)) return std::nullopt;
  if (const ListId list = index_named(lists, name.text)) return list;
  diagnostics.error(locate(name, 0), "there is no list '{}' under [labels]{}", name.text,
                    suggestion(name.text, names_of(lists)));
  return std::nullopt;
}

ListId list_under(const std::vector<LabelList>& lists, const Table& table, std::string_view key,
                  Diagnostics& diagnostics) {
  const Value* name = table.find(key);
  return name != nullptr ? list_named(lists, *name, diagnostics) : std::nullopt;
}

std::optional<uint32_t> label_index(const Lowering& lowering, const Word& label, uint32_t list) {
  const auto& [name, labels, was] = lowering.context.symbols.lists[list];
  const auto found = std::ranges::find(labels, label.text);
  if (found != labels.end()) return static_cast<uint32_t>(found - labels.begin());
  return refuse(lowering, label.offset, "'{}' is not one of '{}'{}", label.text, name,
                suggestion(label.text, {labels.begin(), labels.end()}));
}

Term lower_label(const Lowering& lowering, const Word& label, ListId expected) {
  const std::vector<LabelList>& lists = lowering.context.symbols.lists;
  ListId list = expected;
  for (const uint32_t i :
       expected ? std::vector<uint32_t>() : lists_with(lowering.context, label.text)) {
    if (list) {
      return fail(lowering, label.offset,
                  "'{0}' is in both '{1}' and '{2}': say which, as in {1}['{0}']", label.text,
                  lists[*list].name, lists[i].name);
    }
    list = i;
  }
  if (!list) {
    Words known;
    for (const LabelList& each : lists)
      known.insert(known.end(), each.labels.begin(), each.labels.end());
    return fail(lowering, label.offset, "no list under [labels] has '{}'{}", label.text,
                suggestion(label.text, known));
  }
  const std::optional<uint32_t> index = label_index(lowering, label, *list);
  return index ? Term(constant(lowering.context, static_cast<float>(*index)), list) : kNoExpr;
}

bool check_lists(const Lowering& lowering, size_t offset, ListId a, ListId b) {
  if (!a || !b || a == b) return true;
  const std::vector<LabelList>& lists = lowering.context.symbols.lists;
  fail(lowering, offset, "this mixes a label of '{}' with one of '{}'", lists[*a].name,
       lists[*b].name);
  return false;
}

}  // namespace droves::loader
