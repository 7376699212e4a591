#include "host/sim/tables.h"

#include <fmt/format.h>

#include <functional>
#include <span>
#include <utility>

#include "host/format/text.h"

namespace droves {
namespace {

struct AgentColumn {
  std::string name;
  std::function<std::string(size_t row)> cell;
};

/// The columns of one kind's table, over copies of its values.
class AgentTable {
 public:
  // The other kinds' state is let go before the derived values are worked out.
  AgentTable(Simulation& simulation, KindId kind)
      : model_(simulation.model()),
        kind_(model_.kinds[kind]),
        fields_(fields_of(simulation.model(), kind_)),
        agents_(std::move(simulation.state().kinds[kind])) {
    std::vector<ExprId> exprs;
    for (const Derived& derived : kind_.derived)
      exprs.insert(exprs.end(), {derived.expr, derived.expr | kLowPart});
    if (!exprs.empty()) derived_ = simulation.frame(kind, exprs).columns;
  }

  size_t rows() const { return agents_.ids.size(); }

  std::vector<AgentColumn> columns() const {
    std::vector<AgentColumn> all = {
        {"id", [this](size_t row) { return std::to_string(agents_.ids[row]); }},
        slot(kX),
        slot(kY),
        stored(first_field(Field::Role::Age)),
        stored(first_field(Field::Role::Generation)),
        action()};
    if (!kind_.dna.start.empty()) all.push_back(dna());
    const size_t own = all.size();
    for (const Slot::Role role : {Slot::Role::Var, Slot::Role::Gene}) {
      for (uint32_t i = 0; i < kind_.slots.size(); ++i) {
        if (kind_.slots[i].role == role) all.push_back(slot(i));
      }
    }
    for (size_t i = 0; i < kind_.derived.size(); ++i) {
      all.push_back({kind_.derived[i].name, [this, i](size_t row) {
                       return cell(kind_.derived[i].list,
                                   {derived_[2 * i][row], derived_[2 * i + 1][row]});
                     }});
    }
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (fields_[i].role == Field::Role::Link && !kind_.links[fields_[i].index].is_hidden)
        all.push_back(link(i));
    }
    // These two names are not reserved, so a value may have one.
    for (AgentColumn& column : std::span(all).subspan(own)) {
      if (column.name == "action" || column.name == "dna") column.name.insert(0, "values.");
    }
    return all;
  }

 private:
  size_t first_field(Field::Role role) const { return field_for(fields_, role); }

  std::string cell(ListId list, DoubleFloat value) const { return value_cell(model_, list, value); }

  AgentColumn slot(uint32_t index) const {
    const size_t low = field_for(fields_, Field::Role::SlotLow, index);
    return {kind_.slots[index].name, [this, index, low](size_t row) {
              return cell(kind_.slots[index].list,
                          {from_bits(agents_.columns[index][row]),
                           low < fields_.size() ? from_bits(agents_.columns[low][row]) : 0});
            }};
  }

  AgentColumn link(size_t field) const {
    return {kind_.links[fields_[field].index].name, [this, field](size_t row) {
              const Reference linked = linked_in(agents_, field, row);
              return linked != 0 ? std::to_string(linked - 1) : "";
            }};
  }

  std::string text_at(size_t field, size_t row) const {
    return field_text(kind_, fields_[field], agents_.columns[field][row]);
  }

  AgentColumn stored(size_t field) const {
    return {fields_[field].name, [this, field](size_t row) { return text_at(field, row); }};
  }

  AgentColumn action() const {
    return {"action", [this, field = first_field(Field::Role::Action)](size_t row) {
              const bool has_one = field < fields_.size() && agents_.columns[field][row] != 0;
              return has_one ? csv_text(text_at(field, row)) : "";
            }};
  }

  AgentColumn dna() const {
    return {"dna", [this, first = first_field(Field::Role::Dna)](size_t row) {
              const size_t length = kind_.dna.start.size();
              std::string letters;
              for (size_t word = first; letters.size() < length; ++word) {
                letters += text_at(word, row);
              }
              return letters.substr(0, length);
            }};
  }

  const Model& model_;
  const Kind& kind_;
  std::vector<Field> fields_;
  Population agents_;
  std::vector<std::vector<float>> derived_;  ///< The high part of each, then its low.
};

bool is_float64(const Model& model, const Metric& metric) {
  const Form form = model.exprs[metric.value.expr].form;
  return form == Form::WorldVar || form == Form::Aggregate;
}

}  // namespace

std::string value_cell(const Model& model, ListId list, DoubleFloat value) {
  const std::string text = value_text(model, list, to_double(value));
  return list && text != exact_text(to_double(value)) ? csv_text(text) : text;
}

std::string metric_text(const Model& model, size_t metric, double value) {
  return is_float64(model, model.metrics[metric]) ? number_text(value) : exact_text(value);
}

std::string metrics_header(const Model& model) {
  std::string line = "tick,day";
  for (const Kind& kind : model.kinds) line += "," + csv_text(kind.name);
  for (const Metric& metric : model.metrics) line += "," + csv_text(metric.name);
  return line + "\n";
}

std::string metrics_line(const Model& model, const MetricRow& row) {
  std::string line = fmt::format("{},{}", row.clock.tick, row.clock.day);
  for (const uint64_t count : row.counts) line += "," + std::to_string(count);
  for (size_t i = 0; i < row.metrics.size(); ++i) {
    const std::optional<double>& value = row.metrics[i];
    line += "," + (value ? metric_text(model, i, *value) : "");
  }
  return line + "\n";
}

void write_agents(Simulation& simulation, KindId kind, const ByteSink& sink) {
  const AgentTable table(simulation, kind);
  const std::vector<AgentColumn> columns = table.columns();
  std::string line;
  const auto write_line = [&](const auto& cell_of) {
    line.clear();
    for (const AgentColumn& column : columns) line.append(cell_of(column)).push_back(',');
    line.back() = '\n';
    sink(line);
  };
  write_line([](const AgentColumn& column) { return csv_text(column.name); });
  for (size_t row = 0; row < table.rows(); ++row) {
    write_line([row](const AgentColumn& column) { return column.cell(row); });
  }
}

}  // namespace droves
