// Binary serialisation for snapshots, recordings, journals, checkpoints and state hashes. The bytes
// are the same on every machine: little-endian, with no padding.
//
// Numbers are stored at their own width, and bools and enums as one byte. A string, vector or map
// is a 64-bit count and then its items. An optional is a bool and then its value, if it has one.
// Any other type lists its members once, for both directions, in an overload like this:
//
//   void serialise(auto& archive, Clock& clock) { archive(clock.tick, clock.day); }
//
// The archive is an Encoder or a Decoder. An overload must change nothing when it is encoding.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "model/errors.h"
#include "model/portable.h"

namespace droves {

using ByteSink = std::function<void(std::string_view)>;

template <class T>
concept Scalar = std::unsigned_integral<T> || std::floating_point<T> || std::is_enum_v<T>;

/// A number whose bytes in memory are those that are stored, so that a list of them can be copied.
template <class T>
concept StoredAsIs =
    (std::endian::native == std::endian::little) &&
    (std::unsigned_integral<T> || std::floating_point<T>) && !std::same_as<T, bool>;

/// The unsigned integer that holds the bits of a float or a double.
template <std::floating_point Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

/// Passes its bytes to the sink in blocks, so that a large state is never held twice. End with
/// `flush`.
class Encoder {
 public:
  explicit Encoder(ByteSink sink) : sink_(std::move(sink)) {}

  void operator()(const auto&... values) { (write(values), ...); }
  /// Only the current version of a format is ever written.
  static constexpr bool reads_version(uint32_t /*version*/) { return false; }

  void flush() {
    sink_(block_);
    block_.clear();
  }

 private:
  static constexpr size_t kBlockBytes = 1U << 16U;

  template <class T>
  void write(const T& value) {
    if constexpr (std::floating_point<T>) {
      write(bit_cast<BitsOf<T>>(value));
    } else if constexpr (Scalar<T>) {
      std::array<char, sizeof value> bytes = {};
      for (size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = static_cast<char>(static_cast<uint64_t>(value) >> (8 * i));
      block_.append(bytes.data(), bytes.size());
      if (block_.size() >= kBlockBytes) flush();
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      write(uint64_t{std::string_view(value).size()});
      block_ += value;
    } else if constexpr (std::ranges::sized_range<T>) {
      write(uint64_t{value.size()});
      for (const auto& item : value) write(item);
    } else {
      serialise(*this, const_cast<T&>(value));
    }
  }

  template <StoredAsIs T>
  void write(const std::vector<T>& items) {
    write(uint64_t{items.size()});
    const std::string_view bytes(reinterpret_cast<const char*>(items.data()),
                                 items.size() * sizeof(T));
    if (block_.size() + bytes.size() < kBlockBytes) {
      block_ += bytes;
      return;
    }
    flush();
    sink_(bytes);
  }

  template <class T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }

  template <class First, class Second>
  void write(const std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  ByteSink sink_;
  std::string block_;
};

/// Reads what an Encoder wrote. It never reads past the end, and it checks each count against the
/// bytes that are left before it allocates. For that check, an item of a list must take at least
/// eight bytes, unless it is a scalar or an optional.
class Decoder {
 public:
  /// `bytes` must outlive it. `version` is that of their format, if it has more than one.
  explicit Decoder(std::string_view bytes, uint32_t version = 0)
      : buffered_(bytes), left_(bytes.size()), version_(version) {}
  virtual ~Decoder() = default;

  void operator()(auto&&... values) { (read(values), ...); }
  template <class T>
  T next() {
    T value = {};
    read(value);
    return value;
  }

  /// Raw bytes, which are valid until the next read.
  std::string_view take(uint64_t size) {
    if (size > left_ || size > buffered_.size()) refill(size);
    const std::string_view taken(buffered_.data(), size);
    buffered_.remove_prefix(size);
    left_ -= size;
    return taken;
  }

