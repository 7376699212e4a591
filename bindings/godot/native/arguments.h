// The arguments of one call from a script. Each getter throws if its argument is missing, or is of
// another type.
#pragma once

#include <deque>
#include <stdexcept>
#include <string>
#include <vector>

#include "bindings/godot/native/variant.h"
#include "droves.hpp"

namespace godot {

class Arguments {
 public:
  explicit Arguments(std::span<const GDExtensionConstVariantPtr> raw) {
    for (const GDExtensionConstVariantPtr each : raw) all_.push_back(Variant::copy_of(each));
  }

  bool has(size_t place) const { return place < all_.size() && !all_[place].is_null(); }
  const char* text(size_t place) { return kept(at(place, &Variant::is_text, "a string")); }
  const char* text_or_null(size_t place) { return has(place) ? text(place) : nullptr; }
  double real(size_t place) const { return at(place, &Variant::is_number, "a number").as_real(); }
  float single(size_t place) const { return static_cast<float>(real(place)); }
  droves_point point(size_t place) const { return {single(place), single(place + 1)}; }
  uint64_t whole(size_t place) const {
    return static_cast<uint64_t>(at(place, &Variant::is_number, "a number").as_integer());
  }
  uint64_t whole_or(size_t place, uint64_t absent) const {
    return has(place) ? whole(place) : absent;
  }
  std::string_view bytes(size_t place) const {
    return at(place, &Variant::is_bytes, "a PackedByteArray").as_bytes();
  }

  uint32_t ticks(size_t place) const {
    if (whole_or(place, 1) > UINT32_MAX) refuse(place, "a number of ticks");
    return static_cast<uint32_t>(whole_or(place, 1));
  }

  droves::Sim::Ids ids(size_t place) const {
    constexpr const char* kWanted = "an array of ids";
    droves::Sim::Ids ids;
    for (const Variant& id : at(place, &Variant::is_array, kWanted).as_array()) {
      if (!id.is_number()) refuse(place, kWanted);
      ids.push_back(static_cast<uint64_t>(id.as_integer()));
    }
    return ids;
  }

  /// It may be left out, as may `values`.
  std::vector<const char*> names(size_t place) {
    std::vector<const char*> names;
    if (!has(place)) return names;
    for (const Variant& name : at(place, &Variant::is_array, "an array of names").as_array())
      names.push_back(kept(name));
    return names;
  }

  droves::Sim::Values values(size_t place) {
    constexpr const char* kWanted = "a dictionary of numbers";
    droves::Sim::Values values;
    if (!has(place)) return values;
    for (const auto& [name, value] : at(place, &Variant::is_dictionary, kWanted).as_dictionary()) {
      if (!value.is_number()) refuse(place, kWanted);
      values.push_back({kept(name), value.as_real()});
    }
    return values;
  }

  std::vector<droves_column> columns(size_t place, size_t rows) {
    constexpr const char* kWanted = "a dictionary of arrays, with a number for each id";
    std::vector<droves_column> columns;
    for (const auto& [name, array] : at(place, &Variant::is_dictionary, kWanted).as_dictionary()) {
      if (!array.is_array()) refuse(place, kWanted);
      std::vector<double>& numbers = numbers_.emplace_back();
      for (const Variant& value : array.as_array()) {
        if (!value.is_number()) refuse(place, kWanted);
        numbers.push_back(value.as_real());
      }
      if (numbers.size() != rows) refuse(place, kWanted);
      columns.push_back({kept(name), numbers.data(), DROVES_FLOAT64});
    }
    return columns;
  }

 private:
  [[noreturn]] static void refuse(size_t place, const char* wanted) {
    throw std::invalid_argument("argument " + std::to_string(place + 1) + " must be " + wanted);
  }

  const Variant& at(size_t place, bool (Variant::*fits)() const, const char* wanted) const {
    if (!has(place) || !(all_[place].*fits)()) refuse(place, wanted);
    return all_[place];
  }

  const char* kept(const Variant& text) { return texts_.emplace_back(text.as_text()).c_str(); }

  std::vector<Variant> all_;
  std::deque<std::string> texts_;
  std::deque<std::vector<double>> numbers_;
};

}  // namespace godot
