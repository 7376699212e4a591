#include "host/scenario/source_info.h"

#include <functional>

namespace droves {

std::vector<float> sample_curve(const Model& model, const CurveSource& curve,
                                std::vector<double> params, std::span<const float> inputs) {
  // A pool evaluates only params, so the curve is copied with one more param for its input.
  const Expr input = {.form = Form::Param, .index = static_cast<uint32_t>(params.size())};
  ExprPool pool;
  std::map<ExprId, ExprId> copies = {{kNoExpr, kNoExpr}};
  const std::function<ExprId(ExprId)> copy = [&](ExprId id) {
    if (const auto known = copies.find(id); known != copies.end()) return known->second;
    Expr node = model.exprs[id];
    for (ExprId& arg : node.args) arg = copy(arg);
    return copies[id] = pool.add(node.form == Form::Time ? input : node);
  };
  const ExprId output = copy(curve.output);

  params.push_back(0);
  std::vector<float> outputs;
  for (const float x : inputs) {
    params.back() = x;
    outputs.push_back(maths::storable(static_cast<float>(pool.evaluate(output, params))));
  }
  return outputs;
}

}  // namespace droves
