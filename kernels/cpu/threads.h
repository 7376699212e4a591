// Where the `cpu` back end gets its threads. A program links threads_openmp.cpp, and a shared
// library links threads_own.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace droves::kernels::cpu {

class Threads {
 public:
  using Work = void (*)(const void* context, uint32_t number, uint32_t of);

  /// The caller of `run` counts as one.
  explicit Threads(uint32_t count);
  ~Threads();

  /// Calls `lead` on this thread, with the others ready for its calls of `run`.
  void run_session(const std::function<void()>& lead) const;
  /// Calls `work` on every thread at once. There may be fewer than were asked for.
  void run(Work work, const void* context) const;
  /// From within `work`: waits for the others.
  void barrier() const;
  /// Whether other programs want the cores, so that idle threads sleep at once.
  bool are_oversubscribed() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace droves::kernels::cpu
