#include "host/scenario/text/toml_edit.h"

#include <algorithm>
#include <span>
#include <utility>

#include "host/scenario/text/ascii_toml.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/text/toml_writer.h"

namespace droves {
namespace {

using loader::Value;

/// Replaces part of the decoded text.
struct Splice {
  size_t at = 0;
  size_t length = 0;
  std::string text;
};
using Splices = std::vector<Splice>;  ///< In order of place.

/// A file's bytes beside its decoded text.
class SavedText {
 public:
  SavedText(std::string_view bytes, std::string_view text) : bytes_(bytes), text_(text) {
    const auto is_high = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
    if (bytes.find('\0') != std::string_view::npos) {
      width_ = 2;
      big_endian_ = bytes.starts_with("\xfe\xff") || bytes[0] == 0;
    }
    for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
      if (bytes.starts_with(mark)) mark_ = mark.size();
    }
    is_utf8_ =
        std::ranges::count_if(bytes.substr(mark_), is_high) == std::ranges::count_if(text, is_high);
    const size_t first = text.find('\n');
    line_end_ = first == std::string_view::npos ? encoded("\n") : between(first, first + 1);
  }

  std::string spliced(const Splices& splices) const {
    std::string out(bytes_.substr(0, mark_));
    size_t done = 0;
    for (const Splice& splice : splices) {
      out += between(done, splice.at);
      for (const char letter : splice.text)
        out += letter == '\n' ? line_end_ : encoded({&letter, 1});
      done = splice.at + splice.length;
    }
    return out + between(done, text_.size());
  }

 private:
  std::string encoded(std::string_view ascii) const {
    std::string out;
    for (const char letter : ascii) {
      if (width_ == 2 && big_endian_) out += '\0';
      out += letter;
      if (width_ == 2 && !big_endian_) out += '\0';
    }
    return out;
  }

  size_t byte_for(size_t offset) const {
    const std::string crlf = encoded("\r\n");
    size_t at = mark_;
    for (std::string_view rest = text_.substr(0, offset); !rest.empty();) {
      const size_t length = loader::first_character(rest).size();
      if (rest[0] == '\n') {
        at += bytes_.substr(at).starts_with(crlf) ? crlf.size() : width_;
      } else if (width_ == 2) {
        at += length == 4 ? 4 : 2;
      } else {
        at += is_utf8_ ? length : 1;
      }
      rest.remove_prefix(length);
    }
    return at;
  }

  std::string between(size_t from, size_t to) const {
    const size_t first = byte_for(from);
    return std::string(bytes_.substr(first, byte_for(to) - first));
  }

  std::string_view bytes_;
  std::string_view text_;
  size_t mark_ = 0;   ///< The length of the byte order mark.
  size_t width_ = 1;  ///< Of an ASCII letter.
  bool big_endian_ = false;
  bool is_utf8_ = true;
  std::string line_end_;
};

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

/// Places where a new key may go, best first. Which is right depends on whether its table was
/// written inline, with a header or with dotted keys, and the parser is the judge of that.
Splices places_for(const Value& document, const KeyPath& path, const Value& value) {
  const std::string& text = document.at.source->text;
  const std::span<const std::string> keys = path;
  Splices places;
  Splices dotted;
  const Value* table = &document;
  for (size_t depth = 1; depth < path.size(); ++depth) {
    table = find(*table, path[depth - 1]);
    if (table == nullptr) break;
    const std::string entry = assignment(keys.subspan(depth), value);
    const size_t at = offset_of(table->at);
    if (text[at] == '{') {
      places.insert(places.begin(), first_in_braces(*table, entry));
    } else {
      places.insert(places.begin(), {std::min(text.find('\n', at), text.size()), 0, "\n" + entry});
    }
    const size_t line = text.rfind('\n', offset_of(table->key_at)) + 1;
    dotted.push_back({line, 0, assignment(keys.subspan(depth - 1), value) + "\n"});
  }
  places.insert(places.end(), dotted.begin(), dotted.end());
  const std::string gap = text.empty() || text.ends_with('\n') ? "\n" : "\n\n";
  places.push_back(
      {text.size(), 0, gap + "[" + path[0] + "]\n" + assignment(keys.subspan(1), value) + "\n"});
  return places;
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
    return write_inline(document_of(loader::decode(bytes, {}))) == write_inline(wanted);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string with_value(const std::string& bytes, const std::string& file, const KeyPath& path,
                       const Value& value) {
  const std::string text = loader::decode(bytes, file);
  const Value document = document_of(text, file);
  std::vector<Splices> attempts;
  if (const Value* old = value_at(document, path)) {
    replace(*old, value, attempts.emplace_back());
  } else {
    for (const Splice& place : places_for(document, path, value)) attempts.push_back({place});
  }

  Value wanted = document;
  put(wanted, path, value);
  const SavedText saved(bytes, text);
  for (const Splices& splices : attempts) {
    std::string edited = saved.spliced(splices);
    if (reads_as(edited, wanted)) return edited;
  }
  throw InputError({file}, "cannot find where to write " + assignment(path, value));
}

}  // namespace droves
