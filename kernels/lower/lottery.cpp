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

Value fits_alone(const Bid& bid, Value adds, Long bound) {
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

Value BidResult::won(Builder& code) const { return same(code.get(outcome), kWon); }
Value BidResult::lost(Builder& code) const { return same(code.get(outcome), kLost); }
void BidResult::grant(Builder& code, Value when) const { code.set_if(when, outcome, kWon); }

BidResult Lottery::enter(Builder& code, std::string_view lottery, const Bid& bid,
                         std::optional<Value> waited) {
  if (bid.made.is_zero()) return {};
  const KindId kind = code.owner.value();
  const Value adds = bid.amount.high > 0.0F;
  const Long bound = widen(select(adds, bid.most, bid.least));
  const Long ticket = Scope{code}.ticket(lottery);
  const BidResult result = {code.add_column(), code.hand_over(bid.amount)};
  entries_.push_back({kind, result});
  code.set(result.outcome, only_if(bid.made, kLost));

  // Those that are sure to lose stay out of the queue. Equal lots go by kind, rank and entry.
  if (bids_ == kNoColumn) bids_ = lowered_.layout.add_counter(kStatusTable);
  const BidLayout& queue = lowered_.layout.bids;
  const Value number = whole(static_cast<uint32_t>(entries_.size()));
  const Value row =
      code.append(bids_, bid.made & nonzero(bid.owner) & fits_alone(bid, adds, bound));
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
  return result;
}

void Lottery::hold(Stage& stage) {
  if (entries_.empty()) return;
  const BidLayout& queue = lowered_.layout.bids;
  const Domain bids = {.table = kBidTable, .size = bids_};
  stage.steps.emplace_back(Sort{bids, queue.keys, queue.ties, queue.order});
  stage.steps.emplace_back(Granting{bids});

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
