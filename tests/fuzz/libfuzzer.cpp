// What libFuzzer calls. FUZZ_TARGET names the target, and FUZZ_SEEDS a folder to put its seeds in.
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/mutator.h"
#include "tests/fuzz/targets.h"

namespace {

const droves::fuzz::Target* target = nullptr;
std::vector<std::string> seeds;

std::string_view bytes_at(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("FUZZ_TARGET");
  target = &droves::fuzz::target_named(name != nullptr ? name : "");
  const char* folder = std::getenv("FUZZ_SEEDS");
  if (folder == nullptr) return 0;
  seeds = target->seeds();
  for (size_t i = 0; i < seeds.size(); ++i)
    std::ofstream(folder + ("/seed" + std::to_string(i)), std::ios::binary) << seeds[i];
  return 0;
}

/// -1 keeps an input out of the corpus, which the many ways to be refused would otherwise fill.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input = bytes_at(data, size);
  const bool is_refused = target->read(input) == droves::fuzz::Outcome::Refused;
  return is_refused && std::hash<std::string_view>()(input) % 16 != 0 ? -1 : 0;
}

/// libFuzzer's own changes learn from comparisons, but seldom get past the TOML parser.
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned int seed) {
  droves::fuzz::Mutator mutator(seed);
  if (seeds.empty() || mutator.below(3) == 0) return LLVMFuzzerMutate(data, size, most);
  const std::string& donor = seeds[mutator.below(seeds.size())];
  return mutator.mutated(std::string(bytes_at(data, size)), donor)
      .copy(reinterpret_cast<char*>(data), most);
}
}
#pragma GCC visibility pop
