// Compiles genes and vars: their values at birth, their bounds, and bags (inventories).
#include <fmt/format.h>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/keys.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

Section section_of(Context& context, std::optional<KindId> owner, const VarSymbol& var) {
  return birth_section(context, owner).child(var.is_gene ? "genes" : "vars").child(var.name);
}

Section section_of(Context& context, std::optional<KindId> owner, const VarSymbol& var,
                   uint32_t slot) {
  return section_of(context, owner, var).for_element(var.per, slot - var.first);
}

bool is_bag(const Section& section, std::optional<KindId> owner, const VarSymbol& var) {
  return owner && !var.is_gene && var.per.size() == 1 && var.slots <= limits::kGoods &&
         section.table().has("slots");
}

Bag compile_bag(Context& context, std::optional<KindId> owner, const VarSymbol& var) {
  const Section whole = section_of(context, owner, var);
  Bag bag = {
      std::string(var.name), var.first, operation(context, Op::Floor, whole.expr("slots", 0)), {}};
  for (uint32_t good = 0; good < var.slots; ++good) {
    const Section section =
        whole.in({.description = "a 'stack'", .running = false}).for_element(var.per, good);
    const Formula stack = section.element("stack", 1);
    const float size = value_at_load(context, stack.expr).value_or(1);
    if (!maths::is_finite(size) || size <= 0) {
      context.diagnostics.error(context.model.sites[stack.site].location,
                                "a stack holds more than 0, and less than inf, not {}", size);
    }
    bag.stacks.push_back(stack.expr);
  }
  return bag;
}

/// How much of this good fits in the slots that the other goods leave free.
ExprId space_for(Context& context, const Bag& bag, uint32_t slot) {
  ExprId left = bag.slots;
  for (uint32_t good = 0; good < bag.stacks.size(); ++good) {
    if (bag.first + good == slot) continue;
    const ExprId amount = context.model.exprs.add({.form = Form::Slot, .index = bag.first + good});
    left = operation(context, Op::Subtract, left,
                     ceiling(context, operation(context, Op::Divide, amount, bag.stacks[good])));
  }
  return operation(context, Op::Multiply, left, bag.stacks[slot - bag.first]);
}

std::optional<Need> compile_need(const Section& var) {
  if (!var.table().has("need")) return std::nullopt;
  const Section section = var.child("need");
  section.table().allow(keys::kNeed);
  if (section.table().entries().size() != 1) {
    var.error("need",
              "'need' is { above = THRESHOLD } or { below = THRESHOLD }: where it is unmet");
  }
  const bool above = section.table().has("above");
  return Need{section.element(above ? "above" : "below", 0).expr, above};
}

void check_keys(const Section& section, std::optional<KindId> owner, const VarSymbol& var) {
  const Table& table = section.table();
  if (var.is_gene) return table.allow(keys::kGene);
  if (!owner) return table.allow(keys::kWorldVar);
  table.allow(keys::kVar);
  if (!table.has("slots")) {
    if (table.has("stack"))
      section.error("stack", "only a bag has a 'stack': give this var 'slots'");
  } else if (!table.has("per")) {
    section.error("slots", "a bag needs 'per': the list of its goods");
  } else if (var.per.size() > 1) {
    section.error("slots", "a bag has one list of goods, not two");
  } else if (var.slots > limits::kGoods) {
    section.error("slots", "a bag may have at most {} goods, not {}", limits::kGoods, var.slots);
  }
}

void compile_mutation(const Section& gene, Slot& slot) {
  slot.chance = gene.element("chance", 0);
  slot.step = gene.element("step", 0);
  if (!gene.table().has("spread")) return;
  // A 0 lets a file switch off the key that it inherits.
  const Formula spread = gene.element("spread", 0);
  if (constant_value(gene.context(), spread.expr) == 0.0F) return;
  if (constant_value(gene.context(), slot.step.expr) != 0.0F)
    gene.error("spread", "a gene mutates by a 'step' or by a 'spread', so one of them must be 0");
  slot.step = spread;
  slot.is_normal = true;
}

Slot compile_slot(Context& context, std::optional<KindId> owner, const VarSymbol& var,
                  uint32_t index) {
  const Section section = section_of(context, owner, var, index);
  const std::string label = brackets_of(context.symbols, section.scope().bound.each);
  Slot slot = unbounded_slot(context, var.entry->key + label,
                             var.is_gene ? Slot::Role::Gene : Slot::Role::Var,
                             section.element("start", 0, var.list));
  slot.min = section
                 .element("min", var.list || is_bag(section, owner, var) ? 0 : -maths::infinity(),
                          var.list)
                 .expr;
  slot.max = max_of(context, owner, var, index);
  slot.site = add_site(context, {locate(var.entry->key_at), var.entry->path + label, slot.name});
  slot.list = var.list;
  if (section.table().has("updated")) slot.updated = section.element("updated", 0, var.list);
  if (var.is_gene) {
    compile_mutation(section, slot);
  } else if (owner) {
    slot.need = compile_need(section);
    if (slot.need) context.read.insert(var.entry);
  }
  return slot;
}

}  // namespace

Section birth_section(Context& context, std::optional<KindId> owner) {
  if (!owner) {
    return {context,
            context.symbols.world,
            {.description = "a world var's start or bounds", .bare_world_vars = true},
            "",
            ""};
  }
  const KindSymbols& kind = context.symbols.kinds[*owner];
  return {context,
          kind.table,
          {.description = "a value at birth, or its bounds", .kind = owner, .links = false},
          kind.name,
          ""};
}

Slot unbounded_slot(Context& context, std::string name, Slot::Role role, Formula start) {
  const Formula zero{constant(context, 0), start.site};
  return {.name = std::move(name),
          .role = role,
          .start = start,
          .min = constant(context, -maths::infinity()),
          .max = constant(context, maths::infinity()),
          .site = start.site,
          .chance = zero,
          .step = zero};
}

void compile_vars(Context& context, std::optional<KindId> owner, std::vector<Slot>& slots) {
  for (const VarSymbol& var : context.symbols.variables_of(owner)) {
    if (var.entry == nullptr) continue;
    const Section section = section_of(context, owner, var);
    check_keys(section, owner, var);
    for (uint32_t i = 0; i < var.slots; ++i)
      slots.push_back(compile_slot(context, owner, var, var.first + i));
    if (!is_bag(section, owner, var)) continue;
    const Bag bag = compile_bag(context, owner, var);
    std::vector<Bag>& bags = context.model.kinds[owner.value()].bags;
    for (Slot& good : std::span(slots).last(var.slots))
      good.bag = static_cast<uint32_t>(bags.size());
    bags.push_back(bag);
  }
}

ExprId max_of(Context& context, std::optional<KindId> owner, const VarSymbol& var, uint32_t slot) {
  if (const auto known = context.maxes.find({owner, slot}); known != context.maxes.end())
    return known->second;
  const Section section = section_of(context, owner, var, slot);
  const float last = var.list
                         ? static_cast<float>(context.symbols.lists[*var.list].labels.size() - 1)
                         : maths::infinity();
  ExprId most = section.element("max", last, var.list).expr;
  if (is_bag(section, owner, var)) {
    const ExprId space = space_for(context, compile_bag(context, owner, var), slot);
    most = constant_value(context, most) == maths::infinity()
               ? space
               : operation(context, Op::Min, most, space);
  }
  return context.maxes[{owner, slot}] = most;
}

}  // namespace droves::loader
