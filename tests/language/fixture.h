// Runs a scenario on each back end, and reads the results by name.
//
// Expected values in this folder are worked out from the language reference. The back ends share a
// loader and their maths, so comparing them with each other cannot find what these tests can.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "host/scenario/scenario.h"
#include "model/engine.h"
#include "model/float_mode.h"

namespace droves::language {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::IsEmpty;
using testing::SizeIs;

using Values = std::vector<float>;

inline float total(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0F);
}
using Names = std::vector<std::string>;

struct BackEnd {
  const char* name;
  std::unique_ptr<Engine> (*make)(std::shared_ptr<const Model>, const EngineOptions&);
};
void PrintTo(const BackEnd& back_end, std::ostream* out);

/// All that can run on this machine.
std::vector<BackEnd> back_ends();

struct Warned {
  std::string text;
  uint32_t tick;
  uint64_t id;
};
void PrintTo(const Warned& warned, std::ostream* out);

/// One world. A value is a slot, a derived value, "id", "age", "generation" or "index".
class Trial {
 public:
  Trial(const BackEnd& back_end, const std::string& text, const Overrides& params, uint64_t seed);

  Trial& tick(int ticks = 1);
  /// Goes on in a new engine, from this one's state.
  Trial& save_and_resume(const std::function<void(WorldState&)>& edit = {});

  /// Of each agent, by id.
  Values all(const std::string& kind, const std::string& value);
  /// Of the agent with the lowest id.
  float first(const std::string& kind, const std::string& value) { return all(kind, value).at(0); }
  /// Runs some ticks, and gives `first` after each.
  Values history(const std::string& kind, const std::string& value, int ticks);
  /// The action that each agent last chose, or "".
  Names chosen(const std::string& kind);
  /// Runs some ticks, and gives the first agent's choice after each.
  Names choices(const std::string& kind, int ticks);
  Names dna(const std::string& kind);

  uint64_t count(const std::string& kind);
  uint64_t refused(const std::string& kind);
  double world_var(const std::string& name);
  std::optional<double> metric(const std::string& name);
  std::vector<Warned> warnings();
  Clock clock() { return engine_->clock(0); }

 private:
  KindId kind_id(const std::string& name) const;
  std::vector<uint32_t> column(KindId kind, const std::string& field);

  FloatMode float_mode_;
  BackEnd back_end_;
  std::shared_ptr<const Model> model_;
  std::unique_ptr<Engine> engine_;
};

class OnEveryBackEnd : public testing::TestWithParam<BackEnd> {
 protected:
  static Trial start(const std::string& text, const Overrides& params = {}, uint64_t seed = 1) {
    return {GetParam(), text, params, seed};
  }
};

#define DROVES_LANGUAGE_SUITE(Suite)                                  \
  using Suite = OnEveryBackEnd;                                       \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(back_ends()), \
                           testing::PrintToStringParamName())

double mean_of(const Values& values);
size_t distinct(const Values& values);

/// Matches a count within five deviations of what so many independent tries of this chance give.
testing::Matcher<double> AsByChance(double chance, double tries);

template <class Value, class Wanted>
double how_many(const std::vector<Value>& values, const Wanted& wanted) {
  return static_cast<double>(std::count(values.begin(), values.end(), wanted));
}

}  // namespace droves::language
