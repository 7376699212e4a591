// Aggregates: a program over the members adds to columns of the world, which others then read.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// The float64 value of an aggregate.
struct AggregateValue {
  Long value;   ///< 0 for nobody.
  Value empty;  ///< It is a mean, sd, lowest or highest of nobody.
};

/// Appends the steps that take every aggregate in the expression.
void lower_aggregates(const Model& model, LoweredModel& lowered, ExprId expr, Stage& stage);

/// Reads one that was taken. In the world's scope, it also warns of members' bad values.
AggregateValue read_aggregate(const Scope& scope, uint32_t index);

}  // namespace droves::kernels
