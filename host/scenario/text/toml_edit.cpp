#include "host/scenario/text/toml_edit.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "host/format/text.h"
#include "host/scenario/text/ascii_toml.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/document.h"
#include "host/scenario/text/encoding.h"

namespace droves {
namespace {

using loader::Value;

/// Replaces part of the decoded text.
struct Splice {
  size_t at = 0;
  size_t length = 0;
  std::string text;
};
using Splices = std::vector<Splice>;  ///< In order of offset.

/// Applies splices of the decoded `text` to the file's own bytes. All other bytes are copied, so
/// mixed line ends survive. New lines end as the file's first line does.
std::string apply_splices(std::string_view bytes, std::string_view text, const Splices& splices) {
  const loader::TextFormat format = loader::format_of(bytes);
  const std::string crlf = encode("\r\n", format.encoding);
  const auto byte_offset = [&](size_t offset) {
    size_t at = format.mark_bytes;
    for (std::string_view rest = text.substr(0, offset);;) {
      const size_t end = rest.find('\n');
      at += encode(rest.substr(0, end), format.encoding).size();
      if (end == std::string_view::npos) return at;
      at += bytes.substr(at).starts_with(crlf) ? crlf.size() : crlf.size() / 2;
      rest.remove_prefix(end + 1);
    }
  };
  std::string line_end = encode("\n", format.encoding);
  if (const size_t first = text.find('\n'); first != std::string_view::npos)
    line_end = bytes.substr(byte_offset(first), byte_offset(first + 1) - byte_offset(first));

  std::string edited;
  size_t done = 0;
  for (const Splice& splice : splices) {
    edited += bytes.substr(done, byte_offset(splice.at) - done);
    for (const char letter : splice.text)
      edited += letter == '\n' ? line_end : encode({&letter, 1}, format.encoding);
    done = byte_offset(splice.at + splice.length);
  }
  return edited.append(bytes.substr(done));
}

size_t offset_of(const loader::Position& position) {
  return position.source->text.size() - text_from(position).size();
}

/// Replaces all of a value but the comments inside it, which stay ahead of the new list's items.
void replace_whole(const Value& old, const Value& value, Splices& splices) {
  const std::string_view text = text_from(old.at);
  const size_t start = offset_of(old.at);
  const std::string written = write_inline(value);
  std::string lead = "[\n  ";
  size_t done = 0;
  size_t end = 0;
  for (int depth = 0; end < text.size(); end += loader::opaque_length(text.substr(end))) {
    if (depth == 0 && std::string_view(" \t\n,]}#").find(text[end]) != std::string_view::npos)
      break;
    if (text[end] == '[' || text[end] == '{') ++depth;
    if (text[end] == ']' || text[end] == '}') --depth;
    if (text[end] != '#') continue;
    splices.push_back({start + done, end - done, std::exchange(lead, "\n  ")});
    done = end + loader::opaque_length(text.substr(end));
  }
  splices.push_back({start + done, end - done, done == 0 ? written : lead + written.substr(1)});
}

/// A list that keeps its length keeps its layout too.
void replace(const Value& old, const Value& value, Splices& splices) {
  if (write_inline(old) == write_inline(value)) return;
  if (old.items.empty() || old.items.size() != value.items.size()) {
    replace_whole(old, value, splices);
    return;
  }
  for (size_t i = 0; i < old.items.size(); ++i) replace(old.items[i], value.items[i], splices);
}

std::string assignment(std::span<const std::string> path, const Value& value) {
  std::string key;
  for (const std::string& part : path) key += (key.empty() ? "" : ".") + part;
  return key + " = " + write_inline(value);
}

/// Puts an entry first in an inline table, on a line of its own if the brace ends its line.
Splice first_in_braces(const Value& table, const std::string& entry) {
  const std::string& text = table.at.source->text;
  const size_t inside = offset_of(table.at) + 1;
  const char next = text[text.find_first_not_of(" \t", inside)];
  if (next != '\n' && next != '#')
    return {inside, 0, " " + entry + (table.items.empty() ? " " : ",")};
  const size_t line = text.find('\n', inside) + 1;
  const std::string indent = text.substr(line, text.find_first_not_of(" \t", line) - line);
  return {line, 0, indent + entry + ",\n"};
}

/// Insertions that may add a new key, best first. The right one depends on whether its table was
/// written inline, with a header or with dotted keys, so the caller parses each to find out.
Splices insertion_points(const Value& document, const KeyPath& path, const Value& value) {
  const std::string& text = document.at.source->text;
  const std::span<const std::string> keys = path;
  Splices candidates;
  Splices dotted;
  const Value* table = &document;
  for (size_t depth = 1; depth < path.size(); ++depth) {
    table = find(*table, path[depth - 1]);
    if (table == nullptr) break;
    const std::string entry = assignment(keys.subspan(depth), value);
    const size_t at = offset_of(table->at);
    if (text[at] == '{') {
      candidates.insert(candidates.begin(), first_in_braces(*table, entry));
    } else {
      candidates.insert(candidates.begin(),
                        {std::min(text.find('\n', at), text.size()), 0, "\n" + entry});
    }
    const size_t line = text.rfind('\n', offset_of(table->key_at)) + 1;
    dotted.push_back({line, 0, assignment(keys.subspan(depth - 1), value) + "\n"});
  }
  candidates.insert(candidates.end(), dotted.begin(), dotted.end());
  const std::string gap = text.empty() || text.ends_with('\n') ? "\n" : "\n\n";
  candidates.push_back(
      {text.size(), 0, gap + "[" + path[0] + "]\n" + assignment(keys.subspan(1), value) + "\n"});
  return candidates;
}

void put(Value& table, std::span<const std::string> path, Value value) {
  if (find(table, path[0]) == nullptr) insert(table, {.key = path[0]});
  Value& item = *find(table, path[0]);
  if (path.size() > 1) return put(item, path.subspan(1), std::move(value));
  value.key = path[0];
  item = std::move(value);
}

bool reads_as(const std::string& bytes, const Value& wanted) {
  try {
    return write_inline(document_of(bytes)) == write_inline(wanted);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Value document_of(std::string_view bytes, const std::string& file) {
  return loader::read_toml(std::make_shared<const loader::Source>(
      file, loader::decode(loader::without_attachments(bytes), file)));
}

std::string text_of(const Value& document, const std::string& original) {
  return write_toml(document) + original.substr(loader::without_attachments(original).size());
}

Value number_value(double number) {
  Value value = {.type = Value::Type::Number};
  const std::string text = exact_text(number + 0.0);
  read_double(text.data(), text.data() + text.size(), value.number);
  return value;
}

const Value* value_at(const Value& document, const KeyPath& path) {
  const Value* value = &document;
  for (const std::string& key : path) value = value != nullptr ? find(*value, key) : nullptr;
  return value;
}

std::string with_value(const std::string& bytes, const std::string& file, const KeyPath& path,
                       const Value& value) {
  const Value document = document_of(bytes, file);
  const std::string& text = document.at.source->text;
  std::vector<Splices> attempts;
  if (const Value* old = value_at(document, path)) {
    replace(*old, value, attempts.emplace_back());
  } else {
    for (const Splice& candidate : insertion_points(document, path, value))
      attempts.push_back({candidate});
  }

  Value wanted = document;
  put(wanted, path, value);
  for (const Splices& splices : attempts) {
    std::string edited = apply_splices(bytes, text, splices);
    if (reads_as(edited, wanted)) return edited;
  }
  throw InputError({file}, "cannot find where to write " + assignment(path, value));
}

}  // namespace droves
