// What a scenario's text says that its model does not, kept for the inspector and the editor:
// response curves, which params are booleans, and conditions as their author wrote them.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/model.h"

namespace droves {

struct CurveSource {
  std::string name;
  std::string toml;                                ///< Its value as inline TOML.
  std::string formula;                             ///< Empty if it is given by points.
  std::vector<std::array<ExprId, 2>> points = {};  ///< They read only params.
  ExprId output = kNoExpr;                         ///< `Form::Time` stands for its input.
};

/// The curve's output for each input.
std::vector<float> sample_curve(const Model& model, const CurveSource& curve,
                                std::vector<double> params, std::span<const float> inputs);

/// Here and below, a condition is inline TOML, and is empty if its key is absent.
struct SenseSource {
  std::string of;  ///< The name of a kind or a trait.
  std::optional<std::string> when;
  bool has_filter = false;  ///< It has a `where`.
};

struct ActionSource {
  std::optional<std::string> when;
  std::optional<std::string> keep;
  bool is_advert = false;  ///< If so, its target is the sense of the same name.
};

/// By name, with those that come from traits and adverts.
struct KindSource {
  std::map<std::string, SenseSource> senses;
  std::map<std::string, ActionSource> actions;
};

struct SourceInfo {
  std::set<std::string> boolean_params;  ///< Those written as `true` or `false`.
  std::vector<CurveSource> curves;       ///< In name order.
  std::vector<KindSource> kinds;         ///< By `KindId`.
};

}  // namespace droves
