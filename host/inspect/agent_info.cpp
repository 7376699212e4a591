#include "host/inspect/agent_info.h"

#include <cmath>

#include "cpu_ref/edits.h"
#include "cpu_ref/trace.h"
#include "host/format/text.h"
#include "host/save/hash.h"
#include "model/float_mode.h"

namespace droves {
namespace {

constexpr size_t kDnaHashDigits = 8;

NamedValue stored_value(const Model& model, const Slot& slot, size_t index, const ref::Body& body) {
  NamedValue value = {
      slot.name, slot.role == Slot::Role::Gene ? NamedValue::Role::Gene : NamedValue::Role::Var,
      to_double(body.slots[index]), body.mins[index], body.maxes[index]};
  if (slot.list) value.label = value_text(model, slot.list, value.value);
  value.in_bag = slot.bag.has_value();
  if (!slot.need) return value;
  const float threshold = body.thresholds[index];
  const bool above = slot.need->unmet_above;
  value.need = {threshold, above, above ? value.value > threshold : value.value < threshold};
  return value;
}

BagReport bag_of(const Kind& kind, size_t index, const ref::Body& body) {
  const Bag& bag = kind.bags[index];
  const ref::Body::Packing& packing = body.bags[index];
  BagReport report = {bag.name, packing.slots};
  for (size_t good = 0; good < packing.stacks.size(); ++good) {
    const std::string& var = kind.slots[bag.first + good].name;  // "BAG[GOOD]".
    const float amount = body.slots[bag.first + good].high;
    const float slots = amount > 0 ? std::ceil(amount / packing.stacks[good]) : 0;
    report.goods.push_back({var.substr(bag.name.size() + 1, var.size() - bag.name.size() - 2),
                            amount, packing.stacks[good], slots});
    report.used += slots;
  }
  return report;
}

}  // namespace

AgentInfo agent_info_of(const Model& model, const Kind& kind, uint64_t id, const ref::Body& body) {
  AgentInfo info;
  info.agent = {kind.name, id};
  info.x = body.slots[kX].high;
  info.y = body.slots[kY].high;
  info.heading = body.slots[kHeading].high;
  info.age = body.age;
  info.generation = body.generation;
  info.genome = {kind.name, {}, dna_text(body.dna)};
  for (size_t i = kHeading + 1; i < kind.slots.size(); ++i) {
    const Slot& slot = kind.slots[i];
    if (slot.role == Slot::Role::Gene) info.genome.genes[slot.name] = body.slots[i].high;
    info.values.push_back(stored_value(model, slot, i, body));
  }
  for (size_t i = 0; i < kind.derived.size(); ++i) {
    const Derived& derived = kind.derived[i];
    NamedValue& value = info.values.emplace_back(NamedValue{derived.name, NamedValue::Role::Derived,
                                                            to_double(body.derived[i]),
                                                            -maths::infinity(), maths::infinity()});
    if (derived.list) value.label = value_text(model, derived.list, value.value);
  }
  for (size_t i = 0; i < kind.bags.size(); ++i) info.bags.push_back(bag_of(kind, i, body));
  info.conceived = body.conceived;
  if (!body.dna.empty()) {
    info.dna_hash = hash_text(hash_bytes(info.genome.dna)).substr(0, kDnaHashDigits);
  }
  info.shape = kind.look.shape;
  info.size = body.size;
  info.color = body.color;
  info.frame = body.frame;
  return info;
}

std::optional<AgentInfo> agent_info(const Model& model, const WorldState& state,
                                    const AgentId& agent) {
  const FloatMode mode;
  const KindId kind = kind_named(model, agent.kind);
  const std::optional<ref::Body> body = ref::body_of(model, state, kind, agent.id);
  if (!body) return std::nullopt;
  return agent_info_of(model, model.kinds[kind], agent.id, *body);
}

AgentInfo preview_agent(const Model& model, const Setup& setup, const Genome& genome) {
  const FloatMode mode;
  WorldState state = {setup, {}, std::vector<double>(model.world.vars.size()), {}};
  for (const Kind& kind : model.kinds) {
    state.kinds.emplace_back().columns.resize(fields_of(model, kind).size());
  }
  std::vector<uint32_t> vars(state.vars.size());
  for (uint32_t i = 0; i < vars.size(); ++i) vars[i] = i;
  ref::start_world_vars(model, vars, state);
  add_newborns(model, genome, 1, state);
  return agent_info(model, state, {genome.kind, 0}).value();
}

}  // namespace droves
