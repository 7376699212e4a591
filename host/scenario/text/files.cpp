#include "host/scenario/text/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "host/platform/file_source.h"
#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"
#include "host/scenario/diagnostics.h"
#include "host/scenario/limits.h"
#include "host/scenario/scenario.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/document.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/text/merge.h"

namespace droves::loader {
namespace {

namespace fs = std::filesystem;

InputError too_large(const std::string& file, size_t limit) {
  return {{file}, fmt::format("the file is larger than the limit of {} bytes", limit)};
}

File read_scenario_file(const fs::path& path, const Location& asked_at) {
  // Base 64 makes 4 bytes of 3, and each attachment has a name.
  constexpr size_t kWithAttachments = limits::kBytesOfAttachments / 3 * 4 + 2 * limits::kFileBytes;
  size_t limit = limits::kFileBytes;
  FileContents file = read_file(path, limit, [&](std::string_view start) {
    if (without_attachments(start).size() < start.size()) limit = kWithAttachments;
    return limit;
  });
  if (file.error) {
    throw InputError(asked_at,
                     fmt::format("cannot read '{}': {}", utf8_of(path), file.error.message()));
  }
  if (file.is_too_large) throw too_large(utf8_of(path), limit);
  return {.name = utf8_of(path), .bytes = std::move(file.bytes)};
}

const BuiltIn* find_built_in(std::string_view name) {
  const BuiltIn* scenario = find_named(built_in_scenarios(), name);
  return scenario != nullptr ? scenario : find_named(built_in_parts(), name);
}

InputError not_found(const std::string& name, const fs::path& path, const Location& asked_at) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return {asked_at, fmt::format("'{}' is a directory, not a scenario file", utf8_of(path))};
  }
  std::string message = fmt::format("there is no file or built-in scenario '{}'", name);
  if (fs::exists(fs::path(path) += ".toml", ignored)) {
    return {asked_at, fmt::format("{}; did you mean '{}.toml'?", message, name)};
  }
  const std::string advice = suggestion(utf8_of(path.stem()), names_of(built_in_scenarios()));
  const fs::path written = path_from_utf8(name);
  if (!written.has_extension() && !written.has_parent_path()) message += advice;
  if (path != written) message += fmt::format(" (looked for '{}')", utf8_of(path));
  return {asked_at, message};
}

File open_built_in(const std::string& name, const fs::path& path, const Location& asked_at) {
  const BuiltIn* built_in = find_built_in(name);
  if (built_in == nullptr) throw not_found(name, path, asked_at);
  return {.name = name, .bytes = std::string(built_in->text), .is_built_in = true};
}

/// A directory does not hide a built-in scenario of its name.
File open(const std::string& name, const fs::path& folder, const Location& asked_at) {
  const fs::path path = folder / path_from_utf8(name);
  return is_file(path) ? read_scenario_file(path, asked_at) : open_built_in(name, path, asked_at);
}

/// A built-in scenario means the same in every directory, so it extends only other built-in ones.
File open_base(const Value& name, const File& from) {
  if (name.type != Value::Type::Text) {
    throw InputError(locate(name.at),
                     "'extends' takes the name of a file or built-in scenario, or a list of them");
  }
  if (!from.is_built_in)
    return open(name.text, path_from_utf8(from.name).parent_path(), locate(name.at));
  const bool is_part = find_built_in(name.text) != nullptr;
  const fs::path path = path_from_utf8(name.text);
  return open_built_in(is_part ? name.text : utf8_of(path.stem()), path, locate(name.at));
}

