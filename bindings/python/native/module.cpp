// `droves._native`, as droves/_native.pyi declares it. The only file that includes pybind11, which
// is slow to compile. All work is done without the GIL, and no result points into a simulation.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "bindings/python/native/commands.h"
#include "bindings/python/native/handle.h"
#include "host/platform/output_file.h"
#include "model/float_mode.h"

namespace droves::python {
namespace {

namespace py = pybind11;

using Text = const std::string&;
using Name = const char*;
using Values = const std::map<std::string, double>&;
using Words = std::vector<std::string>;

/// Makes a method of `work`. It waits for its turn without the GIL, which the one at work may need.
template <class Result, class... Arguments>
auto method(Result (*work)(Handle&, Arguments...)) {
  return [work](Handle& handle, Arguments... arguments) {
    const py::gil_scoped_release others_may_run;
    const std::scoped_lock turn(handle.mutex());
    return work(handle, arguments...);
  };
}

/// The same, of a function of the library that has only inputs.
template <class... Arguments>
auto method(droves_status (*function)(droves_sim*, Arguments...)) {
  return [function](Handle& handle, Arguments... arguments) {
    const py::gil_scoped_release others_may_run;
    const std::scoped_lock turn(handle.mutex());
    handle.call(function, arguments...);
  };
}

std::vector<droves_value> listed(Values values) {
  std::vector<droves_value> list;
  for (const auto& [name, value] : values) list.push_back({name.c_str(), value});
  return list;
}

Column bytes_from(Handle& sim, droves_status (*function)(droves_sim*, const void**, size_t*)) {
  const void* bytes = nullptr;
  size_t size = 0;
  sim.call(function, &bytes, &size);
  return column_of<std::byte>("uint8", {static_cast<const std::byte*>(bytes), size});
}

Words words_of(std::span<const Name> names) { return {names.begin(), names.end()}; }

/// A message may quote a file's name, which need not be UTF-8.
py::object lenient_text(Text text) { return py::bytes(text).attr("decode")("utf-8", "replace"); }

void set_error(droves_status status, Text message) {
  const py::object type = py::module_::import("droves._errors").attr("type_for")(status);
  PyErr_SetObject(type.ptr(), lenient_text(message).ptr());
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Failure& failure) {
    set_error(failure.status(), failure.what());
  } catch (const InputError& error) {
    set_error(DROVES_BAD_INPUT, error.what());
  } catch (const OutOfMemory& error) {
    set_error(DROVES_OUT_OF_MEMORY, error.what());
  } catch (const MachineError& error) {
    set_error(DROVES_MACHINE_ERROR, error.what());
  }
}

void bind_running(py::class_<Handle>& type) {
  type.def("set_option", method(droves_set_option));
  type.def("load", method(+[](Handle& sim, Name path, uint64_t seed, Values params) {
             sim.call(droves_load, path, seed, listed(params).data(), params.size());
           }));
  type.def("load_text", method(+[](Handle& sim, Text text, uint64_t seed, Values params) {
             sim.call(droves_load_text, text.data(), text.size(), nullptr, seed,
                      listed(params).data(), params.size());
           }));
  type.def("restore", method(+[](Handle& sim, Text bytes) {
             sim.call(droves_restore, bytes.data(), bytes.size());
             sim.forget_rows();
           }));
  type.def("update", method(+[](Handle& sim, Name path, Values params) {
             const std::string report =
                 sim.get<Name>(droves_update, path, listed(params).data(), params.size());
             sim.forget_rows();
             return report;
           }));
  type.def("snapshot", method(+[](Handle& sim) { return bytes_from(sim, droves_save); }));
  type.def("save", method(+[](Handle& sim, Text path) {
             OutputFile file(path);
             const Column snapshot = bytes_from(sim, droves_save);
             file.write({reinterpret_cast<Name>(snapshot.bytes.data()), snapshot.bytes.size()});
             file.commit();
           }));
  type.def("advance", method(+[](Handle& sim, uint64_t end, bool in_days, uint32_t every) {
             return sim.advance(end, in_days, every);
           }));
  type.def("keep_row", method(+[](Handle& sim) { sim.keep_row(); }));
  type.def("kept_cells", method(+[](Handle& sim) { return sim.kept_rows().size(); }));
  type.def("kept_rows", method(+[](Handle& sim, size_t from) {
             const std::span<const double> cells = sim.kept_rows();
             return column_of("float64", cells.subspan(std::min(from, cells.size())));
           }));
}

/// One member of each item.
template <class Item, class Value>
Column members_of(Name dtype, std::span<const Item> items, Value Item::* member) {
  std::vector<Value> values(items.size());
  std::ranges::transform(items, values.begin(), member);
  return column_of<Value>(dtype, values);
}

void bind_reading(py::class_<Handle>& type) {
  type.def("world", method(+[](Handle& sim) { return sim.world(); }));
  type.def("row", method(+[](Handle& sim) { return sim.row(); }));
  type.def("hash", method(+[](Handle& sim) { return sim.get<uint64_t>(droves_hash); }));
  type.def("other_revision",
           method(+[](Handle& sim) { return sim.get<uint32_t>(droves_other_revision); }));
  type.def("param",
           method(+[](Handle& sim, Name name) { return sim.get<double>(droves_get_param, name); }));
  type.def("var",
           method(+[](Handle& sim, Name name) { return sim.get<double>(droves_get_var, name); }));
  type.def("names", method(+[](Handle& sim, droves_list list, Name kind) {
             return words_of(sim.list<Name>(droves_names, list, kind));
           }));
  type.def("labels", method(+[](Handle& sim, Name kind, Name name) {
             return words_of(sim.list<Name>(droves_labels, kind, name));
           }));
  type.def("is_link", method(+[](Handle& sim, Name kind, Name name) {
             return sim.get<droves_type>(droves_column_type, kind, name) == DROVES_UINT64;
           }));
  type.def("read", method(+[](Handle& sim, Name kind, const Words& names) {
             return sim.read(kind, names);
           }));
  type.def("find", method(+[](Handle& sim, Name kind, float x, float y, float radius) {
             return column_of("uint64",
                              sim.list<uint64_t>(droves_find_in_circle, kind, x, y, radius));
           }));
  type.def("explain", method(+[](Handle& sim, Name kind, uint64_t id, droves_format format) {
             return std::string(sim.get<Name>(droves_explain, kind, id, format));
           }));
  type.def("take_warnings", method(+[](Handle& sim) {
             return column_of<char>("uint8", std::string_view(sim.get<Name>(droves_take_warnings)));
           }));
  type.def("watch", method(droves_watch));
  type.def("take_events", method(+[](Handle& sim) {
             const auto all = sim.list<droves_event>(droves_take_events);
             return std::map<std::string, Column>{
                 {"tick", members_of("uint32", all, &droves_event::tick)},
                 {"type", members_of("uint32", all, &droves_event::type)},
                 {"kind", members_of("uint32", all, &droves_event::kind_index)},
                 {"id", members_of("uint64", all, &droves_event::id)},
                 {"x", members_of("float32", all, &droves_event::x)},
                 {"y", members_of("float32", all, &droves_event::y)},
                 {"name", members_of("uint32", all, &droves_event::name_index)},
                 {"outcome", members_of("uint32", all, &droves_event::outcome)}};
           }));
  type.def("event_details", method(+[](Handle& sim) {
             const auto all = sim.list<droves_event_detail>(droves_event_details);
             return std::map<std::string, Column>{
                 {"other_kind", members_of("uint32", all, &droves_event_detail::other_kind_index)},
                 {"other_id", members_of("uint64", all, &droves_event_detail::other_id)},
                 {"other_x", members_of("float32", all, &droves_event_detail::other_x)},
                 {"other_y", members_of("float32", all, &droves_event_detail::other_y)},
                 {"value", members_of("float32", all, &droves_event_detail::value)}};
           }));
}

void bind_maps(py::class_<Handle>& type) {
  using Point = std::pair<float, float>;
  type.def("find_path", method(+[](Handle& sim, Name kind, uint64_t id, Point from, Point to) {
             return column_of("float32",
                              sim.list<droves_point>(droves_find_path, kind, id, from.first,
                                                     from.second, to.first, to.second));
           }));
  type.def("cast_ray", method(+[](Handle& sim, Point from, Point to) {
             int32_t hit = 0;
             const auto end = sim.get<droves_point>(droves_cast_ray, from.first, from.second,
                                                    to.first, to.second, &hit);
             return hit != 0 ? std::optional(Point(end.x, end.y)) : std::nullopt;
           }));
  type.def("is_blocked", method(+[](Handle& sim, Name kind, uint64_t id, float x, float y) {
             return sim.get<int32_t>(droves_is_blocked, kind, id, x, y) != 0;
           }));
  type.def("blocked", method(+[](Handle& sim, Name kind, uint64_t id) {
             droves_terrain terrain = {};
             terrain.size = sizeof terrain;
             sim.call(droves_get_terrain, &terrain);
             return std::tuple(column_of("bool", sim.list<uint8_t>(droves_get_blocked, kind, id)),
                               terrain.rows, terrain.columns);
           }));
  type.def("set_blocked", method(droves_set_blocked));
  type.def("slide", method(+[](Handle& sim, Name kind, uint64_t id, float by_x, float by_y) {
             const auto end = sim.get<droves_point>(droves_slide, kind, id, by_x, by_y);
             return Point(end.x, end.y);
           }));
}

void bind_inputs(py::class_<Handle>& type) {
  type.def("set_var", method(droves_set_var));
  type.def("reseed", method(droves_reseed));
  type.def("set", method(droves_set));
  type.def("move", method(droves_move));
  type.def("order", method(droves_order));
  type.def("order_at", method(droves_order_at));
  type.def("end_action", method(droves_end_action));
  type.def(
      "set_many", method(+[](Handle& sim, Name kind, const std::vector<uint64_t>& ids,
                             const std::vector<std::pair<std::string, std::vector<double>>>& all) {
        std::vector<droves_column> columns;
        for (const auto& [name, values] : all) {
          if (values.size() != ids.size())
            throw Failure(DROVES_BAD_ARGUMENT,
                          "there must be a value of each column for each agent");
          columns.push_back({name.c_str(), const_cast<double*>(values.data()), DROVES_FLOAT64});
        }
        sim.call(droves_set_many, kind, ids.data(), ids.size(), columns.data(), columns.size());
      }));
  type.def("set_params", method(+[](Handle& sim, Values params) {
             sim.call(droves_set_params, listed(params).data(), params.size());
           }));
  type.def("spawn", method(+[](Handle& sim, Name kind, Values values, Name dna) {
             return sim.get<uint64_t>(droves_spawn, kind, listed(values).data(), values.size(),
                                      dna);
           }));
  type.def("kill", method(+[](Handle& sim, Name kind, const std::vector<uint64_t>& ids) {
             sim.call(droves_kill, kind, ids.data(), ids.size());
           }));
  type.def("take_inputs", method(+[](Handle& sim) { return bytes_from(sim, droves_take_inputs); }));
  type.def("play_inputs", method(+[](Handle& sim, Text bytes) {
             sim.call(droves_play_inputs, bytes.data(), bytes.size());
           }));
}

using Varied =
    std::tuple<std::string, std::optional<std::pair<double, double>>, std::vector<double>>;
using Maybe = std::optional<uint64_t>;

/// The arguments are those of droves/_commands.py, by name.
Request request_from(const py::dict& given) {
  const auto read = [&]<class Value>(Name name, Value& value) {
    if (given.contains(name)) value = given[name].cast<Value>();
  };
  Request request;
  lab::StudyOptions& study = request.study;
  read("scenario", study.scenario);
  read("params", study.overrides);
  read("seed", study.first_seed);
  read("seeds", study.seeds);
  read("every", study.every);
  read("max_agents", study.most_agents);
  read("threads", request.simulation.threads);
  read("memory", request.simulation.memory_budget);
  read("strict", request.simulation.strict);
  read("series", request.series);
  read("activity", request.activity);
  read("tries", request.tries);
  read("report", request.report);
  read("junit", request.junit);
  read("out", request.out);
  read("lineage", request.lineage);
  study.keeps_histories = request.report.has_value();
  request.simulation.backend = backend_named(given["backend"].cast<std::string>());
  if (const auto length = given["length"].cast<std::optional<std::pair<uint64_t, bool>>>())
    study.length = {length->first, length->second ? Length::Unit::Days : Length::Unit::Ticks};

  std::vector<Varied> varied;
  Maybe lhs;
  Maybe sobol;
  read("vary", varied);
  read("lhs", lhs);
  read("sobol", sobol);
  for (const auto& [param, range, list] : varied) {
    study.variations.push_back({.param = param, .list = list});
    if (range) study.variations.back().range = {range->first, range->second};
  }
  if (lhs) request.sampling = {lab::Sampling::Method::LatinHypercube, *lhs};
  if (sobol) request.sampling = {lab::Sampling::Method::Sobol, *sobol};
  return request;
}

template <Response (*kCommand)(const Request&)>
py::dict carry_out(const py::function& on_progress, const py::kwargs& given) {
  Request request = request_from(given);
  request.on_progress = [&](double done, uint64_t total) {
    const py::gil_scoped_acquire gil;
    on_progress(done, total);  // Being Python, it also raises KeyboardInterrupt.
  };
  Response response;
  {
    const py::gil_scoped_release others_may_run;
    const FloatMode mode;
    response = kCommand(request);
  }
  py::list warnings;
  for (const Diagnostic& warning : response.warnings)
    warnings.append(lenient_text(describe(warning)));
  py::dict result;
  result["text"] = lenient_text(response.text);
  result["json"] = lenient_text(response.json);
  result["toml"] = lenient_text(response.toml);
  result["warnings"] = warnings;
  result["kinds"] = response.kinds;
  result["metrics"] = response.metrics;
  result["expectations"] = response.expectations;
  result["settings"] = column_of<double>("float64", response.settings);
  result["runs"] = column_of<uint64_t>("uint64", response.runs);
  result["rows"] = column_of<double>("float64", response.rows);
  return result;
}

void bind(py::module_& module) {
  py::register_local_exception_translator(translate);
  py::class_<Column>(module, "Column", py::buffer_protocol())
      .def_readonly("dtype", &Column::dtype)
      .def_buffer([](Column& column) {
        return py::buffer_info(reinterpret_cast<uint8_t*>(column.bytes.data()),
                               std::ssize(column.bytes));
      });
  py::class_<droves_world>(module, "World")
      .def_readonly("tick", &droves_world::tick)
      .def_readonly("day", &droves_world::day)
      .def_readonly("since_dawn", &droves_world::since_dawn)
      .def_readonly("day_length", &droves_world::day_length)
      .def_readonly("width", &droves_world::width)
      .def_readonly("height", &droves_world::height)
      .def_readonly("seed", &droves_world::seed)
      .def_readonly("backend", &droves_world::backend);
  py::class_<Handle> handle(module, "Handle");
  handle.def(py::init<>());
  bind_running(handle);
  bind_reading(handle);
  bind_maps(handle);
  bind_inputs(handle);
  module.def("run", carry_out<run>);
  module.def("sweep", carry_out<sweep>);
  module.def("test", carry_out<test>);
  module.def("stress", carry_out<stress>);
  module.def("tune", carry_out<tune>);
  module.def("version", droves_version);
  module.def("rules_revision", droves_rules_revision);
  module.def("built_ins", [] {
    std::map<std::string_view, std::string_view> texts;
    for (const BuiltIn& built_in : built_in_scenarios()) texts[built_in.name] = built_in.text;
    return texts;
  });
}

}  // namespace
}  // namespace droves::python

PYBIND11_MODULE(_native, module) { droves::python::bind(module); }
