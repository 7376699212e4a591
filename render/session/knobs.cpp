#include "render/session/knobs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "host/scenario/scenario_document.h"
#include "host/scenario/setup.h"
#include "host/scenario/text/toml_writer.h"
#include "model/float_mode.h"

namespace droves {
namespace {

using loader::Value;

constexpr size_t kSamples = 65;
constexpr size_t kSamplesPerPoint = 8;

/// Whatever its bounds say. Empty if the model has no such param.
std::optional<double> param_in(const Model& model, const Overrides& overrides,
                               const std::string& name) {
  const auto param = std::ranges::find(model.params, name, &Param::name);
  loader::Report unread;
  const auto values = loader::settle_params(model, overrides, unread);
  if (param == model.params.end() || !values) return std::nullopt;
  return (*values)[static_cast<size_t>(param - model.params.begin())];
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

std::vector<ParamKnob> list_params(const Model& model, const Overrides& overrides,
                                   const Model& file) {
  const std::vector<double> values = bare_setup(model, 0, overrides).params;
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

/// The loader leaves no trace of a curve in a model, so to read one this loads a scenario of just
/// the params and curves, whose metrics are the values that are wanted.
std::vector<float> work_out(const Value& document, const Overrides& overrides,
                            std::vector<Value> expressions) {
  Value probe = document;
  std::erase_if(probe.items,
                [](const Value& item) { return item.key != "params" && item.key != "curves"; });
  Value metrics = {.key = "metrics"};
  for (size_t i = 0; i < expressions.size(); ++i) {
    expressions[i].key = fmt::format("curve_sample_{:03}", i);
    metrics.items.push_back(std::move(expressions[i]));
  }
  insert(probe, std::move(metrics));
  const Scenario scenario =
      parse_scenario(write_toml(probe) + "[kinds.curve_sampler]\n", "<curves>", overrides);
  const Model& model = *scenario.model;
  const std::vector<double> params = bare_setup(model, 0, overrides).params;
  std::vector<float> values;
  values.reserve(model.metrics.size());
  for (const Metric& metric : model.metrics) {
    values.push_back(
        maths::storable(static_cast<float>(model.exprs.evaluate(metric.value.expr, params))));
  }
  return values;
}

float sample_input(size_t index) { return static_cast<float>(index) / (kSamples - 1); }

CurveKnob read_curve(const Value& document, const Overrides& overrides, const Value& curve) {
  std::vector<Value> wanted;
  wanted.reserve(kSamples + 2 * curve.items.size());
  for (size_t i = 0; i < kSamples; ++i) {
    wanted.push_back(
        {.type = Value::Type::Text, .text = fmt::format("{}({})", curve.key, sample_input(i))});
  }
  for (const Value& point : curve.items) {
    wanted.insert(wanted.end(), point.items.begin(), point.items.end());
  }
  const std::vector<float> values = work_out(document, overrides, std::move(wanted));

  CurveKnob knob = {curve.key, {}, {}, {values.begin(), values.begin() + kSamples}};
  for (size_t i = kSamples; i < values.size(); i += 2) {
    knob.points.push_back({values[i], values[i + 1]});
  }
  if (curve.type == Value::Type::Array) return knob;
  knob.formula = curve.type == Value::Type::Text ? curve.text : write_inline(curve);
  for (size_t i = 0; i < kSamples; i += kSamplesPerPoint) {
    knob.points.push_back({sample_input(i), values[i]});
  }
  return knob;
}

}  // namespace

Knobs list_knobs(const Scenario& running, const Overrides& overrides, const Scenario& file) {
  const FloatMode mode;
  Knobs knobs = {list_params(*running.model, overrides, *file.model), {}};
  const Value document = document_of(running.text);
  for (ParamKnob& knob : knobs.params) {
    const Value* written = value_at(document, {"params", knob.name, "value"});
    knob.is_switch = written != nullptr && written->type == Value::Type::Boolean;
    if (knob.is_switch) std::tie(knob.slider_min, knob.slider_max) = std::pair(0.0F, 1.0F);
  }
  const Value* curves = find(document, "curves");
  if (curves == nullptr) return knobs;
  const Value on_disk = document_of(file.text);
  for (const Value& curve : curves->items) {
    CurveKnob& knob = knobs.curves.emplace_back(read_curve(document, overrides, curve));
    const Value* in_file = value_at(on_disk, {"curves", curve.key});
    knob.changed = in_file != nullptr && write_inline(*in_file) != write_inline(curve);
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
