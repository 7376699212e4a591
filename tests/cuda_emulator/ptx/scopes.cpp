#include "tests/cuda_emulator/ptx/scopes.h"

#include <algorithm>
#include <charconv>

#include "tests/cuda_emulator/error.h"
#include "tests/cuda_emulator/ptx/lexer.h"

namespace droves::emulator {
namespace {

constexpr std::size_t kFirstScopeBank = static_cast<std::size_t>(Bank::FirstScope);
constexpr std::uint32_t kRegisterAlignment = 16;

std::uint32_t register_size(Width width) {
  if (width == Width::Predicate) return sizeof(Mask);
  return kLanes * (width == Width::Wide ? 8 : 4);
}

}  // namespace

void Scopes::open() {
  open_.emplace_back();
  if (bank_sizes_.size() < open_.size()) bank_sizes_.push_back(0);
}

void Scopes::close() {
  const Scope scope = std::move(open_.back());
  open_.pop_back();
  bank_sizes_[open_.size()] = std::max(bank_sizes_[open_.size()], scope.used);
  for (const Reference& reference : scope.references) {
    if (const auto found = scope.labels.find(reference.label); found != scope.labels.end()) {
      kernel_.targets[reference.target] = found->second;
    } else if (open_.empty()) {
      refuse_ptx(reference.line, fmt::format("the label '{}' is unknown", reference.label));
    } else {
      open_.back().references.push_back(reference);
    }
  }
  if (open_.empty()) place_banks();
}

void Scopes::place_banks() {
  std::vector<std::uint32_t> starts;
  for (const std::uint32_t size : bank_sizes_) {
    starts.push_back(reserve(kernel_.register_bytes, size, kRegisterAlignment));
  }
  const auto place = [&](Operand& operand) {
    if (operand.bank < Bank::FirstScope) return;
    operand.offset += starts[static_cast<std::size_t>(operand.bank) - kFirstScopeBank];
    operand.bank = Bank::Registers;
  };
  for (std::size_t i = first_instruction_; i < kernel_.code.size(); ++i) {
    Instruction& instruction = kernel_.code[i];
    place(instruction.guard);
    place(instruction.second);
    for (Operand& operand : instruction.operands) place(operand);
  }
}

bool Scopes::declare_register(std::string_view name, Width width) {
  return open_.back().registers.emplace(name, Register{width, {}}).second;
}

bool Scopes::declare_symbol(std::string_view name, const Symbol& symbol) {
  return open_.back().symbols.emplace(name, symbol).second;
}

bool Scopes::declare_label(std::string_view name) {
  return open_.back().labels.emplace(name, kernel_.code.size()).second;
}

void Scopes::declare_registers(std::string_view prefix, std::uint32_t count, Width width) {
  open_.back().ranges.push_back({prefix, std::vector<Register>(count, {width, {}})});
}

Operand Scopes::allocate(std::size_t level, Width width, bool overwritten) {
  const Bank bank = overwritten ? static_cast<Bank>(kFirstScopeBank + level) : Bank::Poisoned;
  std::uint32_t& used = overwritten ? open_[level].used : kernel_.poisoned_bytes;
  return {reserve(used, register_size(width), kRegisterAlignment), bank, width};
}

Operand Scopes::temporary(Width width) { return allocate(open_.size() - 1, width, true); }

std::optional<Operand> Scopes::find_register(std::string_view name, bool overwritten) {
  std::string_view prefix = name;
  while (!prefix.empty() && prefix.back() >= '0' && prefix.back() <= '9') prefix.remove_suffix(1);
  std::uint32_t number = ~0U;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);

  for (std::size_t level = open_.size(); level-- > 0;) {
    Scope& scope = open_[level];
    Register* found = nullptr;
    for (Range& range : scope.ranges) {
      if (number < range.registers.size() && range.prefix == prefix) {
        found = &range.registers[number];
        break;
      }
    }
    if (found == nullptr) {
      const auto single = scope.registers.find(name);
      if (single == scope.registers.end()) continue;
      found = &single->second;
    }
    if (!found->place.present()) found->place = allocate(level, found->width, overwritten);
    return found->place;
  }
  return std::nullopt;
}

const Symbol* Scopes::find_symbol(std::string_view name) const {
  for (std::size_t level = open_.size(); level-- > 0;) {
    const auto found = open_[level].symbols.find(name);
    if (found != open_[level].symbols.end()) return &found->second;
  }
  return nullptr;
}

std::uint32_t Scopes::refer_to_label(std::string_view name, std::uint32_t line) {
  const auto target = static_cast<std::uint32_t>(kernel_.targets.size());
  kernel_.targets.push_back(0);
  open_.back().references.push_back({name, target, line});
  return target;
}

}  // namespace droves::emulator
