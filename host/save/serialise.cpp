#include "host/save/serialise.h"

#include <algorithm>

#include "host/format/text.h"

namespace droves {

void serialise(auto& archive, Genome& genome) { archive(genome.kind, genome.genes, genome.dna); }

void serialise(auto& archive, RevisionChange& change) { archive(change.tick, change.revision); }

namespace {

/// Marks a double, or a map of them, that version 1 stored as float32.
template <class T>
struct Widened {
  explicit Widened(T& target) : value(target) {}
  T& value;
};

template <class T>
void serialise(Encoder& out, Widened<T>& widened) {
  out(widened.value);
}

void serialise(Decoder& in, Widened<double>& widened) {
  widened.value = in.reads_version(1) ? as_written(in.next<float>()) : in.next<double>();
}

void serialise(Decoder& in, Widened<Overrides>& widened) {
  if (!in.reads_version(1)) return in(widened.value);
  for (const auto& [name, narrow] : in.next<std::map<std::string, float>>())
    widened.value[name] = as_written(narrow);
}

// Each command's stored name, and then its members. Names let a later version add other commands.
void stored_form(SetParam& c, auto visit) { visit("set", c.name, Widened(c.value)); }
void stored_form(Reseed& c, auto visit) { visit("reseed", c.seed); }
void stored_form(DropAgent& c, auto visit) { visit("drop", c.genome, c.x, c.y); }
void stored_form(RemoveAgent& c, auto visit) { visit("remove", c.kind, c.id); }
void stored_form(Populate& c, auto visit) { visit("populate", c.genome, c.copies); }
void stored_form(ChangeScenario& c, auto visit) { visit("scenario", c.text, Widened(c.overrides)); }
void stored_form(Order& c, auto visit) { visit("order", c.kind, c.id, c.action, Widened(c.vars)); }
void stored_form(SetVar& c, auto visit) { visit("var", c.name, c.value); }
void stored_form(SetValue& c, auto visit) { visit("value", c.kind, c.id, c.name, c.value); }
void stored_form(SetValues& c, auto visit) { visit("values", c.kind, c.ids, c.names, c.values); }
void stored_form(MoveAgent& c, auto visit) { visit("move", c.kind, c.id, c.x, c.y); }
void stored_form(Spawn& c, auto visit) { visit("spawn", c.kind, c.values, c.dna); }
void stored_form(Kill& c, auto visit) { visit("kill", c.kind, c.ids); }
void stored_form(Gap& /*c*/, auto visit) { visit("gap"); }

/// Reads the members of the command with this stored name. False if there is no such command.
template <class... Types>
bool read_command(Decoder& in, std::string_view wanted, std::variant<Types...>& command) {
  const auto read_if_named = [&](auto candidate) {
    bool is_wanted = false;
    stored_form(candidate, [&](std::string_view name, auto&&... members) {
      is_wanted = name == wanted;
      if (is_wanted) in(members...);
    });
    if (is_wanted) command = std::move(candidate);
    return is_wanted;
  };
  return (read_if_named(Types{}) || ...);
}

void serialise_inputs(auto& archive, Inputs& inputs) {
  archive(inputs.seed, Widened(inputs.overrides), inputs.first_scenario, inputs.log);
  if (archive.reads_version(1)) {
    inputs.revisions = {{.revision = 1}};
  } else {
    archive(inputs.revisions);
  }
}

}  // namespace

void serialise(Encoder& out, Command& command) {
  std::visit([&](auto& held) { stored_form(held, std::ref(out)); }, command);
}

void serialise(Decoder& in, Command& command) {
  const auto name = in.next<std::string>();
  if (!read_command(in, name, command)) in.fail("its log has the unknown command '" + name + "'");
}

void serialise(Encoder& out, Inputs& inputs) { serialise_inputs(out, inputs); }

void serialise(Decoder& in, Inputs& inputs) {
  serialise_inputs(in, inputs);
  check_log_order(in, inputs.log);
}

void check_log_order(const Decoder& in, const std::vector<LoggedCommand>& log) {
  if (!std::ranges::is_sorted(log, {}, &LoggedCommand::tick)) in.fail("its log is out of order");
}

}  // namespace droves
