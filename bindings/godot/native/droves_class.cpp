// The class `Droves`, for GDScript. docs/engines.md lists its methods.
#include <array>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <deque>
#include <new>

#include "bindings/godot/native/godot.h"
#include "droves.hpp"

namespace {

using droves::Into;
using droves::Sim;
using godot::Variant;

struct Instance {
  Sim sim;
  std::string error;
};

/// One call's. Each getter throws if the argument is missing or of another type.
class Arguments {
 public:
  Arguments(int count, godot::RawVariant** raw) {
    for (int i = 0; i < count; ++i) all_.push_back(Variant::copy_of(*raw[i]));
  }

  bool has(size_t place) const { return place < all_.size() && !all_[place].is_null(); }
  const char* text(size_t place) { return kept(at(place, &Variant::is_text, "a string")); }
  double real(size_t place) const { return at(place, &Variant::is_number, "a number").as_real(); }
  float place(size_t nth) const { return static_cast<float>(real(nth)); }
  uint64_t whole(size_t place) const {
    return at(place, &Variant::is_number, "a number").as_integer();
  }
  std::string bytes(size_t place) const {
    return at(place, &Variant::is_bytes, "a PoolByteArray").as_bytes();
  }

  uint32_t ticks(size_t place) const {
    if (has(place) && whole(place) > UINT32_MAX) refuse(place, "a number of ticks");
    return has(place) ? static_cast<uint32_t>(whole(place)) : 1;
  }

  Sim::Ids ids(size_t place) const {
    Sim::Ids ids;
    for (const Variant& id : at(place, &Variant::is_array, "an array of ids").as_array()) {
      if (!id.is_number()) refuse(place, "an array of ids");
      ids.push_back(id.as_integer());
    }
    return ids;
  }

  /// It may be left out.
  Sim::Values values(size_t place) {
    constexpr const char* kWanted = "a dictionary of numbers";
    Sim::Values values;
    if (!has(place)) return values;
    for (const auto& [name, value] : at(place, &Variant::is_dictionary, kWanted).as_dictionary()) {
      if (!value.is_number()) refuse(place, kWanted);
      values.push_back({kept(name), value.as_real()});
    }
    return values;
  }

 private:
  [[noreturn]] static void refuse(size_t place, const char* wanted) {
    throw std::invalid_argument("argument " + std::to_string(place + 1) + " must be " + wanted);
  }

  const Variant& at(size_t place, bool (Variant::*fits)() const, const char* wanted) const {
    if (!has(place) || !(all_[place].*fits)()) refuse(place, wanted);
    return all_[place];
  }

  const char* kept(const Variant& text) { return texts_.emplace_back(text.as_text()).c_str(); }

