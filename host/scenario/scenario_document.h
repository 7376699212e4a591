// A scenario as its TOML, for what the model no longer holds: curves, and conditions as written.
#pragma once

#include <charconv>
#include <memory>
#include <string>
#include <vector>

#include "host/format/text.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/toml_reader.h"
#include "host/scenario/text/toml_writer.h"

namespace droves {

using KeyPath = std::vector<std::string>;

/// `text` is UTF-8 with plain line ends. Messages name `file`.
inline loader::Value document_of(const std::string& text, const std::string& file = {}) {
  return loader::read_toml(std::make_shared<const loader::Source>(
      loader::Source{file, std::string(loader::without_attachments(text))}));
}

/// A scenario's text, for a document that was made from `original`: with the same files attached.
inline std::string text_of(const loader::Value& document, const std::string& original) {
  return write_toml(document) + original.substr(loader::without_attachments(original).size());
}

/// With the fewest digits that read back to the same number in a run.
inline loader::Value number_value(double number) {
  loader::Value value = {.type = loader::Value::Type::Number};
  const std::string text = exact_text(number + 0.0);
  std::from_chars(text.data(), text.data() + text.size(), value.number);
  return value;
}

/// Null if there is none.
inline const loader::Value* value_at(const loader::Value& document, const KeyPath& path) {
  const loader::Value* value = &document;
  for (const std::string& key : path) value = value != nullptr ? find(*value, key) : nullptr;
  return value;
}

}  // namespace droves
