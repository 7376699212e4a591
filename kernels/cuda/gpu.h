#pragma once

#include <memory>

#include "kernels/target.h"

namespace droves::kernels {

namespace on_card {
std::unique_ptr<Target> make_target();
}
namespace on_host {
std::unique_ptr<Target> make_target();
}

}  // namespace droves::kernels
