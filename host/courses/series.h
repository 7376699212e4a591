// A series of courses whose difficulty rises or falls in even steps.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "host/courses/search.h"

namespace droves::courses {

/// Requests like `first`, with seeds that count up from its own and targets that end at `last`.
/// The default tolerance is under half a step, so that courses which meet their targets are in
/// order.
std::vector<Request> series_of(const Request& first, float last, uint64_t count,
                               std::optional<float> tolerance);

}  // namespace droves::courses
