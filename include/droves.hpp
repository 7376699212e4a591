// droves.h for C++17: a handle that frees itself, containers, and exceptions in place of codes.
// Each method is the C function of its name, which says what it does.
#ifndef DROVES_HPP
#define DROVES_HPP

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "droves.h"

namespace droves {

class Error : public std::runtime_error {
 public:
  Error(droves_status status, const char* message) : std::runtime_error(message), status_(status) {}
  droves_status status() const noexcept { return status_; }

 private:
  droves_status status_;
};

/// For `Sim::read`: a column's name, and a vector of float, uint32_t or uint64_t to fill.
template <class Value>
struct Into {
  Into(const char* column, std::vector<Value>& to) : name(column), values(to) {}

  const char* name;
  std::vector<Value>& values;
};

/// The same for `Sim::set_many`, with a vector to take the values from.
template <class Value>
struct From {
  From(const char* column, const std::vector<Value>& from) : name(column), values(from) {}

  const char* name;
  const std::vector<Value>& values;
};

class Sim {
 public:
  using Values = std::vector<droves_value>;
  using Ids = std::vector<uint64_t>;

  Sim() {
    droves_sim* made = nullptr;
    if (const droves_status status = droves_create(&made); status != DROVES_OK)
      throw Error(status, droves_status_text(status));
    sim_.reset(made);
  }
  explicit Sim(const char* path_or_name, uint64_t seed = 1, const Values& params = {}) : Sim() {
    load(path_or_name, seed, params);
  }

  /// For the C functions.
  droves_sim* handle() const noexcept { return sim_.get(); }

  void set_option(droves_option option, uint64_t value) { call(droves_set_option, option, value); }
  void set_file_reader(droves_file_reader reader, void* user) {
    call(droves_set_file_reader, reader, user);
  }
  void set_job_system(droves_job_runner runner, void* user, uint32_t jobs) {
    call(droves_set_job_system, runner, user, jobs);
  }
  void load(const char* path_or_name, uint64_t seed = 1, const Values& params = {}) {
    call(droves_load, path_or_name, seed, params.data(), params.size());
  }
  void load_text(std::string_view text, uint64_t seed = 1, const Values& params = {},
                 const char* file = nullptr) {
    call(droves_load_text, text.data(), text.size(), file, seed, params.data(), params.size());
  }
  std::string save() { return bytes(droves_save); }
  void restore(std::string_view saved) { call(droves_restore, saved.data(), saved.size()); }
  /// These two return what was dropped or started afresh, a line for each.
  std::string update(const char* path_or_name, const Values& params = {}) {
    return result<const char*>(droves_update, path_or_name, params.data(), params.size());
  }
  std::string update_text(std::string_view text, const Values& params = {},
                          const char* file = nullptr) {
    return result<const char*>(droves_update_text, text.data(), text.size(), file, params.data(),
                               params.size());
  }
  uint32_t other_revision() { return result<uint32_t>(droves_other_revision); }

  void step(uint32_t ticks = 1) { call(droves_step, ticks); }
  void step_days(uint32_t days) { call(droves_step_days, days); }
  void step_async(uint32_t ticks = 1) { call(droves_step_async, ticks); }
  bool poll() { return result<int32_t>(droves_poll) != 0; }
  void wait() { call(droves_wait); }
  void stop() { call(droves_stop); }

  std::vector<std::string> names(droves_list list, const char* kind = nullptr) {
    return array<const char*, std::string>(droves_names, list, kind);
  }
  std::vector<std::string> labels(const char* kind, const char* name) {
    return array<const char*, std::string>(droves_labels, kind, name);
  }
  int32_t shape(const char* kind) { return result<int32_t>(droves_shape, kind); }
  droves_world world() { return sized<droves_world>(droves_get_world); }
  droves_terrain terrain() { return sized<droves_terrain>(droves_get_terrain); }
  double param(const char* name) { return result<double>(droves_get_param, name); }
  double var(const char* name) { return result<double>(droves_get_var, name); }
  std::vector<double> metrics() { return array<double>(droves_get_metrics); }
  uint64_t hash() { return result<uint64_t>(droves_hash); }
  std::string take_warnings() { return result<const char*>(droves_take_warnings); }

  size_t count(const char* kind) { return result<size_t>(droves_count, kind); }
  droves_type column_type(const char* kind, const char* name) {
    return result<droves_type>(droves_column_type, kind, name);
  }
  /// Resizes each vector to the number of agents, which it returns.
  template <class... Value>
  size_t read(const char* kind, droves_rows order, Into<Value>... into) {
    const size_t rows = count(kind);
    (into.values.resize(rows), ...);
    const droves_column columns[] = {{into.name, into.values.data(), type_of<Value>()}...};
    return result<size_t>(droves_read, kind, columns, sizeof...(into), order, rows);
  }
  void keep_frame(const char* kind, const std::vector<const char*>& names = {}) {
    call(droves_keep_frame, kind, names.data(), names.size());
  }
  /// Resizes each vector, as `read` does.
  template <class... Value>
  size_t read_frame(const char* kind, float blend, Into<Value>... into) {
    const auto rows = result<size_t>(droves_read_frame, kind, nullptr, 0, blend, SIZE_MAX);
    (into.values.resize(rows), ...);
    const droves_column columns[] = {{into.name, into.values.data(), type_of<Value>()}...};
    return result<size_t>(droves_read_frame, kind, columns, sizeof...(into), blend, rows);
  }
  double get(const char* kind, uint64_t id, const char* name) {
    return result<double>(droves_get, kind, id, name);
  }
  bool is_alive(const char* kind, uint64_t id) {
    return result<int32_t>(droves_is_alive, kind, id) != 0;
  }
  Ids find_in_circle(const char* kind, float x, float y, float radius) {
    return array<uint64_t>(droves_find_in_circle, kind, x, y, radius);
  }
  Ids find_in_box(const char* kind, float left, float top, float right, float bottom) {
    return array<uint64_t>(droves_find_in_box, kind, left, top, right, bottom);
  }
  std::string explain(const char* kind, uint64_t id, droves_format format = DROVES_TEXT) {
    return result<const char*>(droves_explain, kind, id, format);
  }

