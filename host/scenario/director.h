// Says where to read the state of a scenario's directors. The loader lowers each to vars, metrics
// and dusk rules, so the engines know nothing of them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/model.h"

namespace droves {

struct Director {
  /// Its expressions are evaluated on the subject.
  struct Lever {
    std::string name;
    ExprId setting = kNoExpr;
    ExprId min = kNoExpr;  ///< The lever's own ends, within the bounds of its var.
    ExprId max = kNoExpr;
  };

  /// The world, or each agent of one kind. All but `place` are as of the last dusk.
  struct Subject {
    std::optional<KindId> kind;
    ExprId active = kNoExpr;  ///< It was measured.
    std::array<ExprId, 2> place = {kNoExpr, kNoExpr};
    ExprId value = kNoExpr;
    ExprId low = kNoExpr;
    ExprId high = kNoExpr;
    ExprId push = kNoExpr;
    ExprId judged = kNoExpr;  ///< Its days of grace are over.
    ExprId stuck = kNoExpr;
    std::vector<Lever> levers = {};
  };

  std::string name;
  Location location;
  std::vector<Subject> subjects = {};
  uint32_t stuck_days = 0;  ///< A world var that counts the days on which some subject is stuck.
};

}  // namespace droves
