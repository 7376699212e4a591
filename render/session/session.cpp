#include "render/session/session.h"

#include <algorithm>
#include <chrono>

#include "model/float_mode.h"
#include "model/maths.h"

namespace droves {
namespace {

constexpr const char* kPauseTopic = "pause";
constexpr const char* kSeekTopic = "seek";

// In seconds.
constexpr double kPollInterval = 0.2;  ///< Between checks of the scenario's files.
constexpr double kMostLag = 0.1;       ///< Ticks that are later than this are not made up for.
constexpr double kRateWindow = 0.5;
constexpr double kQuietSeek = 0.25;  ///< A seek that is over by then shows only its end.

constexpr double kTickTimePerViewTime = 4;

}  // namespace

Session::Session(InitialState initial, SessionOptions options)
    : controller_(std::move(initial), options),
      on_view_(std::move(options.on_view)),
      next_poll_(kPollInterval),
      view_(std::make_shared<const View>(controller_.take_view())),
      thread_([this] { run(); }) {}

Session::~Session() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    wake();
  }
  thread_.join();
}

std::shared_ptr<const View> Session::view() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(view_was_read_, true)) wake();
  return view_;
}

void Session::wait() {
  std::unique_lock lock(mutex_);
  queue_.emplace_back();
  wake();
  finished_.wait(lock, [&, ticket = ++waits_begun_] { return waits_ended_ >= ticket; });
}

void Session::post(Task task, std::string topic) {
  const std::lock_guard lock(mutex_);
  if (!topic.empty() && !queue_.empty() && queue_.back().topic == topic) queue_.pop_back();
  queue_.push_back({std::move(task), std::move(topic)});
  wake();
}

void Session::post_urgent(Task task) {
  const std::lock_guard lock(mutex_);
  urgent_.push_back(std::move(task));
  wake();
}

void Session::wake() {
  was_woken_ = true;
  woken_.notify_one();
}

void Session::pause() { post(Task(&SessionController::pause), kPauseTopic); }

void Session::seek(uint32_t tick) {
  post([=](SessionController& it) { it.seek(tick); }, kSeekTopic);
}

void Session::order(Order order) {
  const std::string topic = SessionController::topic_of(order);
  post([order = std::move(order)](SessionController& it) { it.order(order); }, topic);
}

void Session::set_param(const std::string& name, double value) {
  post([=](SessionController& it) { it.set_param(name, value); }, "param " + name);
}

void Session::set_curve(const std::string& name, const CurvePoints& points) {
  post([=](SessionController& it) { it.set_curve(name, points); }, "curve " + name);
}

void Session::watch(Watch watch) {
  post_urgent([watch = std::move(watch)](SessionController& it) { it.watch(watch); });
}

void Session::set_speed(std::optional<double> ticks_per_second) {
  post_urgent([=](SessionController& it) { it.set_speed(ticks_per_second); });
}

void Session::run() {
  const FloatMode mode;
  while (serve()) {
    poll_files();
    if (now() >= next_tick()) tick();
    if (now() >= next_view()) publish();
    sleep();
  }
}

bool Session::is_busy() const {
  return controller_.mode() == Mode::Stepping || controller_.mode() == Mode::Seeking;
}

// Whether a queued request makes the rest of a step or a seek needless.
bool Session::is_overtaken() {
  const std::lock_guard lock(mutex_);
  if (closing_) return true;
  if (controller_.mode() == Mode::Seeking)
    return !queue_.empty() && queue_.front().topic == kSeekTopic;
  return std::ranges::find(queue_, kPauseTopic, &Request::topic) != queue_.end();
}

std::optional<Session::Request> Session::next_request() {
  if (is_busy() && is_overtaken()) {
    controller_.attempt([&] { controller_.pause(); });
  }
  const std::lock_guard lock(mutex_);
  if (is_busy() || queue_.empty()) return std::nullopt;
  std::optional<Request> request = std::move(queue_.front());
  queue_.pop_front();
  return request;
}

// Carries out the requests that are queued now: later ones must not starve the ticks. False
// when it is time to end.
bool Session::serve() {
  std::vector<Task> urgent;
  size_t count = 0;
  bool closing = false;
  {
    const std::lock_guard lock(mutex_);
    was_woken_ = false;
    urgent.swap(urgent_);
    count = queue_.size();
    closing = closing_;
  }
  for (const Task& task : urgent) controller_.attempt([&] { task(controller_); });
  for (; count > 0; --count) {
    const std::optional<Request> request = next_request();
    if (!request) break;
    if (request->task) {
      carry_out(*request);
    } else {
      release_waiter();
    }
  }
  return !closing;
}

void Session::carry_out(const Request& request) {
  const bool was_playing = controller_.mode() == Mode::Playing;
  controller_.attempt([&] { request.task(controller_); });
  if (request.topic == kSeekTopic && !std::exchange(is_seek_unseen_, true)) {
    earliest_view_ = now() + kQuietSeek;
  }
  if (was_playing) return;
  last_due_ = rate_since_ = now();
  rate_ticks_ = 0;
}

void Session::release_waiter() {
  if (controller_.is_view_stale()) publish();
  const std::lock_guard lock(mutex_);
  ++waits_ended_;
  finished_.notify_all();
}

// An edit would cut the timeline short of where a seek is going, so a reload waits for that.
void Session::poll_files() {
  if (now() < next_poll_) return;
  next_poll_ = now() + kPollInterval;
  if (controller_.mode() == Mode::Seeking || !controller_.file_was_saved(true)) return;
  controller_.attempt([&] { controller_.reload(); });
}

double Session::next_tick() const {
  if (controller_.mode() == Mode::Paused) return maths::infinity();
  return is_busy() || !controller_.speed() ? 0 : last_due_ + 1 / *controller_.speed();
}

void Session::tick() {
  last_due_ = std::max(next_tick(), now() - kMostLag);
  controller_.attempt([&] { controller_.tick(); });
  ++rate_ticks_;
  const double window = now() - rate_since_;
  if (window < kRateWindow) return;
  rate_ = static_cast<double>(std::exchange(rate_ticks_, 0)) / window;
  rate_since_ += window;
}

double Session::next_view() {
  const std::lock_guard lock(mutex_);
  if (!controller_.is_view_stale()) return maths::infinity();
  if (controller_.mode() == Mode::Paused) return queue_.empty() ? 0 : earliest_view_;
  if (!view_was_read_) return maths::infinity();
  // While the ticks keep to their speed, the time between them is free.
  return now() < next_tick() ? 0 : earliest_view_;
}

void Session::publish() {
  const double began = now();
  View view = controller_.take_view();
  if (controller_.mode() == Mode::Paused) rate_ = 0;
  view.ticks_per_second = rate_;
  std::shared_ptr<const View> shared = std::make_shared<const View>(std::move(view));
  {
    const std::lock_guard lock(mutex_);
    view_.swap(shared);
    view_was_read_ = false;
  }
  is_seek_unseen_ = false;
  earliest_view_ = now() + kTickTimePerViewTime * (now() - began);
  if (on_view_) on_view_();
}

void Session::sleep() {
  const double seconds = std::min({next_tick(), next_view(), next_poll_}) - now();
  if (seconds <= 0) return;
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, std::chrono::duration<double>(seconds),
                  [&] { return was_woken_ || !queue_.empty(); });
}

}  // namespace droves
