#include "kernels/lower/lottery.h"

#include <algorithm>

#include "kernels/device/grants.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

static_assert(limits::kClaims <= 1U << (64 - kResourceShift) && limits::kKinds <= limits::kClaims);
static_assert(limits::kLongestWait < 1U << kLotBits);
static_assert(limits::kAgents < 1U << (kRoundedBit - kLotBits));

const Value kLost = whole(1);
const Value kWon = whole(2);

Value is_addition(const Bid& bid) { return bid.amount.high > 0.0F; }
Long bound_of(const Bid& bid) { return widen(select(is_addition(bid), bid.most, bid.least)); }

Value fits_alone(const Bid& bid) {
  const Value adds = is_addition(bid);
  const Long bound = bound_of(bid);
  const Long wide = compute_long(Opcode::WideAdd, bid.base, widen(bid.amount));
  const Long total = select(bid.is_rounded, widen(split(wide)), wide);
  return !select(adds, wide_less(bound, total), wide_less(total, bound));
}

Long pool_key(const Bid& bid, Value adds, Value lot) {
  const auto flag = [](Value truth, uint32_t bit) {
    return only_if(truth, whole(1U << (bit - 32)));
  };
  return {bid.owner << kLotBits | lot >> (32 - kLotBits),
          bid.resource << (kResourceShift - 32) | flag(adds, kAddsBit) |
              flag(bid.is_rounded, kRoundedBit) | bid.owner >> (32 - kLotBits)};
}

}  // namespace

void Bid::merge(const Bid& other) {
  if (made.is_zero()) {
    *this = other;
    return;
  }
  for (const auto part :
       {&Bid::resource, &Bid::owner, &Bid::is_rounded, &Bid::good, &Bid::stack, &Bid::spare}) {
    this->*part = select(other.made, other.*part, this->*part);
  }
  for (const auto part : {&Bid::amount, &Bid::least, &Bid::most})
    this->*part = select(other.made, other.*part, this->*part);
  base = select(other.made, other.base, base);
  made = made | other.made;
}

Value could_all_win(std::span<const Bid> bids) {
  Value all = kTrue;
  for (const Bid& bid : bids) all = all & ((!bid.made) | (nonzero(bid.owner) & fits_alone(bid)));
  return all;
}

Value BidResult::won(Builder& code) const { return same(code.get(outcome), kWon); }
Value BidResult::lost(Builder& code) const { return same(code.get(outcome), kLost); }
void BidResult::grant(Builder& code, Value when) const { code.set_if(when, outcome, kWon); }

BidResult Lottery::enter(Builder& code, std::string_view lottery, const Bid& bid,
                         std::optional<Value> waited) {
  if (bid.made.is_zero()) return {};
  append(code, lottery, bid, waited, kTrue);
  return entries_.back().result;
}

std::vector<BidResult> Lottery::enter_together(Builder& code, std::string_view lottery,
                                               std::span<const Bid> bids) {
  const BidLayout& queue = lowered_.layout.bids;
  const Value may_win = bids.size() > 1 ? could_all_win(bids) : kTrue;
  Value is_joint = kFalse;
  for (const Bid& bid : bids.subspan(1)) is_joint = is_joint | bid.made;
  has_joint_bids_ = has_joint_bids_ || !is_joint.is_zero();
  const Value number = whole(static_cast<uint32_t>(entries_.size()) << 1U);
  std::vector<BidResult> results(bids.size());
  for (size_t i = 0; i < bids.size(); ++i) {
    if (bids[i].made.is_zero()) continue;
    const Value row = append(code, lottery, bids[i], {}, may_win);
    results[i] = entries_.back().result;
    if (queue.turns == kNoColumn) continue;
    const Value world = code.world_ref();
    const Value lot = Scope{code}.ticket(lottery).high >> (32 - kLotBits);
    code.scatter(queue.turns, row, Long{world << kLotBits | lot, world >> (32 - kLotBits)});
    code.scatter(queue.claims, row, Long{number | only_if(is_joint, whole(1)), code.own_ref()});
  }
  return results;
}

Value Lottery::append(Builder& code, std::string_view lottery, const Bid& bid,
                      std::optional<Value> waited, Value may_win) {
  const KindId kind = code.owner.value();
  const Value adds = is_addition(bid);
  const Long bound = bound_of(bid);
  const Long ticket = Scope{code}.ticket(lottery);
  const BidResult result = {code.add_column(), code.hand_over(bid.amount)};
  entries_.push_back({kind, result});
  code.set(result.outcome, only_if(bid.made, kLost));

  // Those that are sure to lose stay out of the queue. Equal lots go by kind, rank and entry.
  if (bids_ == kNoColumn) bids_ = lowered_.layout.add_counter(kStatusTable);
  const BidLayout& queue = lowered_.layout.bids;
  const Value number = whole(static_cast<uint32_t>(entries_.size()));
  const Value row = code.append(bids_, bid.made & nonzero(bid.owner) & fits_alone(bid) & may_win);
  code.scatter(queue.keys, row,
               pool_key(bid, adds, waited ? ~*waited << (32 - kLotBits) : ticket.high));
  code.scatter(
      queue.ties, row,
      waited ? ticket : Long{ticket.low << 16 | number, whole(kind << 16U) | ticket.low >> 16});
  code.scatter(queue.bidders, row, Long{code.own_ref(), number});
  code.scatter(queue.bases, row, bid.base);
  code.scatter(queue.amounts, row, Long{bid.amount.high, bid.amount.low});
  code.scatter(queue.bounds, row, bound);
  for (const auto& [column, value] : {std::pair{queue.granted, kFalse},
                                      {queue.bags[0], bid.good},
                                      {queue.bags[1], bid.stack},
                                      {queue.bags[2], bid.spare}})
    code.scatter(column, row, value);

  const auto bids = static_cast<uint32_t>(std::ranges::count(entries_, kind, &Entry::kind));
  lowered_.most_bids[kind] = std::max(lowered_.most_bids[kind], bids);
  return row;
}

void Lottery::hold(Stage& stage) {
  if (entries_.empty()) return;
  const BidLayout& queue = lowered_.layout.bids;
  const Domain bids = {.table = kBidTable, .size = bids_};
  stage.steps.emplace_back(Sort{bids, queue.keys, queue.ties, queue.order});
  stage.steps.emplace_back(Granting{bids, has_joint_bids_ ? GrantPass::ByPool : GrantPass::Only});
  if (has_joint_bids_) {
    stage.steps.emplace_back(Sort{bids, queue.turns, queue.ties, queue.order});
    stage.steps.emplace_back(Granting{bids, GrantPass::ByTurn});
  }

  Builder answer(lowered_, std::nullopt);
  const Long bidder = answer.follow_long(queue.bidders, answer.own_ref());
  for (uint32_t i = 0; i < entries_.size(); ++i) {
    const Value won = answer.get(queue.granted) & same(bidder.high, whole(i + 1));
    answer.scatter(entries_[i].result.outcome, only_if(won, bidder.low), kWon);
  }
  answer.finish_into(stage, bids);
  stage.steps.emplace_back(Fill{bids_, 0});
}

}  // namespace droves::kernels
