// The background thread behind `droves_step_async`, which runs one job at a time. `std::async`
// would start a thread for every step, and its future would block for ever in a forked child.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "model/process.h"

namespace droves::capi {

class WorkerThread {
 public:
  WorkerThread() = default;
  WorkerThread(const WorkerThread&) = delete;
  WorkerThread& operator=(const WorkerThread&) = delete;

  /// A job that is under way is finished first.
  ~WorkerThread() {
    begin_afresh_if_forked();
    if (!thread_.joinable()) return;
    change([&] { closing_ = true; });
    thread_.join();
  }

  /// From `begin` until `finish`.
  bool has_job() const { return has_job_; }

  /// A forked child has no such thread, and must not wait for it. Any job is forgotten.
  void begin_afresh_if_forked() {
    if (process_ != process_id()) std::construct_at(this);
  }

  void begin(std::function<void()> job) {
    begin_afresh_if_forked();
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    change([&] { job_ = std::move(job); });
    has_job_ = true;
  }

  bool is_done() {
    if (!has_job_) return true;
    const std::lock_guard lock(mutex_);
    return !job_;
  }

  /// Waits for the job, and throws what it threw.
  void finish() {
    if (!has_job_) return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !job_; });
    has_job_ = false;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  template <class Change>
  void change(Change what) {
    const std::lock_guard lock(mutex_);
    what();
    changed_.notify_all();
  }

  bool await_job() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return job_ || closing_; });
    return static_cast<bool>(job_);
  }

  void serve() {
    while (await_job()) {
      try {
        job_();
      } catch (...) {
        failure_ = std::current_exception();
      }
      change([&] { job_ = nullptr; });
    }
  }

  bool has_job_ = false;  ///< Only the owner reads it.
  int64_t process_ = process_id();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace droves::capi
