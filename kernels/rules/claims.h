// The claims of one phase, which may be settled in several contests.
#pragma once

#include "kernels/rules/contest.h"
#include "kernels/rules/mail.h"

namespace droves::kernels {

class Claims {
 public:
  Claims(const Model& model, Plan& plan) : model_(model), plan_(plan) {}

  /// Made where the scope is used.
  Bid bid(const Scope& claimant, const Claim& claim);
  /// Posts the write of a claim that was won where the scope is used.
  static void honour(const Scope& winner, const Claim& claim, const Receipt& receipt, Mail& mail);
  /// The same, when a later contest of this phase must allow for it.
  void honour_early(const Scope& winner, const Claim& claim, const Receipt& receipt, Mail& mail);

  /// The steps that must open the stage. They read nobody else, and must not be redirected by
  /// `read_as_begun`.
  const Stage& opening() const { return opening_; }

 private:
  /// A var that is claimed. The columns are in its owner's table.
  struct Stock {
    uint32_t number = 0;
    Kept low = {};
    Kept high = {};
    ColumnId taken = kNoColumn;  ///< Exact sums of what was granted early.
    ColumnId added = kNoColumn;
  };

  Stock& stock_of(Owner owner, uint32_t slot);

  const Model& model_;
  Plan& plan_;
  Stage opening_;
  std::map<std::pair<Owner, uint32_t>, Stock> stocks_;
};

}  // namespace droves::kernels
