// Lowers claims: writes that are granted only if they fit. A phase may settle its claims in several
// rounds.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "kernels/lower/deferred_writes.h"
#include "kernels/lower/lottery.h"

namespace droves::kernels {

/// Claims on mutual links: see pairing.cpp.
class Pairing {
 public:
  explicit Pairing(LoweredModel& lowered) : lowered_(lowered) {}

  /// A claim on the agent at `to`, unless that is 0. The result must say that it has lost so far.
  void propose(Builder& code, uint32_t link, Value to, const BidResult& result, Stage& opening);
  /// Ends a round, after the programs that proposed.
  void decide(Stage& stage);
  /// Notes that some statement empties its own end.
  void may_part(KindId kind, uint32_t link) { touched_.insert({kind, link}); }
  /// Ends the phase: sets, or empties, the other ends.
  void settle(Stage& stage) const;

 private:
  using End = std::pair<KindId, uint32_t>;  ///< A kind, and one of its links.

  struct Outcomes {
    ColumnId proposer = kNoColumn;  ///< Not 0 for one whose own claim has won.
    ColumnId accepted = kNoColumn;  ///< The ref of one whose claim on it has won.
  };
  struct Round {
    ColumnId tickets = kNoColumn;
    Value proposed;  ///< Only an agent's first claim counts.
    std::vector<std::pair<ColumnId, BidResult>> proposals;
  };

  LoweredModel& lowered_;
  std::map<End, Outcomes> outcomes_;
  std::map<End, Round> round_;
  std::set<End> touched_;
};

/// A claim, made where the scope is used.
struct Attempt {
  Scope claimant;
  const Claim* claim = nullptr;
  /// If it must win a kill too: its target, by kind, wherever no other killer is sure to come
  /// first.
  std::vector<AgentRef> victims = {};
};

/// What a later program needs to apply an agent's claim.
struct ClaimEntry {
  struct Part {
    BidResult result;
    Kept resource;
    Kept owner;
  };

  std::vector<Part> parts;  ///< Its writes, and then any kill.
  /// For a claim with a kill, in the program that entered it: where it has a chance.
  Value could_win = {};

  Value won(Builder& code) const;
  Value lost(Builder& code) const;
};

class Claims {
 public:
  /// Says where this claimant's claim on this agent is bound to lose.
  using IsDying = std::function<Value(const Scope&, AgentRef)>;

  explicit Claims(LoweredModel& lowered) : lowered_(lowered), pairing_(lowered) {}

  /// At most one of the attempts may be made on any row.
  ClaimEntry enter(Builder& code, std::span<const Attempt> attempts, const IsDying& is_dying);
  /// Ends a round, after the programs that entered it.
  void hold(Stage& stage);
  /// Makes the write of a claim that was won where the scope is used. If `early`, a later round of
  /// this phase allows for it.
  void apply_grant(const Scope& winner, const Claim& claim, const ClaimEntry& entry,
                   DeferredWrites& writes, bool early = false);

  /// The steps that must open the stage. They read nobody else, and must not be redirected by
  /// `double_buffer`.
  Stage& opening() { return opening_; }
  Pairing& pairing() { return pairing_; }

 private:
  /// A var or a link that is claimed. The columns are in the table of whoever is claimed on.
  struct Resource {
    uint32_t number = 0;
    KeptNumber least = {};
    KeptNumber most = {};
    Kept slots = {};               ///< Of the bag that a var is in.
    ColumnId holders = kNoColumn;  ///< Of a link.
    ColumnId taken = kNoColumn;    ///< Exact sums of what was granted early.
    ColumnId added = kNoColumn;
  };

  uint32_t next_number() const {
    return static_cast<uint32_t>(vars_.size() + links_.size() + lives_.size());
  }
  Resource& var_resource(Owner owner, uint32_t slot);
  Resource& link_resource(KindId kind, uint32_t link);
  Bid bid_for_var(const Scope& claimant, const Statement& claim, Value ref, Value& resource);
  Bid bid_for_link(const Scope& claimant, const Statement& claim, Value ref, Value& resource);
  Bid bid_for_life(std::span<const Attempt> attempts);
  void apply_link(const Scope& winner, const Statement& claim, const ClaimEntry::Part& part,
                  bool early);
  Value spare_slots(Builder& code, AgentRef owner, const Bag& bag);
  void remember(Builder& code, Owner owner, Resource& resource, Value ref, Number amount);

  LoweredModel& lowered_;
  Stage opening_;
  std::optional<Lottery> lottery_;
  Pairing pairing_;
  std::map<std::pair<Owner, uint32_t>, Resource> vars_;
  std::map<std::pair<KindId, uint32_t>, Resource> links_;
  std::map<KindId, uint32_t> lives_;  ///< The resource numbers of the kinds that are killed.
};

}  // namespace droves::kernels
