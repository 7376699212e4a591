// How one figure went over a run, in a fixed amount of memory however long the run is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace droves {

class Trend {
 public:
  /// An empty value is a gap.
  void add(std::optional<double> value);

  /// For a checkpoint. `restore` takes its part off the front of the bytes.
  void save(std::string& bytes) const;
  void restore(std::string_view& bytes);

  /// One block for each stretch of the run, as high as the stretch's mean.
  std::string sparkline() const;
  /// "LOWEST to HIGHEST", or nothing if there were only gaps.
  std::string range_text() const;

 private:
  struct Stretch {
    double sum = 0;
    uint64_t values = 0;

    double mean() const { return sum / static_cast<double>(values); }
  };

  void merge_pairs();

  std::vector<Stretch> stretches_;
  uint64_t added_ = 0;
  uint64_t per_stretch_ = 1;
  std::optional<double> lowest_;
  std::optional<double> highest_;
};

}  // namespace droves
