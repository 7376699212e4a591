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

}  // namespace droves::kernels
