// The reference back end: written to be obviously right, and slow.
#pragma once

#include <memory>

#include "model/engine.h"

namespace droves::ref {

std::unique_ptr<Engine> make_engine(std::shared_ptr<const Model> model,
                                    const EngineOptions& options);

}  // namespace droves::ref