  void set_param(const char* name, double value) { call(droves_set_param, name, value); }
  void set_params(const Values& params) { call(droves_set_params, params.data(), params.size()); }
  void set_var(const char* name, double value) { call(droves_set_var, name, value); }
  void reseed(uint64_t seed) { call(droves_reseed, seed); }
  void set(const char* kind, uint64_t id, const char* name, double value) {
    call(droves_set, kind, id, name, value);
  }
  /// Each vector has a value for each id.
  template <class... Value>
  void set_many(const char* kind, const Ids& ids, From<Value>... from) {
    if (((from.values.size() != ids.size()) || ...))
      throw Error(DROVES_BAD_ARGUMENT, "there must be a value of each column for each agent");
    const droves_column columns[] = {
        {from.name, const_cast<Value*>(from.values.data()), type_of<Value>()}...};
    call(droves_set_many, kind, ids.data(), ids.size(), columns, sizeof...(from));
  }
  void move(const char* kind, uint64_t id, float x, float y) { call(droves_move, kind, id, x, y); }
  void order(const char* kind, uint64_t id, const char* action) {
    call(droves_order, kind, id, action);
  }
  void order_at(const char* kind, uint64_t id, const char* action, const char* target_kind,
                uint64_t target_id) {
    call(droves_order_at, kind, id, action, target_kind, target_id);
  }
  void end_action(const char* kind, uint64_t id, const char* action, bool has_finished = true) {
    call(droves_end_action, kind, id, action, has_finished ? 1 : 0);
  }
  uint64_t spawn(const char* kind, const Values& values = {}, const char* dna = nullptr) {
    return result<uint64_t>(droves_spawn, kind, values.data(), values.size(), dna);
  }
  void kill(const char* kind, const Ids& ids) { call(droves_kill, kind, ids.data(), ids.size()); }
  std::string take_inputs() { return bytes(droves_take_inputs); }
  void play_inputs(std::string_view recording) {
    call(droves_play_inputs, recording.data(), recording.size());
  }

  std::vector<droves_point> find_path(droves_point from, droves_point to,
                                      const char* kind = nullptr, uint64_t id = 0) {
    return array<droves_point>(droves_find_path, kind, id, from.x, from.y, to.x, to.y);
  }
  /// Where the line meets an opaque tile, if it does.
  std::optional<droves_point> cast_ray(droves_point from, droves_point to) {
    int32_t hit = 0;
    const auto end = result<droves_point>(droves_cast_ray, from.x, from.y, to.x, to.y, &hit);
    return hit != 0 ? std::optional<droves_point>(end) : std::nullopt;
  }
  bool is_blocked(float x, float y, const char* kind = nullptr, uint64_t id = 0) {
    return result<int32_t>(droves_is_blocked, kind, id, x, y) != 0;
  }
  std::vector<uint8_t> blocked(const char* kind = nullptr, uint64_t id = 0) {
    return array<uint8_t>(droves_get_blocked, kind, id);
  }
  void set_blocked(float x, float y, bool is_wall) {
    call(droves_set_blocked, x, y, is_wall ? 1 : 0);
  }
  droves_point slide(const char* kind, uint64_t id, float by_x, float by_y) {
    return result<droves_point>(droves_slide, kind, id, by_x, by_y);
  }

  void watch(const char* kind, uint32_t types) { call(droves_watch, kind, types); }
  std::vector<droves_event> take_events() { return array<droves_event>(droves_take_events); }
  std::vector<droves_event_detail> event_details() {
    return array<droves_event_detail>(droves_event_details);
  }

 private:
  template <class Value>
  static constexpr droves_type type_of() {
    static_assert(std::is_same_v<Value, float> || std::is_same_v<Value, double> ||
                  std::is_same_v<Value, uint32_t> || std::is_same_v<Value, uint64_t>);
    if (std::is_same_v<Value, float>) return DROVES_FLOAT32;
    if (std::is_same_v<Value, double>) return DROVES_FLOAT64;
    return std::is_same_v<Value, uint32_t> ? DROVES_UINT32 : DROVES_UINT64;
  }

  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) {
    if (const droves_status status = function(handle(), arguments...); status != DROVES_OK)
      throw Error(status, droves_error(handle()));
  }

  template <class Result, class Function, class... Arguments>
  Result result(Function function, Arguments... arguments) {
    Result value = {};
    call(function, arguments..., &value);
    return value;
  }

  template <class Item, class Copy = Item, class Function, class... Arguments>
  std::vector<Copy> array(Function function, Arguments... arguments) {
    const Item* items = nullptr;
    const auto size = result<size_t>(function, arguments..., &items);
    return std::vector<Copy>(items, items + size);
  }

  template <class Function>
  std::string bytes(Function function) {
    const void* first = nullptr;
    const auto size = result<size_t>(function, &first);
    return std::string(static_cast<const char*>(first), size);
  }

  template <class Struct, class Function>
  Struct sized(Function function) {
    Struct value = {};
    value.size = sizeof value;
    call(function, &value);
    return value;
  }

  struct Destroy {
    void operator()(droves_sim* sim) const noexcept { droves_destroy(sim); }
  };
  std::unique_ptr<droves_sim, Destroy> sim_;
};

}  // namespace droves

#endif
