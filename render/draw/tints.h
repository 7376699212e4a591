// The colours that pictures and their legends share, and what a model's agents can be coloured by.
#pragma once

#include <string>
#include <vector>

#include "host/inspect/render_state.h"

namespace droves::render {

/// Their looks, their actions if any has one, then each value that any kind has.
std::vector<Tint> tints_of(const Model& model);

/// "look", "action", or the value's name.
std::string name_of(const Tint& tint);

/// For `--color`; empty gives the looks. Throws an InputError that lists the names if need be.
Tint tint_named(const Model& model, const std::string& name);

}  // namespace droves::render