  std::vector<Variant> all_;
  std::deque<std::string> texts_;
};

template <class Item, class Convert>
Variant array_of(const std::vector<Item>& items, Convert convert) {
  std::vector<Variant> all;
  all.reserve(items.size());
  for (const Item& item : items) all.push_back(convert(item));
  return Variant::array(all);
}

/// DROVES_NOBODY becomes -1.
Variant whole(uint64_t value) { return Variant::integer(static_cast<int64_t>(value)); }

template <class Value>
std::vector<Value> column(Sim& sim, const char* kind, const char* name) {
  std::vector<Value> values;
  sim.read(kind, DROVES_BY_ID, Into(name, values));
  return values;
}

Variant read(Sim& sim, Arguments& given) {
  const char* kind = given.text(0);
  const char* name = given.text(1);
  const droves_type type = sim.column_type(kind, name);
  if (type == DROVES_FLOAT32) return Variant::reals(column<float>(sim, kind, name));
  if (type == DROVES_UINT32) return array_of(column<uint32_t>(sim, kind, name), whole);
  return array_of(column<uint64_t>(sim, kind, name), whole);
}

/// For a MultiMesh with TRANSFORM_2D and COLOR_FLOAT. Only triangles turn with their heading.
Variant read_looks(Sim& sim, Arguments& given) {
  const char* kind = given.text(0);
  std::vector<float> x, y, heading, size, red, green, blue;
  const size_t rows =
      sim.read(kind, DROVES_ANY_ORDER, Into("x", x), Into("y", y), Into("heading", heading),
               Into("look.size", size), Into("look.red", red), Into("look.green", green),
               Into("look.blue", blue));
  const bool turns = sim.shape(kind) == DROVES_SHAPE_TRIANGLE;
  std::vector<float> bulk;
  bulk.reserve(12 * rows);
  for (size_t i = 0; i < rows; ++i) {
    const float along = size[i] * (turns ? std::cos(heading[i]) : 1);
    const float across = size[i] * (turns ? std::sin(heading[i]) : 0);
    bulk.insert(bulk.end(), {along, -across, 0, x[i], across, along, 0, y[i], red[i] / 255,
                             green[i] / 255, blue[i] / 255, 1});
  }
  return Variant::reals(bulk);
}

Variant get_world(Sim& sim, Arguments& /*given*/) {
  const droves_world world = sim.world();
  return Variant::dictionary({{"tick", whole(world.tick)},
                              {"day", whole(world.day)},
                              {"day_length", whole(world.day_length)},
                              {"width", Variant::real(world.width)},
                              {"height", Variant::real(world.height)},
                              {"light", Variant::real(world.light)},
                              {"rain", Variant::real(world.rain)},
                              {"ground", Variant::reals(world.ground)}});
}

Variant get_terrain(Sim& sim, Arguments& /*given*/) {
  const droves_terrain terrain = sim.terrain();
  const size_t tiles = size_t{terrain.columns} * terrain.rows;
  const auto bytes = [](const uint8_t* first, size_t count) {
    return Variant::bytes({reinterpret_cast<const char*>(first), count});
  };
  return Variant::dictionary({{"columns", whole(terrain.columns)},
                              {"rows", whole(terrain.rows)},
                              {"biomes", bytes(terrain.biomes, tiles)},
                              {"colors", bytes(terrain.colors, 3 * tiles)}});
}

Variant take_events(Sim& sim, Arguments& /*given*/) {
  const std::vector<droves_event> events = sim.take_events();
  const std::vector<droves_emission> emissions = sim.emissions();
  const std::vector<std::string> kinds = sim.names(DROVES_LIST_KINDS);
  size_t next = 0;
  return array_of(events, [&](const droves_event& event) {
    std::vector<std::pair<const char*, Variant>> members = {
        {"type", whole(event.type)},         {"tick", whole(event.tick)},
        {"kind", Variant::text(event.kind)}, {"id", whole(event.id)},
        {"x", Variant::real(event.x)},       {"y", Variant::real(event.y)},
        {"name", Variant::text(event.name)}, {"outcome", whole(event.outcome)}};
    if (event.type == DROVES_EMITTED) {
      const droves_emission& rest = emissions[next++];
      const bool has_other = rest.other_kind_index != DROVES_NO_KIND;
      members.emplace_back("other_kind",
                           Variant::text(has_other ? kinds[rest.other_kind_index] : ""));
      members.emplace_back("other_id", whole(rest.other_id));
      members.emplace_back("other_x", Variant::real(rest.other_x));
      members.emplace_back("other_y", Variant::real(rest.other_y));
      members.emplace_back("value", Variant::real(rest.value));
    }
    return Variant::dictionary(members);
  });
}

Variant get_hash(Sim& sim, Arguments& /*given*/) {
  std::array<char, 17> digits = {};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, sim.hash());
  return Variant::text(digits.data());
}

using Body = Variant (*)(Sim&, Arguments&);

/// A method that has nothing to return gives true, as against the null of a failure.
template <class Act>
constexpr Body act(Act /*lambda*/) {
  return [](Sim& sim, Arguments& given) {
    Act{}(sim, given);
    return Variant::boolean(true);
  };
}

struct Entry {
  const char* name;
  Body body;
};

