#include "model/expr.h"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace droves {
namespace {

uint32_t uses_of(Who who) {
  switch (who) {
    case Who::Self: return uses::kSelf;
    case Who::Other: return uses::kOther;
    case Who::Target: return uses::kTarget;
    case Who::Find: return uses::kSense;
  }
  return 0;
}

uint32_t uses_of(Subject subject) {
  return uses_of(subject.who) | (subject.hops() != 0 ? uses::kLink : 0);
}

uint32_t uses_of(Salt salt) {
  switch (salt) {
    case Salt::None: return 0;
    case Salt::OtherId: return uses::kOther;
    case Salt::ChildIndex: return uses::kChild;
  }
  return 0;
}

uint32_t own_uses(const Expr& expr) {
  switch (expr.form) {
    case Form::Constant:
    case Form::Same:
    case Form::Point:
    case Form::Around:
    case Form::Operation: return 0;
    case Form::Param: return uses::kParam;
    case Form::Width:
    case Form::Height:
    case Form::Tick:
    case Form::Day:
    case Form::Time:
    case Form::Noise:
    case Form::LookUp:
    case Form::TableSize:
    case Form::Clear:
    case Form::WorldVar: return uses::kWorld;
    case Form::Sample: return uses::kWorld | uses::kLink;
    case Form::Aggregate: return uses::kAggregate;
    case Form::Slot:
    case Form::Id:
    case Form::Age:
    case Form::Generation:
    case Form::Index:
    case Form::Moved:
    case Form::Skipped:
    case Form::Allowance:
    case Form::Doing:
    case Form::Performing:
    case Form::Dna:
    case Form::Found:
    case Form::Conceived:
    case Form::Refused:
    case Form::Tally:
    case Form::Sum:
    case Form::Memory:
    case Form::Count: return uses_of(expr.subject);
    case Form::Cooldown: return uses::kWorld | uses_of(expr.subject);
    case Form::Free: return uses::kFree | uses_of(expr.subject);
    case Form::Offset:
    case Form::Distance: return uses_of(expr.subject.holder()) | uses_of(expr.subject);
    case Form::Random:
    case Form::Luck:
    case Form::Normal: return uses::kDraw | uses_of(expr.subject) | uses_of(expr.salt);
    case Form::Travel: return uses::kTravel;
    case Form::ChildIndex: return uses::kChild;
  }
  return 0;
}

}  // namespace

Subject Subject::through(uint32_t link) const {
  Subject further = *this;
  further.via.at(hops()) = static_cast<uint16_t>(link + 1);
  return further;
}

Subject Subject::holder() const {
  if (hops() == 0) return {};
  Subject nearer = *this;
  nearer.via[hops() - 1] = 0;
  return nearer;
}

ExprId ExprPool::add(const Expr& expr) {
  const Key key{expr.form,    expr.op,    expr.salt,
                expr.subject, expr.index, join_words(to_bits(expr.value), to_bits(expr.low)),
                expr.stream,  expr.args};
  const auto [found, fresh] = known_.try_emplace(key, static_cast<ExprId>(nodes_.size()));
  if (!fresh) return found->second;

  Node node{expr, own_uses(expr), 1, 1};
  for (const ExprId arg : expr.args) {
    if (arg == kNoExpr) continue;
    node.uses |= uses(arg);
    node.tree_size = maths::saturating_add(node.tree_size, tree_size(arg));
    node.depth = std::max(node.depth, depth(arg) + 1);
  }
  nodes_.push_back(node);
  return found->second;
}

ExprId ExprPool::constant(double value) {
  const auto [high, low] = from_double(as_given(value));
  return add({.value = high, .low = low});
}

ExprId ExprPool::operation(Op op, ExprId a, ExprId b, ExprId c) {
  return add({.form = Form::Operation, .op = op, .args = {a, b, c}});
}

std::vector<ExprId> ExprPool::terms(ExprId id) const {
  const Expr& expr = (*this)[id];
  if (expr.form != Form::Operation || expr.op != Op::And) return {id};
  std::vector<ExprId> all = terms(expr.args[0]);
  for (const ExprId term : terms(expr.args[1])) all.push_back(term);
  return all;
}

std::vector<ExprId> ExprPool::nodes_of(std::vector<ExprId> roots) const {
  std::set<ExprId> seen;
  while (!roots.empty()) {
    const ExprId id = roots.back();
    roots.pop_back();
    if (id != kNoExpr && seen.insert(id).second)
      roots.insert(roots.end(), nodes_[id].expr.args.begin(), nodes_[id].expr.args.end());
  }
  return {seen.begin(), seen.end()};
}

double ExprPool::evaluate(ExprId id, std::span<const double> params) const {
  return to_double(work_out(id, params));
}

DoubleFloat ExprPool::work_out(ExprId id, std::span<const double> params) const {
  if (id == kNoExpr) return {};
  const Expr& expr = (*this)[id];
  if (expr.form == Form::Constant) return {expr.value, expr.low};
  if (expr.form == Form::Param) return from_double(params[expr.index]);
  if (expr.form != Form::Operation) throw std::logic_error("the expression needs a running world");
  return extended::evaluate(expr.op, work_out(expr.args[0], params), work_out(expr.args[1], params),
                            work_out(expr.args[2], params));
}

}  // namespace droves
