// The claims of one phase, which may be settled in several rounds.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "kernels/lower/lottery.h"
#include "kernels/lower/deferred_writes.h"
#include "kernels/lower/pairing.h"

namespace droves::kernels {

/// A claim, made where the scope is used.
struct Attempt {
  Scope claimant;
  const Claim* claim = nullptr;
};

/// What a later program needs to honour an agent's claim.
struct Stake {
  Receipt receipt;
  Kept resource;
  Kept owner;
};

class Claims {
 public:
  /// Says where a claim on this agent is bound to lose.
  using Doomed = std::function<Value(Builder&, Remote)>;

  Claims(const Model& model, Plan& plan) : model_(model), plan_(plan), pairing_(model, plan) {}

  /// At most one of the attempts may be made on any row.
  Stake enter(Builder& code, std::span<const Attempt> attempts, const Doomed& doomed);
  /// Ends a round, after the programs that entered it.
  void hold(Stage& stage);
  /// Makes the write of a claim that was won where the scope is used. If `early`, a later round of
  /// this phase allows for it.
  void apply_grant(const Scope& winner, const Claim& claim, const Stake& stake, Mail& mail,
                   bool early = false);

  /// The steps that must open the stage. They read nobody else, and must not be redirected by
  /// `read_as_begun`.
  Stage& opening() { return opening_; }
  Pairing& pairing() { return pairing_; }

 private:
  /// A var or a link that is claimed. The columns are in the table of whoever is claimed on.
  struct Stock {
    uint32_t number = 0;
    KeptNumber least = {};
    KeptNumber most = {};
    Kept slots = {};               ///< Of the bag that a var is in.
    ColumnId holders = kNoColumn;  ///< Of a link.
    ColumnId taken = kNoColumn;    ///< Exact sums of what was granted early.
    ColumnId added = kNoColumn;
  };

  Stock& var_stock(Owner owner, uint32_t slot);
  Stock& link_stock(KindId kind, uint32_t link);
  Bid bid_for_var(const Scope& claimant, const Statement& claim, Value ref, Value& resource);
  Bid bid_for_link(const Scope& claimant, const Statement& claim, Value ref);
  Value spare_slots(Builder& code, Remote owner, const Bag& bag);
  void remember(Builder& code, Owner owner, Stock& resource, Value ref, Number amount);

  const Model& model_;
  Plan& plan_;
  Stage opening_;
  std::optional<Contest> contest_;
  Pairing pairing_;
  std::map<std::pair<Owner, uint32_t>, Stock> vars_;
  std::map<std::pair<KindId, uint32_t>, Stock> links_;
};

}  // namespace droves::kernels
