#include "tests/cuda_emulator/driver/driver.h"

#include <cstdio>

#include "model/float_mode.h"

namespace droves::emulator {
namespace {

struct LastFailure {
  CUresult code = CUDA_SUCCESS;
  const char* text = "no error";
};
thread_local LastFailure last_failure;

const char* keep_message(const char* text) {
  return driver().messages.emplace(text).first->c_str();
}

CUresult note_failure(CUresult code, const char* text) {
  last_failure = {code, keep_message(text)};
  return code;
}

Card* current_card() {
  const std::vector<Card*>& stack = context_stack();
  return stack.empty() || stack.back()->retained == 0 ? nullptr : stack.back();
}

void print_violation(const Error& error) {
  std::fprintf(stderr, "CUDA emulator: %s\n", error.what());
}

}  // namespace

// These two are never destroyed, since a program's static objects may call the driver at exit.
Driver& driver() {
  static Driver& state = *new Driver;
  return state;
}

std::vector<Card*>& context_stack() {
  static std::uint64_t threads = 0;
  static auto& stacks = *new std::map<std::uint64_t, std::vector<Card*>>;
  thread_local const std::uint64_t thread = ++threads;
  return stacks[thread];
}

std::uintptr_t fresh_handle() { return 0x1000 + ++driver().clock; }

void spoil(Card& card, const Error& error) {
  if (card.fault) return;
  print_violation(error);
  card.fault = error;
}

CUresult enter(const char* name, const std::function<void()>& body) {
  const std::lock_guard guard(driver().lock);
  const FloatMode float_mode;
  try {
    body();
    return CUDA_SUCCESS;
  } catch (const Error& error) {
    if (!error.sticky) return note_failure(error.code, error.what());
    const Error named(error.code, fmt::format("{}: {}", name, error.what()), true);
    if (Card* card = current_card()) {
      spoil(*card, named);
    } else {
      print_violation(named);
    }
    return note_failure(named.code, named.what());
  } catch (const std::bad_alloc&) {
    return note_failure(CUDA_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return note_failure(CUDA_ERROR_UNKNOWN, error.what());
  }
}

CUresult enter_context(const char* name, const std::function<void(Card&)>& body) {
  return enter(name, [&] {
    if (!driver().initialised) violation(CUDA_ERROR_NOT_INITIALIZED, "cuInit was not called");
    Card* card = current_card();
    if (card == nullptr) violation(CUDA_ERROR_INVALID_CONTEXT, "no live context is current");
    if (card->fault) refuse(card->fault->code, card->fault->what());
    body(*card);
  });
}

const char* describe(CUresult code) {
  if (code == CUDA_SUCCESS) return "no error";
  if (code == last_failure.code) return last_failure.text;
  for (const auto& [index, card] : driver().cards) {
    if (card.fault && card.fault->code == code) return keep_message(card.fault->what());
  }
  if (code == CUDA_ERROR_OUT_OF_MEMORY) return "out of memory";
  return keep_message(fmt::format("CUDA error {}", static_cast<int>(code)).c_str());
}

}  // namespace droves::emulator
