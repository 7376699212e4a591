// Compiles the `claim` of an action or a rule: one write, or a list that is granted as a whole.
#include <algorithm>

#include "host/scenario/compile/statements.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

/// The statements that stand for one in a claim. Empty if it cannot be claimed.
Statements as_claimed(const Kind& claimant, Statement statement) {
  using enum Statement::Type;
  if (statement.type == SetLink) {
    Statements parts;
    for (const auto& [link, to] : statement.links) {
      if (to.empty()) continue;
      parts.push_back({.type = SetLink,
                       .index = link,
                       .value = statement.value,
                       .whose = claimant.links[link].of,
                       .to = to});
    }
    return parts;
  }
  if (statement.type == Assign) statement.type = WriteAgent;
  const bool is_var = statement.type == WriteWorld ||
                      (statement.type == WriteAgent && statement.index >= kFirstGeneSlot);
  const bool is_change =
      statement.assignment == Assignment::Add || statement.assignment == Assignment::Subtract;
  return is_var && is_change ? Statements{statement} : Statements{};
}

/// Reports the claim that takes the scenario past the limit.
void count_claims(const Lowering& lowering, size_t more) {
  size_t& claims = lowering.context.claims;
  if (claims <= limits::kClaims && claims + more > limits::kClaims)
    fail(lowering, 0, "a scenario may have at most {} claims", limits::kClaims);
  claims += more;
}

void note_claimed_var(const Lowering& lowering, const Statement& write) {
  Context& context = lowering.context;
  const std::vector<VarSymbol>& vars = context.symbols.variables_of(
      write.type == Statement::Type::WriteWorld ? std::nullopt : std::optional(write.whose));
  const VarSymbol& var =
      *std::prev(std::ranges::upper_bound(vars, write.index, {}, &VarSymbol::first));
  // Whether the claim fits depends on the var, so that counts as read.
  context.read.insert(var.entry);
  // A bag's additions share its first good's lottery.
  count_claims(lowering, write.span + (write.index != var.first ? 1 : 0));
}

void note_claimed_link(const Lowering& lowering, const Statement& write, const Claim& earlier,
                       bool is_joint) {
  const std::vector<Link>& links = lowering.context.model.kinds[lowering.scope.kind.value()].links;
  const std::string_view name = links[write.index].declared_name();
  const auto sets_it_too = [&](const Statement& other) {
    return other.type == write.type && other.part != write.part &&
           links[other.index].declared_name() == name;
  };
  if (links[write.index].type == Link::Type::Mutual && is_joint) {
    fail(lowering, 0, "'{}' is mutual, so its claim cannot go with another claim or a kill", name);
  } else if (std::ranges::any_of(earlier, sets_it_too)) {
    fail(lowering, 0, "'{}' is set twice", name);
  }
  count_claims(lowering, 1);
}

void add_writes(const Lowering& lowering, bool is_joint, Claim& claim) {
  const Kind& claimant = lowering.context.model.kinds[lowering.scope.kind.value()];
  const uint32_t first_part = claim_parts(claim);
  for (const Statement& statement : lower_text(lowering)) {
    Statements writes = as_claimed(claimant, statement);
    if (writes.empty()) {
      fail(lowering, 0,
           "a claim takes from a var, adds to one or sets a link, as in 'target.food -= 1', "
           "'world.guests += 1' or 'home = target'");
      return;
    }
    for (Statement& write : writes) {
      write.part = first_part + statement.part;
      if (write.type == Statement::Type::SetLink) {
        note_claimed_link(lowering, write, claim, is_joint);
      } else {
        note_claimed_var(lowering, write);
      }
      claim.push_back(std::move(write));
    }
  }
}

}  // namespace

Claim compile_claim(const Section& section, size_t victims) {
  Context& context = section.context();
  const std::span<const Value> items = one_or_many(section.table().find("claim"));
  RandomStreams streams = section.streams("claim");
  Claim claim;
  for (const Value& item : items) {
    if (context.claims > limits::kClaims || !expect(item, Value::Type::Text, context.diagnostics))
      continue;
    const Lowering lowering{context, item, section.scope(), streams};
    if (&item == items.data()) count_claims(lowering, victims);
    add_writes(lowering, items.size() > 1 || victims != 0, claim);
  }
  return claim;
}

}  // namespace droves::loader
