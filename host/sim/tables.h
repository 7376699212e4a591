// Writes a run's results as CSV: the table of metrics, and a table of each kind's agents.
#pragma once

#include <cstddef>
#include <string>

#include "host/save/codec.h"
#include "host/sim/simulation.h"

namespace droves {

/// An agent's value as a cell: a label's name, or else the number.
std::string value_cell(const Model& model, ListId list, DoubleFloat value);

/// A metric's value in the shortest form for its own precision, which is float32 for most.
std::string metric_text(const Model& model, size_t metric, double value);

/// Lines of the table of metrics, each with its newline.
std::string metrics_header(const Model& model);
std::string metrics_line(const Model& model, const MetricRow& row);

/// A header, then a line for each agent of the kind, by id.
void write_agents(Simulation& simulation, KindId kind, const ByteSink& sink);

}  // namespace droves
