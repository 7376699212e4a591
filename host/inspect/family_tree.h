// The family tree of one species, built from its lineage. As branches die out it is pruned to the
// ancestry of the living, so its memory follows the population and not the number of births.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "host/inspect/lineage.h"

namespace droves {

/// A species is a kind that gives birth to its own kind, or several that give birth to each other,
/// such as hens and eggs.
std::vector<std::vector<KindId>> species_of(const Model& model);

/// It follows each agent's first parent.
class FamilyTree {
 public:
  /// A family of at most this many agents, living or dead, is also kept whole.
  static constexpr size_t kMostMembers = 100;

  struct Member {
    Kinship birth;
    std::optional<size_t> parent = {};  ///< An earlier member.
    std::optional<Kinship> death = {};
  };

  /// An agent and all its descendants, less those that are in the clades that branch from it.
  struct Clade {
    KindId kind = 0;
    uint64_t id = 0;
    uint32_t since = 0;
    std::optional<size_t> parent = {};  ///< An earlier clade.
    std::vector<uint64_t> sizes = {};   ///< At each of `Clades::times`.
  };

  struct Clades {
    std::vector<uint32_t> times;
    std::vector<Clade> largest;
    std::vector<uint64_t> others;   ///< The size of all other lines that have survivors.
    std::vector<uint64_t> extinct;  ///< Likewise of those whose founder has no descendant left.
    std::vector<uint32_t> by_node;  ///< For `clade_of`.
  };

  FamilyTree(const std::vector<KindId>& kinds, uint32_t first_time);

  /// In the order of the lineage. Rows of other kinds are ignored.
  void add(const Kinship& row);

  std::vector<KindId> kinds() const;
  uint32_t first_time() const { return first_time_; }
  /// All who have lived.
  uint64_t agents() const { return agents_; }
  /// Empty if there have been too many.
  const std::vector<Member>& members() const { return members_; }
  /// What it keeps of the rest: fewer than two nodes for each of the living.
  size_t nodes() const { return nodes_.size() - free_.size(); }

  /// Divides the tree into at most so many clades, which are those with the most survivors. Where a
  /// line forks, the branch with more survivors carries on its clade.
  Clades clades(size_t most, uint32_t now) const;
  /// Which of the largest a living agent is in, if any.
  std::optional<size_t> clade_of(const Clades& clades, KindId kind, uint64_t id) const;

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;

  /// Births less deaths, up to a time that counts from the first.
  struct Growth {
    uint64_t time = 0;
    int64_t by = 0;
  };
  using History = std::vector<Growth>;

  /// A stretch of ancestry without a fork, with the side branches that have died out.
  struct Node {
    uint64_t id = 0;  ///< Of the first agent on it, as are the next two.
    KindId kind = 0;
    uint32_t since = 0;
    uint32_t parent = kNoNode;
    uint32_t children = 0;
    uint32_t children_xor = 0;  ///< Of their indices, so it is the index of an only child.
    bool is_alive = false;      ///< The last agent on it is.
    History history = {};
  };

  void add_member(const Kinship& row);
  void add_birth(const Kinship& row);
  void prune(uint32_t index);
  void release(uint32_t index);
  void merge(History& into, const History& more) const;
  /// The nodes in use, each after its children.
  std::vector<uint32_t> leaves_first() const;
  std::vector<uint32_t> founders_of_clades(const std::vector<uint32_t>& order, size_t most) const;

  uint32_t first_time_;
  uint64_t step_ = 1;  ///< The times of histories are rounded up to multiples of it.
  uint64_t agents_ = 0;
  std::vector<Member> members_;
  std::map<KindId, std::unordered_map<uint64_t, uint32_t>> living_;  ///< Their nodes, by id.
  std::vector<Node> nodes_;
  std::vector<uint32_t> free_;
  History extinct_;
};

}  // namespace droves
