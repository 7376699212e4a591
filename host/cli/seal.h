// A checksum in a last comment, by which a command knows that nobody has edited a file of its own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace droves::cli {

struct Seal {
  enum class Syntax : uint8_t { Toml, Xml };

  std::string_view command;
  Syntax syntax = Syntax::Toml;

  /// The text with that comment after it.
  std::string on(const std::string& text) const;
  /// Whether `on` gave this text, whatever has since become of its line ends.
  bool is_intact(std::string text) const;
};

}  // namespace droves::cli
