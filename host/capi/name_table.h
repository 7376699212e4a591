// Looks up kinds, params, actions and columns by name, and lists their names as C strings.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "droves.h"
#include "model/engine.h"

namespace droves::capi {

using Names = std::vector<const char*>;

struct Column {
  std::string name;
  Reading reading;
  droves_type type = DROVES_FLOAT32;
  ListId list = {};
  std::optional<Reading> low = {};  ///< Of a number that may have a low part.

  bool is_link() const { return type == DROVES_UINT64 && reading.of == Reading::Of::Field; }
};

/// Each lookup throws an UnknownName, with a close name if there is one.
class NameTable {
 public:
  explicit NameTable(std::shared_ptr<const Model> model);
  NameTable(const NameTable&) = delete;
  NameTable& operator=(const NameTable&) = delete;

  KindId kind(std::string_view name) const { return index_in(kinds_, name, "kind"); }
  uint32_t param(std::string_view name) const { return index_in(params_, name, "param"); }
  uint32_t action(KindId kind, std::string_view name) const {
    return index_in(actions(kind), name, "action", kind);
  }
  const Column& column(KindId kind, std::string_view name) const;

  const Names& kinds() const { return kinds_; }
  const Names& params() const { return params_; }
  const Names& vars() const { return vars_; }
  const Names& metrics() const { return metrics_; }
  const Names& causes() const { return causes_; }
  const Names& emits() const { return emits_; }
  const Names& columns(KindId kind) const { return by_kind_[kind].column_names; }
  const Names& actions(KindId kind) const { return by_kind_[kind].actions; }
  std::span<const char* const> labels(ListId list) const;

 private:
  struct KindNames {
    std::vector<Column> columns;
    Names column_names;
    Names actions;
  };

  uint32_t index_in(const Names& names, std::string_view name, std::string_view what,
                    std::optional<KindId> owner = {}) const;

  std::shared_ptr<const Model> model_;
  Names kinds_;
  Names params_;
  Names vars_;
  Names metrics_;
  Names causes_;
  Names emits_;
  std::vector<KindNames> by_kind_;
  std::vector<Names> lists_;
};

}  // namespace droves::capi
