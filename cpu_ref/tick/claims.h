// Claims: writes that are granted only if they fit. A phase may settle its claims in several
// rounds.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "cpu_ref/tick/links.h"
#include "cpu_ref/tick/lottery.h"
#include "cpu_ref/tick/scope.h"
#include "model/sums.h"

namespace droves::ref {

/// What a claim has won.
struct Grant {
  std::map<uint32_t, Reference> links;  ///< To be set just before the winner's statements run.

  void apply(Agent& winner) const {
    for (const auto& [link, to] : links) winner.links[link] = to;
  }
};

/// The agent that a claimant must also be the one to kill.
struct Victim {
  AgentKey agent;
  bool is_taken = false;  ///< By a killer who has no claim, and a better ticket.
};

class Claims {
 public:
  explicit Claims(World& world) : world_(world) {}

  /// A claim on any of the `dying` but its own victim loses. Returns whether it enters the lottery.
  bool enter(const Scope& claimant, const Claim& claim, const std::set<AgentKey>& dying = {},
             const std::optional<Victim>& victim = {});
  /// Returns what each claim of this round has won, and queues the winners' writes in the world.
  std::vector<std::optional<Grant>> settle();
  /// After the phase: sets the other end of each mutual link that was won.
  void finish();

 private:
  struct Part {
    Bid bid;
    std::optional<uint32_t> slot = {};  ///< The var that it writes, if any.
  };
  struct Entry {
    AgentKey claimant;
    Grant grant = {};
    Ticket ticket = {};
    std::vector<Part> parts = {};  ///< Empty if it is bound to lose, or is a proposal.
    bool is_proposal = false;      ///< A mutual claim that could win.
  };
  /// An agent, and one of its links.
  using End = std::pair<AgentKey, uint32_t>;

  void bid_for_var(const Scope& claimant, const Statement& claim, Entry& entry);
  void bid_for_link(const Scope& claimant, const Statement& claim, Entry& entry);
  Bid::InBag in_bag(const Scope& owner, const Bag& bag, uint32_t slot);
  void grant(const Entry& entry);
  void settle_proposals(std::vector<std::optional<Grant>>& grants);

  World& world_;
  std::vector<Entry> entries_;
  std::map<Bid::Pool, ExactSum> granted_;
  std::map<std::pair<KindId, uint32_t>, Holders> holders_;  ///< By kind and link.
  std::set<End> proposed_;                                  ///< In this round.
  std::set<End> proposers_;           ///< The ends whose mutual claims have won.
  std::map<End, uint64_t> accepted_;  ///< The other end of each, with its proposer's id.
};

}  // namespace droves::ref