bool is_same(const File& a, const File& b) {
  if (a.is_built_in || b.is_built_in) return a.is_built_in == b.is_built_in && a.name == b.name;
  const fs::path first = path_from_utf8(a.name);
  const fs::path second = path_from_utf8(b.name);
  if (FileSource::current() != nullptr)
    return first.lexically_normal() == second.lexically_normal();
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

Value parse(const File& file) {
  const std::string name = file.is_built_in ? fmt::format("<built-in {}>", file.name) : file.name;
  if (file.bytes.size() > limits::kFileBytes) throw too_large(name, limits::kFileBytes);
  Value document =
      read_toml(std::make_shared<const Source>(Source{name, decode(file.bytes, name)}));
  const Value* format = find(document, "format");
  if (format != nullptr && (format->type != Value::Type::Number || format->number != 1)) {
    throw InputError(locate(format->at), "this version of Droves reads only format = 1");
  }
  expand_shorthand(document);
  return document;
}

size_t values_in(const Value& value) {
  size_t count = 1;
  for (const Value& item : value.items) count += values_in(item);
  return count;
}

class ExtendsResolver {
 public:
  explicit ExtendsResolver(std::vector<std::string>* bases) : bases_(bases) {}

  Value resolve(const File& file) {
    Value document = parse(file);
    bytes_ += file.bytes.size();
    values_ += values_in(document);
    if (values_ > limits::kValues) {
      throw InputError(
          {document.at.source->file},
          fmt::format("the scenario has more than {} numbers, strings, lists and tables",
                      limits::kValues));
    }
    const Value* extends = find(document, "extends");
    if (extends == nullptr) return document;

    const std::vector<Value> names =
        extends->type == Value::Type::Array ? extends->items : std::vector{*extends};
    take(document, "extends");
    Value merged{.at = document.at, .key_at = document.at};
    open_.push_back(&file);
    for (const Value& name : names) {
      const File base = open_base(name, file);
      check_may_open(base, locate(name.at));
      if (bases_ != nullptr && !base.is_built_in) bases_->push_back(base.name);
      extend(merged, resolve(base));
    }
    open_.pop_back();
    extend(merged, std::move(document));
    return merged;
  }

  std::vector<Diagnostic> warnings;

 private:
  void extend(Value& base, Value top) {
    inherit_rules(base, top, warnings);
    merge_over(base, std::move(top));
  }

  void check_may_open(const File& base, const Location& asked_at) {
    std::string chain;
    for (const File* file : open_) {
      if (!chain.empty() || is_same(*file, base)) chain += file->name + " -> ";
    }
    if (!chain.empty()) throw InputError(asked_at, "a cycle in 'extends': " + chain + base.name);
    if (++files_ > limits::kFiles) {
      throw InputError(asked_at, fmt::format("'extends' reads more than {} files", limits::kFiles));
    }
    if (bytes_ + base.bytes.size() > limits::kBytesOfFiles) {
      throw InputError(asked_at, fmt::format("'extends' reads more than {} bytes in all",
                                             limits::kBytesOfFiles));
    }
  }

  std::vector<std::string>* bases_;
  std::vector<const File*> open_;
  size_t files_ = 1;
  size_t bytes_ = 0;
  size_t values_ = 0;
};

void set_paths(Value& value) {
  for (size_t index = 0; index < value.items.size(); ++index) {
    Value& item = value.items[index];
    if (value.type == Value::Type::Array) {
      item.path = fmt::format("{}[{}]", value.path, index);
    } else {
      item.path = value.path.empty() ? item.key : value.path + "." + item.key;
    }
    if (item.path.size() > limits::kPathLength) {
      throw InputError(
          locate(item.key_at),
          fmt::format("with the keys that it is inside, a key can have at most {} letters",
                      limits::kPathLength));
    }
    set_paths(item);
  }
}

}  // namespace

File open_scenario(const std::string& path_or_name) { return open(path_or_name, {}, {}); }

Value read_document(const File& file, std::vector<std::string>* bases, Diagnostics* diagnostics) {
  ExtendsResolver resolver(bases);
  Value document = resolver.resolve(file);
  apply_more_rules(document);
  for (const auto& [location, message] : resolver.warnings) {
    if (diagnostics != nullptr) diagnostics->warn(location, message);
  }
  if (find(document, "name") == nullptr) {
    insert(document, {.type = Value::Type::Text,
                      .text = decode(utf8_of(path_from_utf8(file.name).stem()), file.name),
                      .at = document.at,
                      .key = "name",
                      .key_at = document.at});
  }
  set_paths(document);
  return document;
}

}  // namespace droves::loader
