// configs/bench.toml, hard-coded for speed: the bar that the engine is measured against.
// It follows the same rules with draws of its own, so the two agree in statistics, not in bits.
#include <charconv>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>

#include "bench/by_hand/world.h"

namespace by_hand {
namespace {

constexpr const char* kUsage = "usage: by_hand N TICKS THREADS [SEED]";

struct Options {
  int n;
  int ticks;
  int threads;
  uint64_t seed;
};

template <class Whole>
Whole parse(const char* name, std::string_view text, Whole low, Whole high) {
  Whole value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || value < low || value > high) {
    throw std::invalid_argument(std::string(name) + " must be a whole number from " +
                                std::to_string(low) + " to " + std::to_string(high));
  }
  return value;
}

Options parse_options(std::span<char*> args) {
  if (args.size() != 4 && args.size() != 5) throw std::invalid_argument("expected 3 or 4 numbers");
  return {parse("N", args[1], 40, 10'000'000), parse("TICKS", args[2], 1, 1'000'000'000),
          parse("THREADS", args[3], 1, 1024),
          args.size() == 5 ? parse<uint64_t>("SEED", args[4], 0, UINT64_MAX) : 1};
}

void tick(World& world) {
  ++world.tick;
  sense(world);
  decide_and_move(world);
  act(world);
  apply_rules(world);
  commit(world);
}

double mean(const Herd& herd, int value) {
  const double total = std::accumulate(herd[value].from(0), herd[value].from(herd.count()), 0.0);
  return total / std::max(1, herd.count());
}

void report(const World& world, int64_t agent_ticks, double seconds) {
  std::printf(R"({"agent_ticks":%)" PRId64 R"(,"seconds":%.6f,)", agent_ticks, seconds);
  std::printf(R"("counts":{"blob":%d,"food":%d},)", world.blobs.count(), world.food.count());
  std::printf(R"("metrics":{"mean_pace":%.7g,"mean_size":%.7g,"mean_energy":%.7g}})",
              mean(world.blobs, kPace), mean(world.blobs, kSize), mean(world.blobs, kEnergy));
  std::putchar('\n');
}

void run(const Options& options) {
  World world(options.n, options.seed, options.threads);
  populate(world);
  int64_t agent_ticks = 0;
  const auto began = std::chrono::steady_clock::now();
  while (world.tick < options.ticks) {
    agent_ticks += world.blobs.count();
    tick(world);
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
  report(world, agent_ticks, taken.count());
}

}  // namespace
}  // namespace by_hand

int main(int argc, char** argv) {
  try {
    by_hand::run(by_hand::parse_options({argv, static_cast<size_t>(argc)}));
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "by_hand: %s\n%s\n", error.what(), by_hand::kUsage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "by_hand: %s\n", error.what());
    return 3;
  }
}
