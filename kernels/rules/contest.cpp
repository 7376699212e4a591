#include "kernels/rules/contest.h"

#include <algorithm>

#include "kernels/grants.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

static_assert(limits::kClaims <= 1U << (64 - kStockShift) && limits::kKinds <= limits::kClaims);
static_assert(limits::kAgents < 1U << (kFloat32Bit - kLotBits));

const Value kLost = whole(1);
const Value kWon = whole(2);

Value fits_alone(const Bid& bid, Value adds, Value bound) {
  const Long wide = compute_long(Code::WideAdd, bid.base, widen(bid.amount));
  const Long total = select(bid.is_float32, widen(narrow(wide)), wide);
  return !select(adds, wide_less(widen(bound), total), wide_less(total, widen(bound)));
}

Long pool_key(const Bid& bid, Value adds, Value lot) {
  const auto flag = [](Value truth, uint32_t bit) {
    return only_if(truth, whole(1U << (bit - 32)));
  };
  return {bid.owner << kLotBits | lot >> (32 - kLotBits),
          bid.stock << (kStockShift - 32) | flag(adds, kAddsBit) |
              flag(bid.is_float32, kFloat32Bit) | bid.owner >> (32 - kLotBits)};
}

}  // namespace

void Bid::merge(const Bid& other) {
  if (made.is_zero()) {
    *this = other;
    return;
  }
  for (const auto part : {&Bid::stock, &Bid::owner, &Bid::amount, &Bid::low, &Bid::high,
                          &Bid::is_float32, &Bid::good, &Bid::stack, &Bid::spare}) {
    this->*part = select(other.made, other.*part, this->*part);
  }
  base = select(other.made, other.base, base);
  made = made | other.made;
}

Value Receipt::won(Builder& code) const { return same(code.get(outcome), kWon); }
Value Receipt::lost(Builder& code) const { return same(code.get(outcome), kLost); }
void Receipt::grant(Builder& code, Value when) const { code.set_if(when, outcome, kWon); }

Receipt Contest::enter(Builder& code, std::string_view lottery, const Bid& bid) {
  if (bid.made.is_zero()) return {};
  const KindId kind = code.owner.value();
  const Value adds = bid.amount > 0.0F;
  const Value bound = select(adds, bid.high, bid.low);
  const Long ticket = Scope{code}.ticket(lottery);
  const Long key = pool_key(bid, adds, ticket.high);
  Entry& entry = entries_.emplace_back(Entry{kind,
                                             {code.keep(key.low), code.keep(key.high)},
                                             {code.keep(bid.base.low), code.keep(bid.base.high)},
                                             code.keep(bound),
                                             {code.add_column(), code.keep(bid.amount)}});
  if (!bid.good.is_zero())
    entry.bag = {code.keep(bid.good), code.keep(bid.stack), code.keep(bid.spare)};
  code.set(entry.receipt.outcome, only_if(bid.made, kLost));

  // The first sort is by kind, rank and entry. Those that are sure to lose stay out of the line.
  const Value number = whole(static_cast<uint32_t>(entries_.size()));
  const Value in_line = bid.made & nonzero(bid.owner) & fits_alone(bid, adds, bound);
  code.effect(Code::Request, plan_.layout.bids.keys, only_if(in_line, number),
              ticket.low << 16 | number, whole(kind << 16U) | ticket.low >> 16,
              whole(kBidsCounter));
  const auto bids = static_cast<uint32_t>(std::ranges::count(entries_, kind, &Entry::kind));
  plan_.most_bids[kind] = std::max(plan_.most_bids[kind], bids);
  return entry.receipt;
}

template <class Visit>
void Contest::each_entry(Builder& line, Visit visit) const {
  const Long bidder = line.follow_long(plan_.layout.bids.bidders, line.own_ref());
  for (uint32_t i = 0; i < entries_.size(); ++i) {
    visit(entries_[i], only_if(same(bidder.high, whole(i + 1)), bidder.low));
  }
}

void Contest::hold(Stage& stage) {
  if (entries_.empty()) return;
  const BidLayout& line = plan_.layout.bids;
  // A row is one entry's, and the others read 0 there.
  const auto fetch = [&](Builder& code, auto column_of) {
    Value value;
    each_entry(code, [&](const Entry& entry, Value ref) {
      value = value | code.follow(column_of(entry), ref);
    });
    return value;
  };
  const auto fetch_long = [&](Builder& code, ColumnId into, LongColumns Entry::* columns) {
    const Value low = fetch(code, [&](const Entry& entry) { return (entry.*columns).low; });
    const Value high = fetch(code, [&](const Entry& entry) { return (entry.*columns).high; });
    code.effect(Code::StoreLong, into, low, high);
  };

  Builder keying(model_, plan_, std::nullopt);
  fetch_long(keying, line.keys, &Entry::key);

  Builder terms(model_, plan_, std::nullopt);
  fetch_long(terms, line.bases, &Entry::base);
  terms.set(line.amounts, fetch(terms, [](const Entry& entry) { return entry.receipt.amount; }));
  terms.set(line.bounds, fetch(terms, [](const Entry& entry) { return entry.bound; }));
  terms.set(line.granted, {});
  for (size_t i = 0; i < line.bags.size(); ++i) {
    terms.set(line.bags[i], fetch(terms, [&](const Entry& entry) { return entry.bag[i]; }));
  }

  Builder answer(model_, plan_, std::nullopt);
  each_entry(answer, [&](const Entry& entry, Value ref) {
    answer.effect(Code::Scatter, entry.receipt.outcome, only_if(answer.get(line.granted), ref),
                  kWon);
  });
  stage.steps.emplace_back(Lottery{keying.finish(), terms.finish(), answer.finish()});
}

}  // namespace droves::kernels
