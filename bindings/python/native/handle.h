// Wraps one simulation of the C library, with errors as exceptions and results as copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "include/droves.h"

namespace droves::python {

/// Numbers on their way to NumPy. The array that is made from a column keeps it alive.
struct Column {
  std::string dtype;
  std::vector<std::byte> bytes;
};

template <class Number>
Column column_of(const char* dtype, std::span<const Number> numbers) {
  const std::span<const std::byte> bytes = std::as_bytes(numbers);
  return {dtype, {bytes.begin(), bytes.end()}};
}

class Failure : public std::runtime_error {
 public:
  Failure(droves_status status, const char* message) : runtime_error(message), status_(status) {}
  droves_status status() const { return status_; }

 private:
  droves_status status_;
};

/// Whoever calls any other member must hold `mutex`.
class Handle {
 public:
  Handle();

  std::mutex& mutex() { return mutex_; }

  /// Calls a function of the library on this simulation.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    const droves_status status = function(sim_.get(), arguments...);
    if (status != DROVES_OK) throw Failure(status, droves_error(sim_.get()));
  }

  /// The same, for a function whose last argument is its result.
  template <class Result, class Function, class... Arguments>
  Result get(Function function, Arguments... arguments) const {
    Result result = {};
    call(function, arguments..., &result);
    return result;
  }

  /// And for one whose last two are an array and its length.
  template <class Item, class Function, class... Arguments>
  std::span<const Item> list(Function function, Arguments... arguments) const {
    const Item* items = nullptr;
    size_t count = 0;
    call(function, arguments..., &items, &count);
    return {items, count};
  }

  droves_world world() const;
  /// By id.
  std::vector<Column> read(const char* kind, const std::vector<std::string>& names) const;

  /// The tick, the day, the counts and the metrics.
  std::vector<double> row() const;
  void keep_row();
  void forget_rows() { rows_.clear(); }
  /// End to end.
  const std::vector<double>& kept_rows() const { return rows_; }

  /// Steps until the clock reads `end`, in days or in ticks, and is then true. It returns sooner so
  /// that Python can see to Ctrl-C. It keeps a row for each day, or else every so many ticks.
  bool advance(uint64_t end, bool in_days, uint32_t every);

 private:
  std::unique_ptr<droves_sim, void (*)(droves_sim*)> sim_;
  std::mutex mutex_;
  std::vector<double> rows_;
};

}  // namespace droves::python
