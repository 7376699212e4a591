#include "tests/cuda_emulator/ptx/linker.h"

#include <cstring>

namespace droves::emulator {

template <class T, class Value>
Operand Linker::add_lanes(Value value_of) {
  std::array<T, kLanes> values;
  for (unsigned lane = 0; lane < kLanes; ++lane) values[lane] = value_of(lane);
  const auto offset = static_cast<std::uint32_t>(kernel_.constants.size());
  kernel_.constants.resize(offset + sizeof values);
  std::memcpy(&kernel_.constants[offset], values.data(), sizeof values);
  return {offset, Bank::Constants, sizeof(T) == 8 ? Width::Wide : Width::Narrow};
}

Operand Linker::constant(std::uint64_t bits, Width width) {
  if (width == Width::Predicate) bits = bits != 0 ? kAllLanes : 0;
  const auto same = [bits](unsigned) { return bits; };
  Operand& known = (width == Width::Wide ? wide_ : narrow_)[bits];
  if (!known.present()) {
    known = width == Width::Wide ? add_lanes<std::uint64_t>(same) : add_lanes<std::uint32_t>(same);
  }
  return {known.offset, Bank::Constants, width};
}

std::optional<Operand> Linker::special_register(std::string_view name) {
  static constexpr std::string_view kVarying[] = {"%tid.x",  "%warpid",   "%ctaid.x",
                                                  "%ntid.x", "%nctaid.x", "%dynamic_smem_size"};
  for (std::uint32_t i = 0; i < std::size(kVarying); ++i) {
    if (name == kVarying[i]) return Operand{i * kLanes * 4, Bank::Special, Width::Narrow};
  }
  if (name.ends_with(".y") || name.ends_with(".z")) {
    name.remove_suffix(2);
    if (name == "%tid" || name == "%ctaid") return constant(0, Width::Narrow);
    if (name == "%ntid" || name == "%nctaid") return constant(1, Width::Narrow);
  }
  static constexpr std::pair<std::string_view, Mask (*)(unsigned)> kByLane[] = {
      {"%laneid", [](unsigned lane) { return lane; }},
      {"WARP_SZ", [](unsigned) { return kLanes; }},
      {"%lanemask_eq", lane_bit},
      {"%lanemask_lt", [](unsigned lane) { return lane_bit(lane) - 1; }},
      {"%lanemask_le", [](unsigned lane) { return lane_bit(lane) * 2 - 1; }},
      {"%lanemask_ge", [](unsigned lane) { return ~(lane_bit(lane) - 1); }},
      {"%lanemask_gt", [](unsigned lane) { return ~(lane_bit(lane) * 2 - 1); }}};
  for (const auto& [known, value_of] : kByLane) {
    if (name == known) return add_lanes<std::uint32_t>(value_of);
  }
  return std::nullopt;
}

std::optional<Symbol> Linker::module_variable(std::string_view name) {
  if (const auto global = module_.global_variables.find(name);
      global != module_.global_variables.end()) {
    return Symbol{Space::Global, global->second.address()};
  }
  const auto found = module_.shared_variables.find(name);
  if (found == module_.shared_variables.end()) return std::nullopt;
  const Declaration& declared = found->second;
  const auto [place, fresh] = shared_.try_emplace(name, Symbol{Space::Shared, kDynamicShared});
  if (fresh && declared.size != 0) {
    place->second.address = reserve(kernel_.shared_bytes, declared.size, declared.alignment);
  }
  return place->second;
}

}  // namespace droves::emulator
