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
  std::optional<uint32_t> link = {};  ///< To be set just before the winner's statements run.
  Reference to = 0;

  void apply(Agent& winner) const {
    if (link) winner.links[*link] = to;
  }
};

class Claims {
 public:
  explicit Claims(World& world) : world_(world) {}

  /// A claim on any of the `dying` loses.
  void enter(const Scope& claimant, const Claim& claim, const std::set<AgentKey>& dying = {});
  /// Returns what each claim of this round has won, and queues the winners' writes in the world.
  std::vector<std::optional<Grant>> settle();
  /// After the phase: sets the other end of each mutual link that was won.
  void finish();

 private:
  struct Entry {
    AgentKey claimant;
    Grant grant = {};
    Ticket ticket = {};
    std::optional<Bid> bid = {};
    uint32_t slot = 0;
    bool is_proposal = false;  ///< A mutual claim that could win.
  };
  /// An agent, and one of its links.
  using End = std::pair<AgentKey, uint32_t>;

  void bid_for_var(const Scope& claimant, const Statement& claim, Entry& entry);
  void bid_for_link(const Scope& claimant, const Statement& claim, Entry& entry);
  Bid::InBag in_bag(const Scope& owner, const Bag& bag, uint32_t slot);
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
