#include "host/capi/name_table.h"

#include <algorithm>
#include <utility>

#include "host/sim/state_editor.h"

namespace droves::capi {
namespace {

using Role = Field::Role;

template <class Things>
Names names_of(const Things& things) {
  Names names;
  for (const auto& thing : things) names.push_back(thing.name.c_str());
  return names;
}

Names texts_of(const std::vector<std::string>& texts) {
  Names names;
  for (const std::string& text : texts) names.push_back(text.c_str());
  return names;
}

/// As in a dump: "action" is not reserved, so a value may have that name.
std::string own_name(const std::string& name) { return name == "action" ? "values.action" : name; }

std::vector<Column> columns_of(const Model& model, const Kind& kind) {
  std::vector<Column> columns = {{"id", {}, DROVES_UINT64}};
  const std::vector<Field> fields = fields_of(model, kind);
  for (uint32_t i = 0; i < fields.size(); ++i) {
    const Field& field = fields[i];
    const Reading reading = {Reading::Of::Field, i};
    if (field.role == Role::Slot) {
      columns.push_back({own_name(field.name), reading, DROVES_FLOAT32, kind.slots[i].list});
      if (const size_t low = field_for(fields, Role::SlotLow, i); low < fields.size())
        columns.back().low = {Reading::Of::Field, static_cast<uint32_t>(low)};
    } else if (field.role == Role::Link && !kind.links[field.index].is_hidden) {
      columns.push_back({own_name(kind.links[field.index].name), reading, DROVES_UINT64});
    } else if (field.role == Role::Link && !kind.links[field.index].exposed_as.empty()) {
      columns.push_back({own_name(kind.links[field.index].exposed_as), reading, DROVES_UINT64});
    } else if (field.role == Role::Action) {
      columns.push_back({"action", reading, DROVES_UINT32});
    } else if (field.role == Role::Age || field.role == Role::Generation ||
               field.role == Role::Status || field.role == Role::Dna) {
      columns.push_back({field.name, reading, DROVES_UINT32});
    }
  }
  const auto add = [&](std::string name, ExprId expr, ListId list = {}) {
    columns.push_back({std::move(name),
                       {Reading::Of::Expr, expr},
                       DROVES_FLOAT32,
                       list,
                       Reading{Reading::Of::Expr, expr | kLowPart}});
  };
  for (const Derived& derived : kind.derived)
    add(own_name(derived.name), derived.expr, derived.list);
  add("look.size", kind.look.size);
  add("look.red", kind.look.color[0]);
  add("look.green", kind.look.color[1]);
  add("look.blue", kind.look.color[2]);
  return columns;
}

}  // namespace

NameTable::NameTable(std::shared_ptr<const Model> model)
    : model_(std::move(model)),
      kinds_(names_of(model_->kinds)),
      params_(names_of(model_->params)),
      metrics_(names_of(model_->metrics)),
      causes_(texts_of(model_->causes)),
      emits_(texts_of(model_->emits)),
      by_kind_(model_->kinds.size()) {
  causes_.push_back("killed");
  for (uint32_t var = 0; var < model_->world.vars.size(); ++var) {
    if (is_declared_var(*model_, var)) vars_.push_back(model_->world.vars[var].name.c_str());
  }
  for (KindId kind = 0; kind < by_kind_.size(); ++kind) {
    KindNames& own = by_kind_[kind];
    own.columns = columns_of(*model_, model_->kinds[kind]);
    own.column_names = names_of(own.columns);
    own.actions = names_of(model_->kinds[kind].actions);
  }
  for (const LabelList& list : model_->lists) lists_.push_back(texts_of(list.labels));
}

uint32_t NameTable::index_in(const Names& names, std::string_view name, std::string_view what,
                             std::optional<KindId> owner) const {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<uint32_t>(found - names.begin());
  throw UnknownName(owner ? "'" + model_->kinds[*owner].name + "'" : "the scenario", what, name,
                    {names.begin(), names.end()});
}

const Column& NameTable::column(KindId kind, std::string_view name) const {
  return by_kind_[kind].columns[index_in(columns(kind), name, "column", kind)];
}

std::span<const char* const> NameTable::labels(ListId list) const {
  if (!list) return {};
  return lists_[*list];
}

}  // namespace droves::capi
