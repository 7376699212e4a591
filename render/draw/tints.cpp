#include "render/draw/tints.h"

#include <algorithm>

namespace droves::render {

std::vector<Tint> tints_of(const Model& model) {
  std::vector<Tint> tints = {{}};
  if (std::ranges::any_of(model.kinds, [](const Kind& kind) { return !kind.actions.empty(); })) {
    tints.push_back({Tint::By::Action});
  }
  for (const Kind& kind : model.kinds) {
    for (const std::string& name : value_names(kind)) {
      const Tint tint = {Tint::By::Value, name};
      if (std::ranges::find(tints, tint) == tints.end()) tints.push_back(tint);
    }
  }
  return tints;
}

std::string name_of(const Tint& tint) {
  if (tint.by == Tint::By::Value) return tint.value;
  return tint.by == Tint::By::Look ? "look" : "action";
}

Tint tint_named(const Model& model, const std::string& name) {
  if (name.empty()) return {};
  std::string names;
  for (const Tint& tint : tints_of(model)) {
    if (name_of(tint) == name) return tint;
    names += (names.empty() ? "" : ", ") + name_of(tint);
  }
  throw InputError({}, "--color: '" + name + "' is not one of " + names);
}

}  // namespace droves::render
