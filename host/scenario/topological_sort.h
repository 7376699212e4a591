// A topological sort, which puts params, curves and the like after those that they depend on.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "host/scenario/diagnostics.h"
#include "model/expr.h"

namespace droves::loader {

struct DependencyNode {
  std::string_view name;
  Location location;
  std::vector<uint32_t> needs;  ///< Indices into the same list.
};

/// Ties go by name. Each cycle is reported as one among `what`; those that are on it, or that need
/// one that is, are left out.
std::vector<uint32_t> dependency_order(const std::vector<DependencyNode>& list,
                                       std::string_view what, Diagnostics& diagnostics);

/// The `index` of every node of this form in the expressions, ascending. Skips any `kNoExpr`.
std::vector<uint32_t> indices_read(const ExprPool& pool, std::vector<ExprId> exprs, Form form);

}  // namespace droves::loader
