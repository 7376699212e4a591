// Runs one of the twins on the seeds from 1 upward, and prints each run's times and check value.
#include <chrono>
#include <cstdio>
#include <map>

#include "bench/models/models.h"

namespace plain {
namespace {

using Maker = std::unique_ptr<Model> (*)(const Params&, Random);

const std::map<std::string, Maker> kModels = {
    {"circles", make_circles},         {"diffusion", make_diffusion}, {"flocking", make_flocking},
    {"forest_fire", make_forest_fire}, {"life", make_life},           {"schelling", make_schelling},
    {"wolfsheep", make_wolfsheep}};

struct Run {
  std::chrono::duration<double> setting_up, stepping;
  double check;
};

Run run_once(Maker make, const Params& params, int ticks, int seed) {
  using Clock = std::chrono::steady_clock;
  const auto began = Clock::now();
  const std::unique_ptr<Model> model = make(params, Random(seed));
  const auto ready = Clock::now();
  for (int tick = 0; tick < ticks; ++tick) model->step();
  const auto ended = Clock::now();
  return {ready - began, ended - ready, model->check()};
}

void run_all(std::span<char*> args) {
  if (args.size() < 2 || !kModels.contains(args[1])) throw std::invalid_argument("name a model");
  const Maker make = kModels.at(args[1]);
  const Params params(args.subspan(2));
  const int ticks = params.get("ticks", 1, 1'000'000), seeds = params.get("seeds", 1, 1'000'000);
  run_once(make, params, ticks, 0);  // This warms up the caches and the allocator.
  for (int seed = 1; seed <= seeds; ++seed) {
    const Run run = run_once(make, params, ticks, seed);
    std::printf(R"(%c{"setup_seconds":%.9f,"seconds":%.9f,"check":%.9g})", seed == 1 ? '[' : ',',
                run.setting_up.count(), run.stepping.count(), run.check);
  }
  std::puts("]");
}

void print_usage() {
  std::fputs("usage: plain_models MODEL ticks=N seeds=N PARAM=VALUE...\nmodels:", stderr);
  for (const auto& [name, make] : kModels) std::fprintf(stderr, " %s", name.c_str());
  std::fputc('\n', stderr);
}

}  // namespace
}  // namespace plain

int main(int argc, char** argv) {
  try {
    plain::run_all({argv, static_cast<size_t>(argc)});
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "plain_models: %s\n", error.what());
    plain::print_usage();
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "plain_models: %s\n", error.what());
    return 3;
  }
}
