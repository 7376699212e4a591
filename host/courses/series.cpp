#include "host/courses/series.h"

#include <algorithm>

#include "model/maths.h"

namespace droves::courses {

std::vector<Request> series_of(const Request& first, float last, uint64_t count,
                               std::optional<float> tolerance) {
  const float step = count == 1 ? 0 : (last - first.target) / static_cast<float>(count - 1);
  float usual = Request().tolerance;
  if (step != 0)
    usual = std::min(usual, std::max(maths::floor(490 * maths::abs(step)), 1.0F) / 1000);
  std::vector<Request> requests(count, first);
  for (uint64_t nth = 0; nth < count; ++nth) {
    requests[nth].target =
        maths::round(1000 * (first.target + step * static_cast<float>(nth))) / 1000;
    requests[nth].tolerance = tolerance.value_or(usual);
    requests[nth].seed += nth;
  }
  return requests;
}

}  // namespace droves::courses
