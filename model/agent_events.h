// What happens to single agents, which an engine reports only if it is asked to.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/activity.h"

namespace droves {

struct News {
  enum class Type : uint8_t { Born, Died, Began, Ended };

  uint64_t id = 0;
  uint32_t tick = 0;
  KindId kind = 0;
  float x = 0;
  float y = 0;
  uint32_t which = 0;  ///< The cause of a death, or the action.
  Type type = Type::Born;
  Deed deed = Deed::Chosen;  ///< How an action ended.

  bool operator==(const News&) const = default;
};

/// What an entry in the books is news of, if anything.
constexpr std::optional<News::Type> news_of(Deed deed) {
  if (deed == Deed::Chosen) return News::Type::Began;
  const bool ends = deed == Deed::Finished || deed == Deed::Interrupted || deed >= Deed::NoTarget;
  return ends ? std::optional(News::Type::Ended) : std::nullopt;
}

/// Which news is wanted.
struct Interest {
  std::vector<uint8_t> types = {};  ///< By kind, or empty: a bit for each `News::Type`.

  bool wants(KindId kind) const { return kind < types.size() && types[kind] != 0; }
  bool wants(KindId kind, News::Type type) const {
    return wants(kind) && (types[kind] >> static_cast<uint32_t>(type) & 1U) != 0;
  }
  bool operator==(const Interest&) const = default;
};

/// The cause of a death that was brought about from outside.
inline uint32_t outside_cause(const Model& model) {
  return static_cast<uint32_t>(model.causes.size());
}

}  // namespace droves
