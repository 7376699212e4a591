// Response curves, which are written out wherever they are called.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// Fills in `context.curves`, and checks each one whether or not it is called.
void compile_curves(Context& context);

/// Reports points that run backwards. They may read params, so this waits for those.
void check_curve_points(Context& context);

ExprId apply_curve(Context& context, uint32_t curve, ExprId input);

}  // namespace droves::loader
