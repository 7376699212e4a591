// Edits TOML: looks values up by their path of keys, and changes one value in a file while every
// other byte stays as its author saved it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/scenario/text/document.h"

namespace droves {

using KeyPath = std::vector<std::string>;

/// Parses one file's bytes, less any attachments. It follows no `extends`. Messages name `file`.
loader::Value document_of(std::string_view bytes, const std::string& file = {});

/// A scenario's text, for a document that was made from `original`: with the same files attached.
std::string text_of(const loader::Value& document, const std::string& original);

/// With the fewest digits that read back to the same number in a run.
loader::Value number_value(double number);

/// Null if there is none.
const loader::Value* value_at(const loader::Value& document, const KeyPath& path);

/// The file's bytes with `value` at `path`, in the same encoding and with the same line ends. Keys
/// and value must be ASCII. Throws an InputError that names `file` if it cannot be done.
std::string with_value(const std::string& bytes, const std::string& file, const KeyPath& path,
                       const loader::Value& value);

}  // namespace droves
