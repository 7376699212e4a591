// Reads agents for a game: whole columns, single values, and spatial queries by circle or box.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "host/capi/game.h"
#include "model/radix_sort.h"

namespace droves::capi {

struct Circle {
  float x, y, radius;
};

struct Box {
  float left, top, right, bottom;
};

/// Of one game. It keeps its working space, so that a steady read allocates next to nothing.
class AgentQuery {
 public:
  explicit AgentQuery(Game& game) : game_(game) {}

  struct Request {
    const Column* column = nullptr;
    void* to = nullptr;  ///< It has room for all of the kind.
    bool as_float64 = false;
  };

  void read(KindId kind, std::span<const Request> requests, bool by_id);
  /// Throws a NoSuchAgent.
  double value(KindId kind, uint64_t id, const Column& column);

  /// These leave ascending ids in `found`.
  void find(KindId kind, Circle circle, std::vector<uint64_t>& found);
  void find(KindId kind, Box box, std::vector<uint64_t>& found);

 private:
  struct Positions {
    uint64_t revision = 0;
    std::vector<uint64_t> ids;
    std::vector<float> x;
    std::vector<float> y;
    bool was_searched = false;
    std::vector<Box> bounds;  ///< Of each block of rows, from the second search on.
  };

  Positions& positions_of(KindId kind);
  /// `meets` says whether the area has any point of a box, which may be a single point.
  template <class Test>
  void find_if(KindId kind, Test meets, std::vector<uint64_t>& found);
  void widen(KindId kind, const Request& request, size_t rows);
  template <class Value>
  void put_in_order(void* column);

  Game& game_;
  std::map<KindId, Positions> positions_;
  RadixSort sort_;
  std::span<const uint32_t> order_;
  std::vector<char> spare_column_;
  std::vector<float> parts_;
};

}  // namespace droves::capi
