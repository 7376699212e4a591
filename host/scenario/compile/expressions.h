// From an expression's syntax to the model's nodes.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "host/scenario/compile/context.h"
#include "model/draws.h"

namespace droves::loader {

/// Hands out the streams of the draws that are written under one key, in the order written.
class Streams {
 public:
  Streams() = default;
  Streams(std::string_view owner, std::string key) : owner_(owner), key_(std::move(key)) {}
  uint64_t next() { return draws::stream_named(owner_, key_, taken_++); }

 private:
  std::string_view owner_;
  std::string key_;
  uint32_t taken_ = 0;
};

/// One string of the scenario, as it is being lowered.
struct Reading {
  Context& context;
  const Value& text;
  Scope scope;
  Streams& streams;
};

/// Reports a fault at this byte of the string, and returns `kNoExpr`.
ExprId fail(const Reading& reading, size_t offset, std::string message);

/// Reports a value that is neither a number nor a well-formed expression.
std::optional<Syntax> syntax_of(const Value& value, Report& report);

ExprId lower(const Reading& reading, const Syntax& syntax);
/// The whole of `reading.text`, which may also be a number or a boolean.
ExprId lower(const Reading& reading);
/// Allows an argument's `NAME =`, which `lower` refuses.
ExprId lower_labelled(const Reading& reading, const Syntax& syntax);

}  // namespace droves::loader
