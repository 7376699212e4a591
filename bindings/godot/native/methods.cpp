#include "bindings/godot/native/methods.h"

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>

namespace godot {
namespace {

using droves::Into;

/// Paths that the library has joined or tidied have one slash of the two in "res://".
std::string with_whole_schemes(std::string text) {
  for (const std::string_view scheme : {"res:/", "user:/"}) {
    for (size_t at = text.find(scheme); at != std::string::npos; at = text.find(scheme, at)) {
      at += scheme.size();
      if (text[at] != '/') text.insert(at, "/");
    }
  }
  return text;
}

int32_t read_through_godot(void* user, const char* path, const void** bytes, size_t* size) try {
  const std::string whole = with_whole_schemes(path);
  const Variant name = Variant::text(whole);
  if (Variant::call_static("FileAccess", "file_exists", 2323990056, name).as_real() == 0) return 0;
  auto& self = *static_cast<Instance*>(user);
  self.files.insert(whole);
  const std::string_view contents =
      self.last_file
          .emplace(Variant::call_static("FileAccess", "get_file_as_bytes", 659035735, name))
          .as_bytes();
  *bytes = contents.data();
  *size = contents.size();
  return 1;
} catch (const std::exception&) {
  return 0;
}

/// For a load or an update.
Instance& afresh(Instance& self) {
  self.files.clear();
  return self;
}

/// For a function that `droves::Sim` does not wrap in the way that is needed.
void check(const Instance& self, droves_status status) {
  if (status != DROVES_OK) throw droves::Error(status, droves_error(self.handle()));
}

template <class Items, class Convert>
Variant array_of(const Items& items, Convert convert) {
  std::vector<Variant> all;
  all.reserve(items.size());
  for (const auto& item : items) all.push_back(convert(item));
  return Variant::array(all);
}

/// DROVES_NOBODY becomes -1.
Variant whole(uint64_t value) { return Variant::integer(static_cast<int64_t>(value)); }

Variant vector_of(droves_point point) { return Variant::point(point.x, point.y); }

Variant texts(const std::vector<std::string>& all) { return array_of(all, Variant::text); }

Variant bytes_at(const uint8_t* first, size_t count) {
  return Variant::bytes({reinterpret_cast<const char*>(first), count});
}

Variant packed(std::span<const float> numbers) {
  std::span<float> values;
  Variant array = Variant::reals(numbers.size(), values);
  std::ranges::copy(numbers, values.begin());
  return array;
}

/// From the kept frame, if there is a blend.
Variant read_column(Instance& self, Arguments& given, std::optional<float> blend) {
  const char* kind = given.text(0);
  const char* name = given.text(1);
  const auto column = [&]<class Value>(std::vector<Value> values) {
    blend ? self.read_frame(kind, *blend, Into(name, values))
          : self.read(kind, DROVES_BY_ID, Into(name, values));
    return values;
  };
  const droves_type type = self.column_type(kind, name);
  if (type == DROVES_FLOAT32) return packed(column(std::vector<float>()));
  if (type == DROVES_UINT32) return array_of(column(std::vector<uint32_t>()), whole);
  return array_of(column(std::vector<uint64_t>()), whole);
}

Variant read_looks(Instance& self, Arguments& given, Looks::Space space) {
  const char* kind = given.text(0);
  const bool turns = given.has(2) ? given.real(2) != 0 : self.shape(kind) == DROVES_SHAPE_TRIANGLE;
  return self.looks.buffer(self, kind, given.has(1) ? std::optional(given.single(1)) : std::nullopt,
                           space, turns);
}

void keep_frame(Instance& self, Arguments& given) {
  std::vector<const char*> names = given.names(1);
  names.insert(names.end(), Looks::kColumns.begin(), Looks::kColumns.end());
  self.keep_frame(given.text(0), names);
}

void set_many(Instance& self, Arguments& given) {
  const droves::Sim::Ids ids = given.ids(1);
  const std::vector<droves_column> columns = given.columns(2, ids.size());
  check(self, droves_set_many(self.handle(), given.text(0), ids.data(), ids.size(), columns.data(),
                              columns.size()));
}

void slide(Instance& self, Arguments& given) {
  check(self, droves_slide(self.handle(), given.text(0), given.whole(1), given.single(2),
                           given.single(3), nullptr));
}

Variant get_world(Instance& self, Arguments& /*given*/) {
  const droves_world world = self.world();
  return Variant::dictionary({{"tick", whole(world.tick)},
                              {"day", whole(world.day)},
                              {"day_length", whole(world.day_length)},
                              {"width", Variant::real(world.width)},
                              {"height", Variant::real(world.height)},
                              {"light", Variant::real(world.light)},
                              {"rain", Variant::real(world.rain)},
                              {"ground", packed(world.ground)}});
}

Variant get_terrain(Instance& self, Arguments& /*given*/) {
  const droves_terrain terrain = self.terrain();
  const size_t tiles = size_t{terrain.columns} * terrain.rows;
  return Variant::dictionary({{"columns", whole(terrain.columns)},
                              {"rows", whole(terrain.rows)},
                              {"biomes", bytes_at(terrain.biomes, tiles)},
                              {"colors", bytes_at(terrain.colors, 3 * tiles)}});
}

Variant get_blocked(Instance& self, Arguments& given) {
  const std::vector<uint8_t> tiles = self.blocked(given.text_or_null(0), given.whole_or(1, 0));
  return bytes_at(tiles.data(), tiles.size());
}

Variant cast_ray(Instance& self, Arguments& given) {
  const std::optional<droves_point> hit = self.cast_ray(given.point(0), given.point(2));
  return Variant::dictionary({{"hit", Variant::boolean(hit.has_value())},
                              {"position", vector_of(hit.value_or(given.point(2)))}});
}

Variant take_events(Instance& self, Arguments& given) {
  const uint64_t types = given.whole_or(0, UINT32_MAX);
  const std::vector<droves_event> events = self.take_events();
  const std::vector<droves_event_detail> details = self.event_details();
  const std::vector<std::string> kinds = self.names(DROVES_LIST_KINDS);
  std::vector<size_t> wanted;
  for (size_t i = 0; i < events.size(); ++i)
    if ((events[i].type & types) != 0) wanted.push_back(i);
  return array_of(wanted, [&](size_t i) {
    const droves_event& event = events[i];
    const droves_event_detail& rest = details[i];
    const bool has_other = rest.other_kind_index != DROVES_NO_KIND;
    return Variant::dictionary(
        {{"type", whole(event.type)},
         {"tick", whole(event.tick)},
         {"kind", Variant::text(event.kind)},
         {"id", whole(event.id)},
         {"x", Variant::real(event.x)},
         {"y", Variant::real(event.y)},
         {"name", Variant::text(event.name)},
         {"outcome", whole(event.outcome)},
         {"other_kind", Variant::text(has_other ? kinds[rest.other_kind_index] : "")},
         {"other_id", whole(rest.other_id)},
         {"other_x", Variant::real(rest.other_x)},
         {"other_y", Variant::real(rest.other_y)},
         {"value", Variant::real(rest.value)}});
  });
}

Variant get_hash(Instance& self, Arguments& /*given*/) {
  std::array<char, 17> digits = {};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, self.hash());
  return Variant::text(digits.data());
}

using Body = decltype(Method::body);

/// A method that has nothing to return gives true, as against the null of a failure.
template <class Act>
constexpr Body act(Act /*lambda*/) {
  return [](Instance& self, Arguments& given) {
    Act{}(self, given);
    return Variant::boolean(true);
  };
}

template <droves_list kList>
Variant names_in(Instance& self, Arguments& given) {
  return texts(self.names(kList, given.text_or_null(0)));
}

using I = Instance;
using A = Arguments;

// clang-format off
constexpr auto kMethods = std::to_array<Method>({
    {"get_error", [](I& s, A&) { return Variant::text(with_whole_schemes(s.error)); }},
    {"set_option", act([](I& s, A& a) { s.set_option(static_cast<droves_option>(a.whole(0)), a.whole(1)); })},
    {"load_scenario", act([](I& s, A& a) { afresh(s).load(a.text(0), a.whole_or(1, 1), a.values(2)); })},
    {"load_text", act([](I& s, A& a) { afresh(s).load_text(a.text(0), a.whole_or(1, 1), a.values(2)); })},
    {"update", [](I& s, A& a) { return Variant::text(afresh(s).update(a.text(0), a.values(1))); }},
    {"update_text", [](I& s, A& a) { return Variant::text(afresh(s).update_text(a.text(0), a.values(1))); }},
    {"get_files", [](I& s, A&) { return array_of(s.files, Variant::text); }},
    {"save", [](I& s, A&) { return Variant::bytes(s.save()); }},
    {"restore", act([](I& s, A& a) { s.restore(a.bytes(0)); })},
    {"step", act([](I& s, A& a) { s.step(a.ticks(0)); })},
    {"step_async", act([](I& s, A& a) { s.step_async(a.ticks(0)); })},
    {"poll", [](I& s, A&) { return Variant::boolean(s.poll()); }},
    {"wait", act([](I& s, A&) { s.wait(); })},

    {"get_kinds", names_in<DROVES_LIST_KINDS>},
    {"get_params", names_in<DROVES_LIST_PARAMS>},
    {"get_vars", names_in<DROVES_LIST_VARS>},
    {"get_columns", names_in<DROVES_LIST_COLUMNS>},
    {"get_actions", names_in<DROVES_LIST_ACTIONS>},
    {"get_labels", [](I& s, A& a) { return texts(s.labels(a.text_or_null(0), a.text(1))); }},
    {"get_shape", [](I& s, A& a) { return Variant::integer(s.shape(a.text(0))); }},
    {"get_world", get_world},
    {"get_terrain", get_terrain},
    {"get_hash", get_hash},
    {"get_rules_revision", [](I&, A&) { return whole(droves_rules_revision()); }},
    {"get_other_revision", [](I& s, A&) { return whole(s.other_revision()); }},
    {"take_warnings", [](I& s, A&) { return Variant::text(with_whole_schemes(s.take_warnings())); }},
    {"get_param", [](I& s, A& a) { return Variant::real(s.param(a.text(0))); }},
    {"get_var", [](I& s, A& a) { return Variant::real(s.var(a.text(0))); }},

    {"count", [](I& s, A& a) { return whole(s.count(a.text(0))); }},
    {"read", [](I& s, A& a) { return read_column(s, a, std::nullopt); }},
    {"get_value", [](I& s, A& a) { return Variant::real(s.get(a.text(0), a.whole(1), a.text(2))); }},
    {"is_alive", [](I& s, A& a) { return Variant::boolean(s.is_alive(a.text(0), a.whole(1))); }},
    {"find_in_circle", [](I& s, A& a) { return array_of(s.find_in_circle(a.text(0), a.single(1), a.single(2), a.single(3)), whole); }},
    {"explain", [](I& s, A& a) { return Variant::text(s.explain(a.text(0), a.whole(1))); }},
    {"keep_frame", act([](I& s, A& a) { keep_frame(s, a); })},
    {"read_frame", [](I& s, A& a) { return read_column(s, a, a.has(2) ? a.single(2) : 1); }},
    {"read_looks", [](I& s, A& a) { return read_looks(s, a, Looks::Space::Plane); }},
    {"read_looks_3d", [](I& s, A& a) { return read_looks(s, a, Looks::Space::Ground); }},

    {"find_path", [](I& s, A& a) { return array_of(s.find_path(a.point(0), a.point(2), a.text_or_null(4), a.whole_or(5, 0)), vector_of); }},
    {"cast_ray", cast_ray},
    {"is_blocked", [](I& s, A& a) { return Variant::boolean(s.is_blocked(a.single(0), a.single(1), a.text_or_null(2), a.whole_or(3, 0))); }},
    {"get_blocked", get_blocked},
    {"set_blocked", act([](I& s, A& a) { s.set_blocked(a.single(0), a.single(1), a.whole_or(2, 1) != 0); })},
    {"slide", act([](I& s, A& a) { slide(s, a); })},

    {"set_param", act([](I& s, A& a) { s.set_param(a.text(0), a.real(1)); })},
    {"set_var", act([](I& s, A& a) { s.set_var(a.text(0), a.real(1)); })},
    {"set_value", act([](I& s, A& a) { s.set(a.text(0), a.whole(1), a.text(2), a.real(3)); })},
    {"set_many", act([](I& s, A& a) { set_many(s, a); })},
    {"move", act([](I& s, A& a) { s.move(a.text(0), a.whole(1), a.single(2), a.single(3)); })},
    {"order", act([](I& s, A& a) { s.order(a.text(0), a.whole(1), a.text(2)); })},
    {"order_at", act([](I& s, A& a) { s.order_at(a.text(0), a.whole(1), a.text(2), a.text(3), a.whole(4)); })},
    {"end_action", act([](I& s, A& a) { s.end_action(a.text(0), a.whole(1), a.text(2), a.whole_or(3, 1) != 0); })},
    {"spawn", [](I& s, A& a) { return whole(s.spawn(a.text(0), a.values(1))); }},
    {"kill", act([](I& s, A& a) { s.kill(a.text(0), a.ids(1)); })},
    {"take_inputs", [](I& s, A&) { return Variant::bytes(s.take_inputs()); }},
    {"play_inputs", act([](I& s, A& a) { s.play_inputs(a.bytes(0)); })},

    {"watch", act([](I& s, A& a) { s.watch(a.text_or_null(0), static_cast<uint32_t>(a.whole(1))); })},
    {"take_events", take_events},
});
// clang-format on

}  // namespace

Instance::Instance() { set_file_reader(read_through_godot, this); }

std::span<const Method> methods() { return kMethods; }

}  // namespace godot
