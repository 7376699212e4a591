// Runs a panel's slow work on another thread, so that the window stays responsive.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <thread>

namespace droves::render {

template <class Result>
class BackgroundTask {
 public:
  /// Call it only while it is not `busy`. `wake` is called on the other thread, at the end.
  void start(std::function<Result()> work, const std::function<void()>& wake) {
    if (thread_.joinable()) thread_.join();
    result_.reset();
    failure_.clear();
    busy_ = true;
    thread_ = std::jthread([this, work = std::move(work), wake] {
      try {
        result_ = work();
      } catch (const std::exception& error) {
        failure_ = error.what();
      }
      busy_ = false;
      wake();
    });
  }

  bool busy() const { return busy_; }
  /// Null until the work has succeeded.
  const Result* result() const { return !busy_ && result_ ? &*result_ : nullptr; }
  /// Empty unless it has failed.
  std::string failure() const { return busy_ ? "" : failure_; }

 private:
  std::atomic<bool> busy_ = false;
  std::optional<Result> result_;
  std::string failure_;
  std::jthread thread_;  ///< Last, so that it ends before the rest is destroyed.
};

}  // namespace droves::render
