// What the tests of the viewer's session share.
#pragma once

#include "host/sim/rewinder.h"
#include "render/session/session.h"
#include "tests/sim/support.h"

namespace droves::test {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// On each tick every ant adds `gain * ramp(0.5)` to its total, and a random draw to `drawn`.
inline const std::string kAnts = R"toml(name = "Ants"
[params]
gain = { value = 2, min = 0, max = 10 } # a tick's pay
[curves]
ramp = [[0, 0], [1, 1]]
[world]
size = [20, 10]
day = 4
[kinds.ant]
start = 2
place = ["1 + index", 5]
look = { size = "flair", color = [255, "total", 0] }
dna = { start = "ACGT" }
genes = { flair = { start = "1 + index", max = 5 } }
vars = { total = 0, drawn = 0, dawns = 0 }
actions = { work = { do = ["total += gain * ramp(0.5)", "drawn += random()"] } }
rules = [{ on = "dawn", do = "dawns += 1" }]
[metrics]
all = "sum(ant, total)"
)toml";

inline const Genome kQueen = {"ant", {{"flair", 4.5F}}, "TTGA"};

inline std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

inline std::vector<float> values_of(Simulation& simulation, const std::string& name) {
  const ExprId expr = value_expr(simulation.model(), simulation.model().kinds[0], name).value();
  return simulation.frame(0, {&expr, 1}).columns[0];
}

inline uint64_t hash_of(InitialState initial) { return Simulation(std::move(initial)).hash(); }

/// The hash that the state's log leads to, from tick 0.
inline uint64_t replayed_hash(const InitialState& initial, Backend backend = Backend::Cpu) {
  Simulation again(first_initial_state(initial, "saved"), {backend});
  run_log(again, initial.inputs.log, initial.clock().tick);
  return again.hash();
}

/// A paused session of a file, with a folder and a library of its own.
class TestSession {
 public:
  explicit TestSession(const std::string& text = kAnts, SessionOptions options = {})
      : path(folder.write("my ants.toml", text).string()),
        session(open_initial_state(path), with_paths(std::move(options))) {}

  View settled() {
    session.wait();
    return *session.view();
  }

  InitialState here() {
    InitialState initial;
    session.post([&](SessionController& it) { initial = it.simulation().here(); });
    session.wait();
    return initial;
  }

  uint64_t hash() { return hash_of(here()); }
  uint32_t tick() { return settled().now.clock.tick; }

  std::vector<float> values(const std::string& name) {
    Simulation copy(here());
    return values_of(copy, name);
  }

  std::vector<std::string> notices(Notice::Level level) {
    std::vector<std::string> texts;
    for (const Notice& notice : settled().notices) {
      if (notice.level == level) texts.push_back(describe(notice.diagnostic));
    }
    return texts;
  }
  std::vector<std::string> errors() { return notices(Notice::Level::Error); }

  /// Does at once what the session does a few times a second.
  void check_files() {
    session.post([](SessionController& it) {
      if (it.file_was_saved(false)) it.reload();
    });
  }

  /// As an editor does.
  void save(const std::string& text) {
    session.wait();
    folder.write("my ants.toml", text);
    check_files();
  }

  TemporaryFolder folder;
  std::string path;
  Session session;

 private:
  SessionOptions with_paths(SessionOptions options) const {
    options.source = path;
    options.library_folder = (folder.path() / "library").string();
    options.paused = true;
    return options;
  }
};

}  // namespace droves::test
