#include "host/scenario/scenario.h"

#include <fmt/format.h>

#include "host/scenario/compile/compile.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/document.h"
#include "host/scenario/text/files.h"
#include "host/terrain/ground.h"
#include "model/float_mode.h"

namespace droves {
namespace {

Scenario load(loader::File file, const Overrides& overrides) {
  const FloatMode mode;
  loader::Attachments attachments(file.bytes, file.name);
  std::vector<std::string> bases;
  loader::Diagnostics merging;
  const loader::Value document = loader::read_document(file, &bases, &merging);
  Scenario scenario = loader::compile(document, attachments, overrides);
  const std::vector<Diagnostic> dropped = merging.warnings();
  scenario.warnings.insert(scenario.warnings.begin(), dropped.begin(), dropped.end());
  scenario.dependencies = attachments.paths_read();
  scenario.dependencies.insert(scenario.dependencies.end(), bases.begin(), bases.end());
  scenario.text = loader::write_toml(document);
  // A snapshot holds this text, and must be able to load it again.
  if (scenario.text.size() > limits::kFileBytes) {
    throw InputError({file.name},
                     fmt::format("written out in full, the scenario is larger than the "
                                 "limit of {} bytes",
                                 limits::kFileBytes));
  }
  scenario.text += attachments.appendix();
  inherit_cached_ground(*scenario.model, scenario.text, overrides);
  return scenario;
}

}  // namespace

Scenario load_scenario(const std::string& path_or_name, const Overrides& overrides) {
  const loader::File file = loader::open_scenario(path_or_name);
  // It may as well be a snapshot that was cut short, or a file that an editor is saving.
  if (file.bytes.empty()) throw InputError({}, "'" + path_or_name + "' is empty");
  return load(file, overrides);
}

Scenario parse_scenario(std::string_view text, const std::string& file,
                        const Overrides& overrides) {
  return load({.name = file, .bytes = std::string(text)}, overrides);
}

}  // namespace droves
