// The thread of a session: its line of requests, its pace, and when it takes a view.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "host/platform/stopwatch.h"
#include "model/float_mode.h"
#include "model/maths.h"
#include "render/session/controller.h"

namespace droves {
class Session::Worker {
 public:
  using Work = std::function<void(SessionController&)>;

  static constexpr const char* kPause = "pause";
  static constexpr const char* kSeek = "seek";

  Worker(InitialState initial, SessionOptions options)
      : controller_(std::move(initial), options),
        on_view_(std::move(options.on_view)),
        view_(std::make_shared<const View>(controller_.take_view())),
        thread_([this] { run(); }) {}

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    tell([&] { closing_ = true; });
    thread_.join();
  }

  const Library& library() const { return controller_.library(); }

  void ask(Work work, std::string topic = {}) {
    tell([&] {
      if (!topic.empty() && !line_.empty() && line_.back().topic == topic) line_.pop_back();
      line_.push_back({std::move(work), std::move(topic)});
    });
  }

  /// For what changes no result, and so need not wait for a step or a seek to end.
  void ask_at_once(Work work) {
    tell([&] { urgent_.push_back(std::move(work)); });
  }

  std::shared_ptr<const View> view() {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(view_was_read_, true)) wake();
    return view_;
  }

  void wait() {
    bool done = false;
    std::unique_lock lock(mutex_);
    // A request with no work is the sign that all before it are done.
    line_.emplace_back();
    waiting_.push_back(&done);
    wake();
    finished_.wait(lock, [&] { return done; });
  }

 private:
  using Mode = SessionController::Mode;

  struct Request {
    Work work;
    /// Of two in a row with the same topic, only the later is needed. Empty for none.
    std::string topic;
  };

  // In seconds.
  static constexpr double kBetweenLooks = 0.2;  ///< At the files.
  static constexpr double kMostLag = 0.1;       ///< Later ticks are not made up for.
  static constexpr double kRateWindow = 0.5;
  static constexpr double kQuietSeek = 0.25;  ///< A seek that is over by then shows only its end.

  static constexpr double kTickTimePerViewTime = 4;

  void wake() {
    was_woken_ = true;
    woken_.notify_one();
  }

  template <class Change>
  void tell(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    wake();
  }

  template <class Read>
  std::invoke_result_t<Read> locked(Read read) {
    const std::lock_guard lock(mutex_);
    return read();
  }

  void run() {
    const FloatMode mode;
    while (serve()) {
      look_at_files();
      if (now() >= next_tick()) tick();
      if (now() >= next_view()) publish();
      rest();
    }
  }

  double now() const { return stopwatch_.seconds(); }
  bool is_busy() const {
    return controller_.mode() == Mode::Stepping || controller_.mode() == Mode::Seeking;
  }

  /// Whether a request in line makes the rest of a step or a seek needless.
  bool is_overtaken() const {
    if (closing_) return true;
    if (controller_.mode() == Mode::Seeking) return !line_.empty() && line_.front().topic == kSeek;
    return std::ranges::find(line_, kPause, &Request::topic) != line_.end();
  }

  std::optional<Request> next_request() {
    if (is_busy() && locked([&] { return is_overtaken(); })) {
      controller_.attempt([&] { controller_.pause(); });
    }
    const std::lock_guard lock(mutex_);
    if (is_busy() || line_.empty()) return std::nullopt;
    std::optional<Request> request = std::move(line_.front());
    line_.pop_front();
    return request;
  }

  /// Carries out the requests that are in line now: later ones must not starve the ticks. False
  /// when it is time to end.
  bool serve() {
    std::vector<Work> urgent;
    size_t count = 0;
    bool closing = false;
    locked([&] {
      was_woken_ = false;
      urgent.swap(urgent_);
      count = line_.size();
      closing = closing_;
    });
    for (const Work& work : urgent) controller_.attempt([&] { work(controller_); });
    for (; count > 0; --count) {
      const std::optional<Request> request = next_request();
      if (!request) break;
      if (request->work) {
        carry_out(*request);
      } else {
        release_waiter();
      }
    }
    return !closing;
  }

  void carry_out(const Request& request) {
    const bool was_playing = controller_.mode() == Mode::Playing;
    controller_.attempt([&] { request.work(controller_); });
    if (request.topic == kSeek && !std::exchange(is_seek_unseen_, true)) {
      earliest_view_ = now() + kQuietSeek;
    }
    if (was_playing) return;
    beat_ = rate_since_ = now();
    rate_ticks_ = 0;
  }

  void release_waiter() {
    if (controller_.has_news()) publish();
    const std::lock_guard lock(mutex_);
    *waiting_.front() = true;
    waiting_.pop_front();
    finished_.notify_all();
  }

  // An edit would cut the timeline short of where a seek is going, so a reload waits for that.
  void look_at_files() {
    if (now() < next_look_) return;
    next_look_ = now() + kBetweenLooks;
    if (controller_.mode() == Mode::Seeking || !controller_.file_was_saved(true)) return;
    controller_.attempt([&] { controller_.reload(); });
  }

  double next_tick() const {
    if (controller_.mode() == Mode::Paused) return maths::infinity();
    return is_busy() || !controller_.speed() ? 0 : beat_ + 1 / *controller_.speed();
  }

  void tick() {
    beat_ = std::max(next_tick(), now() - kMostLag);
    controller_.attempt([&] { controller_.tick(); });
    ++rate_ticks_;
    const double window = now() - rate_since_;
    if (window < kRateWindow) return;
    rate_ = static_cast<double>(std::exchange(rate_ticks_, 0)) / window;
    rate_since_ += window;
  }

  double next_view() {
    const std::lock_guard lock(mutex_);
    if (!controller_.has_news()) return maths::infinity();
    if (controller_.mode() == Mode::Paused) return line_.empty() ? 0 : earliest_view_;
    if (!view_was_read_) return maths::infinity();
    // While the ticks keep to their speed, the time between them is free.
    return now() < next_tick() ? 0 : earliest_view_;
  }

  void publish() {
    const double began = now();
    View view = controller_.take_view();
    if (controller_.mode() == Mode::Paused) rate_ = 0;
    view.ticks_per_second = rate_;
    std::shared_ptr<const View> shared = std::make_shared<const View>(std::move(view));
    locked([&] {
      view_.swap(shared);
      view_was_read_ = false;
    });
    is_seek_unseen_ = false;
    earliest_view_ = now() + kTickTimePerViewTime * (now() - began);
    if (on_view_) on_view_();
  }

  void rest() {
    const double seconds = std::min({next_tick(), next_view(), next_look_}) - now();
    if (seconds <= 0) return;
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, std::chrono::duration<double>(seconds),
                    [&] { return was_woken_ || !line_.empty(); });
  }

  // The worker's own.
  SessionController controller_;
  std::function<void()> on_view_;
  Stopwatch stopwatch_;
  double beat_ = 0;  ///< When the last tick was due.
  double next_look_ = kBetweenLooks;
  double earliest_view_ = 0;
  bool is_seek_unseen_ = false;
  double rate_ = 0;
  double rate_since_ = 0;
  uint64_t rate_ticks_ = 0;

  // Shared, under the mutex.
  std::mutex mutex_;
  std::condition_variable woken_;
  std::condition_variable finished_;
  std::deque<Request> line_;
  std::vector<Work> urgent_;
  std::deque<bool*> waiting_;
  std::shared_ptr<const View> view_;
  bool view_was_read_ = false;
  bool was_woken_ = false;
  bool closing_ = false;

  std::thread thread_;  ///< Last, so that it starts when all else is ready.
};

}  // namespace droves
