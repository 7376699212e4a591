// Numbers on their way to NumPy. The array that is made from a column keeps it alive.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace droves::python {

struct Column {
  std::string dtype;
  std::vector<std::byte> bytes;
};

template <class Number>
Column column_of(const char* dtype, std::span<const Number> numbers) {
  const std::span<const std::byte> bytes = std::as_bytes(numbers);
  return {dtype, {bytes.begin(), bytes.end()}};
}

}  // namespace droves::python
