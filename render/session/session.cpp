#include "render/session/session.h"

#include <utility>

#include "render/session/worker.h"

namespace droves {

Session::Session(InitialState initial, SessionOptions options)
    : worker_(std::make_unique<Worker>(std::move(initial), std::move(options))) {}

Session::~Session() = default;

std::shared_ptr<const View> Session::view() { return worker_->view(); }
void Session::wait() { worker_->wait(); }
const Library& Session::library() const { return worker_->library(); }

void Session::watch(Watch watch) {
  worker_->ask_at_once([watch = std::move(watch)](SessionController& it) { it.watch(watch); });
}

void Session::between_ticks(std::function<void(Simulation&, Engine&)> task) {
  worker_->ask([task = std::move(task)](SessionController& it) {
    task(it.simulation(), it.simulation().engine());
  });
}

void Session::pause() { worker_->ask(&SessionController::pause, Worker::kPause); }
void Session::resume() { worker_->ask(&SessionController::resume); }

void Session::set_speed(std::optional<double> ticks_per_second) {
  worker_->ask_at_once([=](SessionController& it) { it.set_speed(ticks_per_second); });
}

void Session::step(uint32_t ticks) { run_for({ticks, Length::Unit::Ticks}); }

void Session::run_for(Length length) {
  worker_->ask([=](SessionController& it) { it.run_for(length); });
}

void Session::seek(uint32_t tick) {
  worker_->ask([=](SessionController& it) { it.seek(tick); }, Worker::kSeek);
}

void Session::restart(std::optional<uint64_t> seed) {
  worker_->ask([=](SessionController& it) { it.restart(seed); });
}

void Session::drop(Genome genome, float x, float y) {
  worker_->ask(
      [drop = DropAgent{std::move(genome), x, y}](SessionController& it) { it.edit(drop); });
}

void Session::remove(AgentId agent) {
  worker_->ask([gone = RemoveAgent{std::move(agent.kind), agent.id}](SessionController& it) {
    it.edit(gone);
  });
}

void Session::order(Order order) {
  const std::string topic = SessionController::topic_of(order);
  worker_->ask([order = std::move(order)](SessionController& it) { it.order(order); }, topic);
}

void Session::populate(Genome genome, uint32_t copies) {
  worker_->ask(
      [all = Populate{std::move(genome), copies}](SessionController& it) { it.populate(all); });
}

void Session::set_param(std::string name, double value) {
  const std::string topic = "param " + name;
  worker_->ask(
      [name = std::move(name), value](SessionController& it) { it.set_param(name, value); }, topic);
}

void Session::set_curve(std::string name, CurvePoints points) {
  const std::string topic = "curve " + name;
  worker_->ask([name = std::move(name),
                points = std::move(points)](SessionController& it) { it.set_curve(name, points); },
               topic);
}

void Session::check_files() {
  worker_->ask([](SessionController& it) {
    if (it.file_was_saved(false)) it.reload();
  });
}

void Session::write_back(std::string path) {
  worker_->ask([path = std::move(path)](SessionController& it) { it.write_back(path); });
}

void Session::set_generations(uint32_t days, bool stop) {
  worker_->ask([=](SessionController& it) { it.set_generations(days, stop); });
}

void Session::start_over(std::optional<uint64_t> seed) {
  worker_->ask([=](SessionController& it) { it.start_over(seed); });
}

void Session::save_generation(std::string name) {
  worker_->ask([name = std::move(name)](SessionController& it) { it.save_generation(name); });
}

void Session::replay(Generation generation) {
  worker_->ask([saved = std::move(generation)](SessionController& it) mutable {
    it.replay(std::move(saved));
  });
}

void Session::continue_from(Generation generation) {
  worker_->ask([saved = std::move(generation)](SessionController& it) mutable {
    it.continue_from(std::move(saved));
  });
}

void Session::save_snapshot(std::string path) {
  worker_->ask([path = std::move(path)](SessionController& it) { it.save_snapshot(path); });
}

}  // namespace droves
