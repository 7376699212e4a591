#pragma once

#include <functional>
#include <memory>

#include "kernels/device/device.h"

namespace droves::kernels {

using DeviceFactory = std::function<std::unique_ptr<Device>()>;

/// The engine that every fast back end is. It takes a new target for each `start` and `load`.
std::unique_ptr<Engine> make_fast_engine(std::shared_ptr<const Model> model,
                                         const EngineOptions& options, DeviceFactory make_device);

/// Whether any of its events does, so that its agents need columns for them.
bool gives_orders(const Model& model);

}  // namespace droves::kernels
