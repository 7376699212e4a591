// A simulation on a thread of its own, which the viewer watches and changes as it runs. This class
// has the thread, its queue of requests and its pacing. `SessionController` carries them out.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "host/platform/stopwatch.h"
#include "render/session/controller.h"

namespace droves {

/// Any thread may call these. All but `wait` return at once: they queue a request, which is carried
/// out between ticks. A request that fails changes nothing, and leaves a notice.
class Session {
 public:
  using Task = std::function<void(SessionController&)>;

  /// Builds the world and the first view before it returns, and throws as `Simulation` does.
  Session(InitialState initial, SessionOptions options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Carries out the queued requests, but runs no more ticks than the one under way.
  ~Session();

  /// The latest view, never null. While it runs, another is taken only once this has been called,
  /// and ticks that are due get at least four fifths of the time.
  std::shared_ptr<const View> view();
  const Library& library() const { return controller_.library(); }
  /// Blocks until every request so far is carried out and shown in the view, with the ticks that
  /// steps and seeks asked for.
  void wait();

  /// Runs `task` on the session's thread, under a `FloatMode`. Of two requests in a row with the
  /// same `topic`, only the later is run.
  void post(Task task, std::string topic = {});
  /// Posts a call, as in `post(&SessionController::step, 10)`.
  template <class... Params>
  void post(void (SessionController::*method)(Params...), std::decay_t<Params>... args) {
    post([method, ... args = std::move(args)](SessionController& controller) mutable {
      (controller.*method)(std::move(args)...);
    });
  }

  // These post the controller's function of the same name, with rules of their own for the queue.
  /// Also ends the steps that were asked for before it.
  void pause();
  /// A later seek overtakes it.
  void seek(uint32_t tick);
  // Each of these replaces a request for the same agent, param or curve that is last in the queue.
  void order(Order order);
  void set_param(const std::string& name, double value);
  void set_curve(const std::string& name, const CurvePoints& points);
  // These change no result, so they do not wait for a step or a seek to end.
  void watch(Watch watch);
  void set_speed(std::optional<double> ticks_per_second);

 private:
  using Mode = SessionController::Mode;

  struct Request {
    Task task;  ///< Empty for the mark that `wait` leaves.
    std::string topic;
  };

  void post_urgent(Task task);
  /// The caller holds the mutex.
  void wake();

  void run();
  bool serve();
  std::optional<Request> next_request();
  bool is_busy() const;
  bool is_overtaken();
  void carry_out(const Request& request);
  void release_waiter();
  void poll_files();
  void tick();
  void publish();
  void sleep();

  // Times are in seconds since the session began.
  double now() const { return stopwatch_.seconds(); }
  double next_tick() const;
  double next_view();

  // Only the session's thread uses these.
  SessionController controller_;
  std::function<void()> on_view_;
  Stopwatch stopwatch_;
  double last_due_ = 0;  ///< When the last tick was due.
  double next_poll_;
  double earliest_view_ = 0;
  bool is_seek_unseen_ = false;
  double rate_ = 0;
  double rate_since_ = 0;
  uint64_t rate_ticks_ = 0;

  // Shared, under the mutex.
  std::mutex mutex_;
  std::condition_variable woken_;
  std::condition_variable finished_;
  std::deque<Request> queue_;
  std::vector<Task> urgent_;
  uint64_t waits_begun_ = 0;
  uint64_t waits_ended_ = 0;
  std::shared_ptr<const View> view_;
  bool view_was_read_ = false;
  bool was_woken_ = false;
  bool closing_ = false;

  std::thread thread_;  ///< Last, so that it starts when all else is ready.
};

}  // namespace droves
