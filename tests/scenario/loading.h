// Shorthands for the loader's tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "host/scenario/scenario.h"

namespace droves::test {

inline Scenario load(const std::string& text, const Overrides& overrides = {}) {
  return parse_scenario(text, "t.toml", overrides);
}

/// The message of the InputError that `action` throws; empty if it throws none.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

inline std::string errors_in(const std::string& text, const Overrides& overrides = {}) {
  return refusal([&] { load(text, overrides); });
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace droves::test
