#include "render/session/scenario_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/platform/output_file.h"
#include "host/platform/read_file.h"
#include "host/save/envelope.h"
#include "host/save/hash.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/document.h"
#include "host/scenario/text/files.h"
#include "host/scenario/text/toml_edit.h"
#include "render/session/knobs.h"
#include "render/session/library.h"

namespace droves {
namespace {

namespace fs = std::filesystem;
using loader::Value;

bool is_there(const std::string& path) {
  std::error_code absent;
  return fs::exists(path, absent);
}

std::string unused_path(const std::string& stem) {
  std::string path = stem + ".toml";
  for (int number = 2; is_there(path); ++number) path = fmt::format("{}-{}.toml", stem, number);
  return path;
}

/// The files that agents start from: tables, and a map from an editor.
void add_rosters(const Value& document, std::vector<std::string>& paths) {
  const Value* map = value_at(document, {"terrain", "map"});
  if (map != nullptr && map->type == Value::Type::Text) paths.push_back(loader::path_named(*map));
  for (const char* group : {"kinds", "traits"}) {
    const Value* owners = find(document, group);
    if (owners == nullptr) continue;
    for (const Value& owner : owners->items) {
      const Value* name = value_at(owner, {"start", "file"});
      if (name == nullptr || name->type != Value::Type::Text) continue;
      paths.push_back(loader::path_named(*name));
    }
  }
}

bool agree_at(const Value& a, const Value& b, const KeyPath& path) {
  const Value* in_a = value_at(a, path);
  const Value* in_b = value_at(b, path);
  return in_a != nullptr && in_b != nullptr && write_inline(*in_a) == write_inline(*in_b);
}

/// `after`, but with the running curves wherever it agrees with `before`.
Value keep_curves(const Value& running, const Value& before, Value after) {
  if (const Value* curves = find(running, "curves")) {
    for (const Value& curve : curves->items) {
      if (!agree_at(before, after, {"curves", curve.key})) continue;
      *find(*find(after, "curves"), curve.key) = curve;
    }
  }
  return after;
}

std::string with_param(const std::string& bytes, const std::string& file, const ParamKnob& param) {
  const Value document = document_of(bytes, file);
  KeyPath path = {"params", param.name};
  const Value* old = value_at(document, path);
  if (old != nullptr && old->type == Value::Type::Table) {
    path.emplace_back("value");
    old = find(*old, "value");
  }
  Value value = number_value(param.value);
  const bool was_a_switch = old != nullptr && old->type == Value::Type::Boolean;
  if (was_a_switch && (param.value == 0 || param.value == 1)) value.type = Value::Type::Boolean;
  return with_value(bytes, file, path, value);
}

}  // namespace

ScenarioFile::ScenarioFile(const std::string& source, Scenario scenario)
    : scenario_(std::move(scenario)), path_(source) {
  std::error_code absent;
  on_disk_ = fs::is_regular_file(source, absent) && !is_snapshot_file(source);
  if (on_disk_) {
    follow_files();
    return;
  }
  if (const BuiltIn* built_in = find_named(built_in_scenarios(), source))
    built_in_ = built_in->text;
  path_ = unused_path(built_in_.empty() ? plain_name(scenario_.model->name) : source);
}

ScenarioFile::Stamp ScenarioFile::stamp_of(const std::string& path) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return {path, {}, 0};
  const std::string bytes = read_file(path, limits::kFileBytes).bytes;
  return {path, fs::last_write_time(path, absent), hash_bytes(bytes)};
}

void ScenarioFile::follow_files() {
  std::vector<std::string> paths = scenario_.dependencies;
  paths.push_back(path_);
  try {
    add_rosters(loader::read_document(loader::open_scenario(path_), &paths), paths);
  } catch (const InputError&) {
    // The fault may be that a file which it extends is missing for a moment.
    for (const Stamp& stamp : read_) paths.push_back(std::get<std::string>(stamp));
  }
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
  read_.resize(paths.size());
  std::ranges::transform(paths, read_.begin(), stamp_of);
  seen_ = read_;
}

bool ScenarioFile::was_saved(bool settled) {
  const std::vector<Stamp> before = seen_;
  for (Stamp& stamp : seen_) stamp = stamp_of(std::get<std::string>(stamp));
  return seen_ != read_ && (!settled || seen_ == before);
}

ChangeScenario ScenarioFile::reload(const Scenario& running, const Overrides& overrides) {
  follow_files();
  try {
    const std::vector<std::string> earlier_files = scenario_.dependencies;
    const Value before = document_of(scenario_.text);
    const Value after = loader::read_document(loader::open_scenario(path_));
    Overrides kept = overrides;
    std::erase_if(kept, [&](const auto& entry) {
      return !agree_at(before, after, {"params", entry.first, "value"});
    });
    try {
      scenario_ = load_scenario(path_, kept);
    } catch (const InputError&) {
      // New bounds may rule out where a slider stands.
      kept.clear();
      scenario_ = load_scenario(path_);
    }
    errors_.clear();
    // Only a load shows which tilesets a map names.
    if (scenario_.dependencies != earlier_files) follow_files();
    return {text_of(keep_curves(document_of(running.text), before, document_of(scenario_.text)),
                    scenario_.text),
            kept};
  } catch (const InputError& error) {
    errors_ = error.faults();
    throw;
  }
}

std::string ScenarioFile::source_bytes() const {
  if (on_disk_) return loader::open_scenario(path_).bytes;
  return built_in_.empty() ? scenario_.text : built_in_;
}

std::vector<std::string> ScenarioFile::write_back(const Scenario& running,
                                                  const Overrides& overrides,
                                                  const std::string& path) {
  if (!errors_.empty()) throw InputError({path_}, "nothing was written: mend its errors first");
  const std::string target = path.empty() ? path_ : path;
  std::error_code absent;
  const bool in_place = on_disk_ && fs::equivalent(target, path_, absent);
  if (!in_place && is_there(target)) {
    throw InputError({target}, "nothing was written: that would replace another file");
  }

  const Knobs knobs = list_knobs(running, overrides, scenario_);
  const Value document = document_of(running.text);
  std::string bytes = source_bytes();
  std::vector<std::string> names;
  for (const ParamKnob& param : knobs.params) {
    if (!param.changed) continue;
    bytes = with_param(bytes, path_, param);
    names.push_back(param.name);
  }
  for (const CurveKnob& curve : knobs.curves) {
    if (!curve.changed) continue;
    const KeyPath key = {"curves", curve.name};
    bytes = with_value(bytes, path_, key, *value_at(document, key));
    names.push_back(curve.name);
  }
  if (in_place && names.empty()) return names;

  Scenario written = parse_scenario(bytes, target);
  OutputFile file(target);
  file.write(bytes);
  file.commit();
  scenario_ = std::move(written);
  path_ = target;
  on_disk_ = true;
  follow_files();
  return names;
}

}  // namespace droves
