// What the instructions that read a map do for one row, on the CPU and on a GPU.
#pragma once

#include "model/pathfinding/queries.h"

namespace droves::kernels {

DROVES_INLINE uint32_t query_map(const uint32_t* column, uint32_t ref, uint32_t b, uint32_t c,
                                 uint32_t d, uint32_t part) {
  return answer_query(column + (ref - 1), static_cast<pathfinding::Query>(part), b, c, d);
}

DROVES_INLINE uint32_t travel_cost_on(uint32_t* column, uint32_t ref, uint32_t from, uint32_t to,
                                      uint32_t lengths) {
  return to_bits(pathfinding::travel_cost_between(column + (ref - 1), column, from, to, lengths));
}

}  // namespace droves::kernels
