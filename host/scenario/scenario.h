// The scenario loader's interface, which turns a TOML file into a checked model. Every function
// here throws InputError for bad input.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/scenario/director.h"
#include "host/scenario/expectation.h"
#include "host/scenario/source_info.h"
#include "model/model.h"
#include "model/state.h"

namespace droves {

/// Params that are given a value from outside the file, by name.
using Overrides = std::map<std::string, double>;

struct Scenario {
  std::shared_ptr<const Model> model;
  /// One TOML document, with no `extends`, that loads to a model with the same results. Any
  /// other files that it reads are attached.
  std::string text;
  /// What is legal, but probably not what was meant.
  std::vector<Diagnostic> warnings;
  Expectations expectations = {};
  std::vector<Director> directors = {};  ///< In name order.
  /// The paths of the files that it extends, and of the tables and images that it read from disk.
  std::vector<std::string> dependencies = {};
  std::shared_ptr<const SourceInfo> source = {};
};

/// Loads the file at this path or, if there is none, the built-in scenario of this name.
/// The overrides are checked, and fix the params that shape the state.
Scenario load_scenario(const std::string& path_or_name, const Overrides& overrides = {});

/// The same from text. Messages call it `file`, and `extends` is relative to that.
Scenario parse_scenario(std::string_view text, const std::string& file,
                        const Overrides& overrides = {});

/// Works out all params, and the world's size and day, and checks them against their bounds.
/// It leaves out the ground, which takes time to make, so no engine can start from it yet.
Setup bare_setup(const Model& model, uint64_t seed, const Overrides& overrides = {});

/// The first of these params, kinds, slots or the like that has this name, or null.
template <class Things>
const typename Things::value_type* find_named(const Things& things, std::string_view name) {
  const auto found = std::ranges::find(things, name, &Things::value_type::name);
  return found != things.end() ? &*found : nullptr;
}

/// Its index.
template <class Things>
std::optional<uint32_t> index_named(const Things& things, std::string_view name) {
  const auto* found = find_named(things, name);
  if (found == nullptr) return std::nullopt;
  return static_cast<uint32_t>(found - things.data());
}

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

/// The files in `configs/`, by name.
std::span<const BuiltIn> built_in_scenarios();
/// The files in the folders there, which those scenarios extend. A name is such as "a/b.toml".
std::span<const BuiltIn> built_in_parts();

}  // namespace droves