  uint64_t left() const { return left_; }
  bool reads_version(uint32_t version) const { return version_ == version; }
  /// Throws a MachineError. Formats that users pass around throw an InputError with the cause.
  [[noreturn]] virtual void fail(const std::string& /*cause*/) const {
    throw MachineError("a record of the lab's is cut short");
  }

 protected:
  /// Buffers at least this many bytes, or fails.
  virtual void refill(uint64_t /*size*/) { fail("it ends early"); }

  std::string_view buffered_;
  uint64_t left_;
  uint32_t version_;

 private:
  uint64_t read_count(size_t least_item_bytes) {
    const auto count = next<uint64_t>();
    if (count > left_ / least_item_bytes) fail("a list is longer than the contents");
    return count;
  }

  void read(std::string& text) { text = take(read_count(1)); }

  template <class T>
  void read(T& value) {
    if constexpr (std::floating_point<T>) {
      value = bit_cast<T>(next<BitsOf<T>>());
    } else if constexpr (Scalar<T>) {
      const std::string_view bytes = take(sizeof value);
      uint64_t bits = 0;
      for (size_t i = 0; i < sizeof value; ++i)
        bits |= uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
      value = static_cast<T>(bits);
    } else {
      serialise(*this, value);
    }
  }

  template <class T>
  void read(std::optional<T>& value) {
    value.reset();
    if (next<bool>()) value = next<T>();
  }

  template <class First, class Second>
  void read(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <class T>
  void read(std::vector<T>& items) {
    constexpr bool kIsOptional = requires(T item) { item.has_value(); };
    const uint64_t count = read_count(Scalar<T> ? sizeof(T) : kIsOptional ? 1 : sizeof(uint64_t));
    items.clear();
    if (Scalar<T>) items.reserve(count);
    while (items.size() < count) items.push_back(next<T>());
  }

  template <StoredAsIs T>
  void read(std::vector<T>& items) {
    // The list grows as its bytes arrive, so a false count touches no memory.
    constexpr size_t kBlockItems = (1U << 16U) / sizeof(T);
    const uint64_t count = read_count(sizeof(T));
    items.clear();
    items.reserve(count);
    for (size_t first = 0; first < count; first = items.size()) {
      const std::string_view bytes = take(std::min<size_t>(count - first, kBlockItems) * sizeof(T));
      items.resize(first + bytes.size() / sizeof(T));
      std::memcpy(&items[first], bytes.data(), bytes.size());
    }
  }

  template <class Key, class Value>
  void read(std::map<Key, Value>& items) {
    items.clear();
    for (uint64_t count = read_count(sizeof(uint64_t)); count > 0; --count) {
      const auto [item, is_new] = items.try_emplace(next<Key>());
      if constexpr (std::same_as<Key, std::string>) {
        if (!is_new) fail("it has '" + item->first + "' twice");
      }
      read(item->second);
    }
  }
};

/// The values, end to end.
std::string to_bytes(const auto&... values) {
  std::string bytes;
  Encoder out([&](std::string_view block) { bytes += block; });
  out(values...);
  out.flush();
  return bytes;
}

/// The value that `bytes` starts with.
template <class T>
T from_bytes(std::string_view bytes) {
  return Decoder(bytes).next<T>();
}

/// How a snapshot, a recording or a journal begins: a signature, and then a 32-bit version.
struct FileHeader {
  std::string_view signature;
  uint32_t version = 1;  ///< The one that is written. Every version from 1 up to it is read.

  constexpr size_t size() const { return signature.size() + sizeof version; }
  std::string bytes() const { return std::string(signature) + to_bytes(version); }
  /// Whether `file` begins with the signature, or was cut short within it.
  bool matches(std::string_view file) const {
    return signature.starts_with(file.substr(0, signature.size()));
  }
  /// `file` must hold a whole header.
  uint32_t version_of(std::string_view file) const {
    return from_bytes<uint32_t>(file.substr(signature.size()));
  }
  /// Whether `file` holds a whole header, with a version that this program cannot read.
  bool has_unknown_version(std::string_view file) const {
    return file.size() >= size() && (version_of(file) == 0 || version_of(file) > version);
  }
};

}  // namespace droves
