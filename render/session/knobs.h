// What the editor can change in a running scenario: its params and its response curves.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "host/scenario/scenario.h"

namespace droves {

struct ParamKnob {
  std::string name;
  std::string help;
  double value = 0;
  float min = 0;  ///< As declared, and infinite where it is not; so is `max`.
  float max = 0;
  float slider_min = 0;  ///< A finite range, which stays put as `value` moves within it.
  float slider_max = 0;
  double in_file = 0;      ///< What the file alone gives.
  bool is_switch = false;  ///< It is written as `true` or `false`.
  bool changed = false;    ///< It is set to another value than that.
};

/// Pairs of input and output in 0..1, with the inputs rising.
using CurvePoints = std::vector<std::array<float, 2>>;

struct CurveKnob {
  std::string name;
  std::string formula;  ///< Empty if the curve is given by points.
  /// Its points. For a formula, nine on it, from which an edit can start.
  CurvePoints points;
  std::vector<float> samples;  ///< Its outputs, for evenly spaced inputs from 0 to 1.
  bool changed = false;        ///< It differs from the file's.
};

struct Knobs {
  std::vector<ParamKnob> params;  ///< In name order, as are the curves.
  std::vector<CurveKnob> curves;
};

/// `overrides` are those in force on `running`. `file` is the scenario as it is on disk.
Knobs list_knobs(const Scenario& running, const Overrides& overrides, const Scenario& file);

/// A `Scenario::text` with other points for one of its curves. Throws an InputError if it has no
/// such curve.
std::string with_curve(const std::string& text, const std::string& name, const CurvePoints& points);

}  // namespace droves
