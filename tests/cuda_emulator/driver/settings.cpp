#include "tests/cuda_emulator/driver/settings.h"

#include <cstdlib>
#include <regex>
#include <sstream>

#include "tests/cuda_emulator/error.h"

namespace droves::emulator::settings {
namespace {

double number(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return otherwise;
  char* end = nullptr;
  const double value = std::strtod(text, &end);
  if (*end == '\0' && value >= 0 && value < 1e18) return value;
  refuse(CUDA_ERROR_INVALID_VALUE,
         fmt::format("{} must be a number from 0 up, not {}", name, text));
}

}  // namespace

int cards() { return static_cast<int>(number("DROVES_EMULATOR_CARDS", 1)); }

std::uint64_t memory() { return static_cast<std::uint64_t>(number("DROVES_EMULATOR_MEMORY", 8e9)); }

std::uint64_t hidden_memory() {
  return static_cast<std::uint64_t>(number("DROVES_EMULATOR_HIDDEN_MEMORY", 0));
}

int driver_version() { return static_cast<int>(number("DROVES_EMULATOR_DRIVER", CUDA_VERSION)); }

bool refuses(std::string_view feature) {
  const char* list = std::getenv("DROVES_EMULATOR_REFUSE");
  return list != nullptr &&
         fmt::format(",{},", list).find(fmt::format(",{},", feature)) != std::string::npos;
}

std::string with_planted_fault(std::string ptx) {
  const char* pattern = std::getenv("DROVES_EMULATOR_REPLACE");
  const char* replacement = std::getenv("DROVES_EMULATOR_WITH");
  if (pattern == nullptr || replacement == nullptr) return ptx;
  const std::regex fault(pattern);
  std::string changed;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);)
    changed += std::regex_replace(line, fault, replacement) + "\n";
  return changed;
}

}  // namespace droves::emulator::settings
