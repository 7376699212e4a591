// The frames that a game draws from while the next step runs, with positions interpolated between
// two steps.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "host/capi/agent_query.h"

namespace droves::capi {

/// `capture` may run on one thread while another reads.
class KeptFrames {
 public:
  KeptFrames(Game& game, AgentQuery& query) : game_(game), query_(query) {}

  /// Chooses a kind's columns, besides id, x, y and heading, and shows the world as it is now.
  void keep(KindId kind, std::span<const Column* const> columns);
  /// By kind, the columns that were chosen.
  std::map<KindId, std::vector<const Column*>> choices() const;

  /// Copies the world into the next frames, which `publish` then shows.
  void capture();
  void publish() noexcept;

  bool keeps(KindId kind) const { return frames_.contains(kind); }
  bool keeps(KindId kind, const Column& column) const;
  size_t rows(KindId kind) const { return frames_.at(kind).shown.ids.size(); }
  /// `to` has room for all the rows.
  void read(KindId kind, const Column& column, float blend, void* to) const;

 private:
  static constexpr size_t kPoseColumns = kHeading + 1;

  /// In order of id.
  struct Buffer {
    std::vector<uint64_t> ids;
    std::array<std::vector<float>, kPoseColumns> pose;
    std::array<std::vector<float>, kPoseColumns> moves;  ///< Since the frame before.
    std::array<float, kPoseColumns> periods = {};        ///< Of those that wrap round, or 0.
    std::vector<std::vector<char>> columns;
  };
  struct DoubleBuffer {
    std::vector<const Column*> columns;
    Buffer shown;
    Buffer next;
  };

  void fill_next(KindId kind, DoubleBuffer& frame);
  static void find_moves(const Buffer& before, Buffer& now);

  Game& game_;
  AgentQuery& query_;
  std::map<KindId, DoubleBuffer> frames_;
  bool has_next_ = false;
};

}  // namespace droves::capi
