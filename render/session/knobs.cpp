#include "render/session/knobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "host/scenario/setup.h"
#include "host/scenario/text/toml_edit.h"
#include "model/float_mode.h"

namespace droves {
namespace {

using loader::Value;

constexpr size_t kSamples = 65;
constexpr size_t kSamplesPerPoint = 8;

/// Whatever its bounds say. Empty if the model has no such param.
std::optional<double> param_in(const Model& model, const Overrides& overrides,
                               const std::string& name) {
  const std::optional<uint32_t> param = index_named(model.params, name);
  loader::Diagnostics unread;
  const auto values = loader::evaluate_params(model, overrides, unread);
  return param && values ? std::optional((*values)[*param]) : std::nullopt;
}

/// An open side reaches a few times as far as the file's value, which no slider moves.
std::pair<float, float> slider_range(const ParamKnob& knob) {
  constexpr float kReach = 4;
  constexpr float kFarthest = 1e30F;
  const auto finite = [](double value) {
    return std::isfinite(value) ? static_cast<float>(value) : 0;
  };
  const float size = std::max(
      {std::abs(finite(knob.in_file)), std::abs(finite(knob.min)), std::abs(finite(knob.max))});
  float reach = size > 0 ? kReach * std::min(size, kFarthest) : 1;
  while (reach < std::abs(finite(knob.value)) && reach < kFarthest) reach *= kReach;
  const bool is_negative = knob.value < 0 || knob.in_file < 0 || knob.max <= 0;
  const float low = is_negative ? -reach : 0;
  return {std::isfinite(knob.min) ? knob.min : low, std::isfinite(knob.max) ? knob.max : reach};
}

std::vector<ParamKnob> list_params(const Model& model, const std::vector<double>& values,
                                   const Overrides& overrides, const Model& file) {
  std::vector<ParamKnob> knobs;
  for (size_t i = 0; i < values.size(); ++i) {
    const Param& param = model.params[i];
    ParamKnob knob = {param.name, param.help, values[i],
                      static_cast<float>(model.exprs.evaluate(param.min, values)),
                      static_cast<float>(model.exprs.evaluate(param.max, values))};
    knob.in_file = param_in(file, {}, param.name).value_or(knob.value);
    std::tie(knob.slider_min, knob.slider_max) = slider_range(knob);
    // One that follows from other params is changed if it is held back from following them.
    Overrides others = overrides;
    knob.changed = others.erase(param.name) > 0 &&
                   param_in(file, others, param.name).value_or(knob.value) != knob.value;
    knobs.push_back(std::move(knob));
  }
  return knobs;
}

CurveKnob read_curve(const Model& model, const CurveSource& curve,
                     const std::vector<double>& params) {
  std::array<float, kSamples> inputs = {};
  for (size_t i = 0; i < kSamples; ++i) inputs[i] = static_cast<float>(i) / (kSamples - 1);
  CurveKnob knob = {curve.name, curve.formula, {}, sample_curve(model, curve, params, inputs)};
  const auto value_of = [&](ExprId expr) {
    return maths::storable(static_cast<float>(model.exprs.evaluate(expr, params)));
  };
  for (const auto& [x, y] : curve.points) knob.points.push_back({value_of(x), value_of(y)});
  if (!curve.points.empty()) return knob;
  for (size_t i = 0; i < kSamples; i += kSamplesPerPoint) {
    knob.points.push_back({inputs[i], knob.samples[i]});
  }
  return knob;
}

}  // namespace

Knobs list_knobs(const Scenario& running, const Overrides& overrides, const Scenario& file) {
  const FloatMode mode;
  const Model& model = *running.model;
  const std::vector<double> params = bare_setup(model, 0, overrides).params;
  Knobs knobs = {list_params(model, params, overrides, *file.model), {}};
  for (ParamKnob& knob : knobs.params) {
    knob.is_switch = running.source->boolean_params.contains(knob.name);
    if (knob.is_switch) std::tie(knob.slider_min, knob.slider_max) = std::pair(0.0F, 1.0F);
  }
  for (const CurveSource& curve : running.source->curves) {
    CurveKnob& knob = knobs.curves.emplace_back(read_curve(model, curve, params));
    const CurveSource* in_file = find_named(file.source->curves, curve.name);
    knob.changed = in_file != nullptr && in_file->toml != curve.toml;
  }
  return knobs;
}

std::string with_curve(const std::string& text, const std::string& name,
                       const CurvePoints& points) {
  Value document = document_of(text);
  if (value_at(document, {"curves", name}) == nullptr) {
    throw InputError({}, fmt::format("there is no curve '{}'", name));
  }
  Value list = {.type = Value::Type::Array, .key = name};
  for (const auto& [x, y] : points) {
    if (!std::isfinite(x) || !std::isfinite(y)) {
      throw InputError({}, fmt::format("the curve '{}' cannot pass through ({}, {})", name, x, y));
    }
    list.items.push_back({.type = Value::Type::Array, .items = {number_value(x), number_value(y)}});
  }
  *find(*find(document, "curves"), name) = std::move(list);
  return text_of(document, text);
}

}  // namespace droves
