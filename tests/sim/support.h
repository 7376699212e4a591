// What the tests of the simulation library share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <random>
#include <string>
#include <utility>

#include "host/sim/simulation.h"

namespace droves::test {

inline constexpr std::array kHostBackends = {Backend::Ref, Backend::Cpu, Backend::CudaOnHost};

inline InitialState initial_state_of(std::string_view text, const Overrides& overrides = {}) {
  return {parse_scenario(text, "test.toml", overrides), {1, overrides}};
}

inline void step(Simulation& simulation, int ticks) {
  for (int i = 0; i < ticks; ++i) simulation.step();
}

inline size_t field_named(const Model& model, KindId kind, const std::string& name) {
  const std::vector<Field> fields = fields_of(model, model.kinds[kind]);
  return static_cast<size_t>(std::ranges::find(fields, name, &Field::name) - fields.begin());
}

/// What the call throws, which must be an `Error`.
template <class Error>
std::string message_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

inline std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directory(path_); }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << text;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("droves-test-" + std::to_string(std::random_device()()));
};

/// A real engine, with places at which a test can make it go wrong.
class FaultyEngine : public Engine {
 public:
  explicit FaultyEngine(std::unique_ptr<Engine> sound) : sound_(std::move(sound)) {}

  std::function<void(Engine& sound, uint32_t tick, Phase)> after_phase;
  std::function<void(WorldState&)> on_state;
  std::function<void(std::vector<std::optional<double>>&)> on_metrics;
  std::function<void(std::vector<Warning>&)> on_warnings;

  void run(Phase phase) override {
    if (phase == kPhases.front()) tick_ = sound_->clock(0).tick;
    sound_->run(phase);
    if (after_phase) after_phase(*sound_, tick_, phase);
  }
  WorldState state(uint32_t world) override { return spoilt(sound_->state(world), on_state); }
  std::vector<std::optional<double>> metrics(uint32_t world) override {
    return spoilt(sound_->metrics(world), on_metrics);
  }
  std::vector<Warning> warnings(uint32_t world) override {
    return spoilt(sound_->warnings(world), on_warnings);
  }

  void start(std::span<const Setup> worlds) override { sound_->start(worlds); }
  void load(std::span<const WorldState> worlds) override { sound_->load(worlds); }
  Clock clock(uint32_t world) override { return sound_->clock(world); }
  uint64_t count(uint32_t world, KindId kind) override { return sound_->count(world, kind); }
  Frame frame(uint32_t world, KindId kind, std::span<const ExprId> exprs) override {
    return sound_->frame(world, kind, exprs);
  }
  void read(KindId kind, std::span<const Reading> readings, std::span<void* const> to) override {
    sound_->read(kind, readings, to);
  }
  std::optional<std::vector<const void*>> locate(KindId kind,
                                                 std::span<const Reading> readings) override {
    return sound_->locate(kind, readings);
  }
  void put(KindId kind, uint64_t id, std::span<const Change> changes) override {
    sound_->put(kind, id, changes);
  }
  void kill(KindId kind, std::span<const uint64_t> ids) override { sound_->kill(kind, ids); }
  void put_var(uint32_t var, double value) override { sound_->put_var(var, value); }
  void put_setup(const Setup& setup) override { sound_->put_setup(setup); }
  void set_memory_budget(uint64_t bytes) override { sound_->set_memory_budget(bytes); }
  void watch(const EventMask& wanted) override { sound_->watch(wanted); }
  std::vector<AgentEvent> take_events() override { return sound_->take_events(); }
  std::vector<BirthRecord> take_births() override { return sound_->take_births(); }
  const Table& table(uint32_t world, uint32_t index) override {
    return sound_->table(world, index);
  }
  Statistics statistics() override { return sound_->statistics(); }
  std::vector<uint64_t> activity_counts(uint32_t world) override {
    return sound_->activity_counts(world);
  }
  std::vector<double> vars(uint32_t world) override { return sound_->vars(world); }
  Population agent(uint32_t world, KindId kind, uint64_t id) override {
    return sound_->agent(world, kind, id);
  }

 private:
  template <class Value>
  static Value spoilt(Value value, const std::function<void(Value&)>& spoil) {
    if (spoil) spoil(value);
    return value;
  }

  std::unique_ptr<Engine> sound_;
  uint32_t tick_ = 0;
};

}  // namespace droves::test
