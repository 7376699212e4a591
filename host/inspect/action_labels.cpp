#include "host/inspect/action_labels.h"

#include <algorithm>
#include <array>

#include "host/sim/simulation.h"
#include "model/float_mode.h"

namespace droves {
namespace {

constexpr size_t kMostLabelsOfAKind = 2000;

std::vector<ActionLabel> labels_of_kind(Simulation& simulation, KindId kind,
                                        const LabelQuery& query) {
  const Model& model = simulation.model();
  const std::vector<Field> fields = fields_of(model, model.kinds[kind]);
  const auto field = std::ranges::find(fields, Field::Role::Action, &Field::role);
  const size_t count = simulation.engine().count(0, kind);
  if (field == fields.end() || count == 0) return {};

  std::vector<uint64_t> ids(count);
  std::vector<uint32_t> actions(count);  // 1 more than the index, or 0 for none.
  std::vector<float> x(count);
  std::vector<float> y(count);
  std::vector<float> size(count);
  const std::array<Reading, 5> readings = {
      {{},
       {Reading::Of::Field, static_cast<uint32_t>(field - fields.begin())},
       {Reading::Of::Field, kX},
       {Reading::Of::Field, kY},
       {Reading::Of::Expr, model.kinds[kind].look.size}}};
  simulation.engine().read(
      kind, readings,
      std::array<void*, 5>{ids.data(), actions.data(), x.data(), y.data(), size.data()});

  std::vector<ActionLabel> labels;
  for (size_t row = 0; row < count; ++row) {
    const bool is_inside = x[row] >= query.left && x[row] <= query.right && y[row] >= query.top &&
                           y[row] <= query.bottom;
    if (is_inside && actions[row] != 0 && size[row] >= query.least_size)
      labels.push_back({ids[row], kind, actions[row] - 1, x[row], y[row], size[row]});
  }
  std::vector<ActionLabel> kept(std::min(labels.size(), kMostLabelsOfAKind));
  std::ranges::partial_sort_copy(labels, kept, {}, &ActionLabel::id, &ActionLabel::id);
  return kept;
}

}  // namespace

std::vector<ActionLabel> take_action_labels(Simulation& simulation, const LabelQuery& query) {
  const FloatMode mode;
  std::vector<ActionLabel> labels;
  for (KindId kind = 0; kind < simulation.model().kinds.size(); ++kind) {
    const std::vector<ActionLabel> more = labels_of_kind(simulation, kind, query);
    labels.insert(labels.end(), more.begin(), more.end());
  }
  return labels;
}

}  // namespace droves