// clang-format off
constexpr Entry kMethods[] = {
    {"set_option", act([](Sim& s, Arguments& a) { s.set_option(static_cast<droves_option>(a.whole(0)), a.whole(1)); })},
    {"load_scenario", act([](Sim& s, Arguments& a) { s.load(a.text(0), a.has(1) ? a.whole(1) : 1, a.values(2)); })},
    {"load_text", act([](Sim& s, Arguments& a) { s.load_text(a.text(0), a.has(1) ? a.whole(1) : 1, a.values(2)); })},
    {"save", [](Sim& s, Arguments&) { return Variant::bytes(s.save()); }},
    {"restore", act([](Sim& s, Arguments& a) { s.restore(a.bytes(0)); })},
    {"step", act([](Sim& s, Arguments& a) { s.step(a.ticks(0)); })},
    {"step_async", act([](Sim& s, Arguments& a) { s.step_async(a.ticks(0)); })},
    {"poll", [](Sim& s, Arguments&) { return Variant::boolean(s.poll()); }},
    {"wait", act([](Sim& s, Arguments&) { s.wait(); })},

    {"get_kinds", [](Sim& s, Arguments&) { return array_of(s.names(DROVES_LIST_KINDS), Variant::text); }},
    {"get_shape", [](Sim& s, Arguments& a) { return Variant::integer(s.shape(a.text(0))); }},
    {"get_world", get_world},
    {"get_terrain", get_terrain},
    {"get_hash", get_hash},
    {"get_rules_revision", [](Sim&, Arguments&) { return whole(droves_rules_revision()); }},
    {"get_other_revision", [](Sim& s, Arguments&) { return whole(s.other_revision()); }},
    {"take_warnings", [](Sim& s, Arguments&) { return Variant::text(s.take_warnings()); }},
    {"get_param", [](Sim& s, Arguments& a) { return Variant::real(s.param(a.text(0))); }},
    {"get_var", [](Sim& s, Arguments& a) { return Variant::real(s.var(a.text(0))); }},
    {"count", [](Sim& s, Arguments& a) { return whole(s.count(a.text(0))); }},
    {"read", read},
    {"read_looks", read_looks},
    {"get_value", [](Sim& s, Arguments& a) { return Variant::real(s.get(a.text(0), a.whole(1), a.text(2))); }},
    {"is_alive", [](Sim& s, Arguments& a) { return Variant::boolean(s.is_alive(a.text(0), a.whole(1))); }},
    {"find_in_circle", [](Sim& s, Arguments& a) { return array_of(s.find_in_circle(a.text(0), a.place(1), a.place(2), a.place(3)), whole); }},
    {"explain", [](Sim& s, Arguments& a) { return Variant::text(s.explain(a.text(0), a.whole(1))); }},

    {"set_param", act([](Sim& s, Arguments& a) { s.set_param(a.text(0), a.real(1)); })},
    {"set_var", act([](Sim& s, Arguments& a) { s.set_var(a.text(0), a.real(1)); })},
    {"set_value", act([](Sim& s, Arguments& a) { s.set(a.text(0), a.whole(1), a.text(2), a.real(3)); })},
    {"move", act([](Sim& s, Arguments& a) { s.move(a.text(0), a.whole(1), a.place(2), a.place(3)); })},
    {"order", act([](Sim& s, Arguments& a) { s.order(a.text(0), a.whole(1), a.text(2)); })},
    {"spawn", [](Sim& s, Arguments& a) { return whole(s.spawn(a.text(0), a.values(1))); }},
    {"kill", act([](Sim& s, Arguments& a) { s.kill(a.text(0), a.ids(1)); })},
    {"take_inputs", [](Sim& s, Arguments&) { return Variant::bytes(s.take_inputs()); }},
    {"play_inputs", act([](Sim& s, Arguments& a) { s.play_inputs(a.bytes(0)); })},

    {"watch", act([](Sim& s, Arguments& a) { s.watch(a.has(0) ? a.text(0) : nullptr, static_cast<uint32_t>(a.whole(1))); })},
    {"take_events", take_events},
};
// clang-format on

godot::RawVariant call_method(void* /*object*/, void* entry, void* self, int count,
                              godot::RawVariant** arguments) {
  if (self == nullptr) return {};
  auto& instance = *static_cast<Instance*>(self);
  try {
    Arguments given(count, arguments);
    return static_cast<const Entry*>(entry)->body(instance.sim, given).release();
  } catch (const std::exception& error) {
    instance.error = error.what();
    return {};
  }
}

godot::RawVariant get_error(void* /*object*/, void* /*data*/, void* self, int /*count*/,
                            godot::RawVariant** /*arguments*/) {
  return Variant::text(self != nullptr ? static_cast<Instance*>(self)->error : "not enough memory")
      .release();
}

void* make(void* /*object*/, void* /*data*/) {
  try {
    return new Instance;
  } catch (const std::exception&) {
    return nullptr;
  }
}

void destroy(void* /*object*/, void* /*data*/, void* self) { delete static_cast<Instance*>(self); }

}  // namespace

#ifdef _WIN32
#define DROVES_GODOT_ENTRY extern "C" __declspec(dllexport)
#else
#define DROVES_GODOT_ENTRY extern "C" __attribute__((visibility("default")))
#endif

DROVES_GODOT_ENTRY void godot_gdnative_init(const godot::Greeting* greeting) {
  godot::meet(*greeting);
}

DROVES_GODOT_ENTRY void godot_gdnative_terminate(const void* /*options*/) {}

DROVES_GODOT_ENTRY void godot_nativescript_init(void* library) {
  constexpr const char* kClass = "Droves";
  godot::register_class(library, kClass, make, destroy);
  godot::register_method(library, kClass, "get_error", get_error, nullptr);
  for (const Entry& entry : kMethods)
    godot::register_method(library, kClass, entry.name, call_method, const_cast<Entry*>(&entry));
}
