// The `Engine` that all the fast back ends share. They differ only in their `Device`.
#pragma once

#include <functional>
#include <memory>

#include "kernels/device/device.h"

namespace droves::kernels {

using DeviceFactory = std::function<std::unique_ptr<Device>()>;

/// It makes a new device for each `start` and `load`.
std::unique_ptr<Engine> make_fast_engine(std::shared_ptr<const Model> model,
                                         const EngineOptions& options, DeviceFactory make_device);

}  // namespace droves::kernels
