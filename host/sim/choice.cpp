#include "host/sim/choice.h"

#include <fmt/core.h>

#include <utility>

#include "host/sim/hash.h"
#include "host/sim/text.h"
#include "model/float_mode.h"

namespace droves {
namespace {

constexpr int kTrialTicks = 8;

uint64_t hash_after_trial(const Model& model, Engine& engine) {
  for (int i = 0; i < kTrialTicks; ++i) engine.tick();
  return hash_state(model, engine.state(0));
}

// Either engine is left wherever the trial took it.
Choice hold_trial(const Origin& origin, const EngineOptions& options, const GpuOffer& gpu,
                  const std::string& card, std::unique_ptr<Engine> cpu) {
  try {
    std::unique_ptr<Engine> engine = gpu.make(origin.scenario.model, options);
    origin.begin(*engine);
    if (hash_after_trial(origin.model(), *engine) == hash_after_trial(origin.model(), *cpu)) {
      return {Backend::Cuda, card + " matched the CPU in a short trial", std::move(engine)};
    }
  } catch (const MachineError& error) {
    return {Backend::Cpu, fmt::format("a trial of {} failed: {}", card, error.what()),
            std::move(cpu)};
  }
  return {Backend::Cpu,
          card + " did not match the CPU in a short trial; `droves compare` shows where",
          std::move(cpu)};
}

}  // namespace

Choice choose_backend(const Origin& origin, const EngineOptions& options, const GpuOffer& gpu) {
  const FloatMode mode;
  std::unique_ptr<Engine> cpu = make_engine(Backend::Cpu, origin.scenario.model, options);
  origin.begin(*cpu);
  // Size comes first, because waking a GPU's driver takes longer than many a small run.
  const uint64_t agents = count_agents(origin.model(), *cpu);
  if (agents < gpu.fewest_agents) {
    return {Backend::Cpu, "a GPU would not gain on " + counted(agents, "agent"), std::move(cpu)};
  }
  const kernels::GpuProbe probe = gpu.probe();
  if (!probe.usable) return {Backend::Cpu, probe.description, std::move(cpu)};

  Choice choice = hold_trial(origin, options, gpu, probe.description, std::move(cpu));
  origin.begin(*choice.engine);
  return choice;
}

}  // namespace droves
