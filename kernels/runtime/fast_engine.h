#pragma once

#include <functional>
#include <memory>

#include "kernels/device/device.h"

namespace droves::kernels {

using TargetMaker = std::function<std::unique_ptr<Target>()>;

/// The engine that every fast back end is. It takes a new target for each `start` and `load`.
std::unique_ptr<Engine> make_pipeline(std::shared_ptr<const Model> model,
                                      const EngineOptions& options, TargetMaker make_target);

/// Whether any of its events does, so that its agents need columns for them.
bool gives_orders(const Model& model);

/// Columns in a target's own memory, in row order. They last until the engine's next call.
struct ResidentFrame {
  Target* target = nullptr;
  int card = 0;
  uint32_t rows = 0;
  std::vector<const uint32_t*> columns;
};

/// As `Engine::frame`. Empty unless the engine is a pipeline on a real card.
std::optional<ResidentFrame> resident_frame(Engine& engine, uint32_t world, KindId kind,
                                            std::span<const ExprId> exprs);

}  // namespace droves::kernels
