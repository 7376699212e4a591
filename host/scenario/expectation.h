// The assertions that a scenario's `[expect]` table makes about its runs. They cannot affect a run.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/model.h"

namespace droves {

struct Expectation {
  enum class Test : uint8_t { Always, Ever, Finally };

  std::string name;
  Location location;
  Test test = Test::Always;
  std::string text;  ///< The condition as written.
  /// Reads a row as though its values were params. They come in this order: the real params, each
  /// kind's count, then each metric of `Expectations::model`.
  ExprId condition = kNoExpr;
  ExprId from = kNoExpr;  ///< Days, both included. They read params alone.
  ExprId until = kNoExpr;
  float share = 1;  ///< Of the seeds, that must pass.
  /// Ticks between its checks of the run. If it is empty, it checks the rows of metrics.
  std::optional<uint32_t> every;
};

struct Expectations {
  std::vector<Expectation> list;  ///< In name order.
  /// The scenario's model, which gives the same runs, with one more metric for each aggregate,
  /// world value or clock that a condition reads. Its pool holds the expressions above.
  std::shared_ptr<const Model> model;
};

}  // namespace droves
