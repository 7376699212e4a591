#include "host/cli/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "host/format/text.h"
#include "host/sim/tables.h"

namespace droves::cli {
namespace {

KindId kind_to_dump(const Model& model, const std::string& name) {
  const auto found = std::ranges::find(model.kinds, name, &Kind::name);
  if (found != model.kinds.end()) return static_cast<KindId>(found - model.kinds.begin());
  throw InputError({}, fmt::format("--dump: there is no kind '{}'. The kinds are: {}", name,
                                   names_text(model.kinds)));
}

ByteSink sink_for(OutputFile& file) {
  return [&file](std::string_view bytes) { file.write(bytes); };
}

}  // namespace

RunOutputs::RunOutputs(const RunOptions& options, const InitialState& initial)
    : scenario_(initial.scenario), every_(options.every) {
  files_.reserve_stdout_for_json(options.json);
  if (options.from_agent) files_.protect(*options.from_agent);
  if (options.update) files_.protect_inputs(*options.update, scenario_);
  // Carrying a snapshot forward in place is the one way in which an input may be replaced.
  if (options.save && initial.saved) save_ = &files_.open("--save", *options.save);
  files_.protect_inputs(options.setup.scenario, scenario_);
  if (options.save && !initial.saved) save_ = &files_.open("--save", *options.save);
  for (const DumpRequest& dump : options.dumps) {
    const KindId kind = kind_to_dump(initial.model(), dump.kind);
    dumps_.emplace_back(kind, &files_.open("--dump " + dump.kind, dump.file));
  }
  report_ = files_.open_if("--report", options.report);
  csv_ = files_.open_if("--csv", options.csv);
  if (options.director_log) {
    if (scenario_.directors.empty())
      throw InputError({options.setup.scenario}, "--director-log: it has no [director.NAME]");
    director_log_ = &files_.open("--director-log", *options.director_log);
  }
  lineage_file_ = files_.open_if("--lineage", options.lineage);
}

void RunOutputs::begin(Simulation& simulation, Checkpoint& checkpoint) {
  checkpoint_ = &checkpoint;
  begin_table(csv_, Checkpoint::Log::Rows, metrics_header(*scenario_.model));
  begin_table(director_log_, Checkpoint::Log::Directors, bands_header());
  if (report_ != nullptr) {
    report::RunReport& page = page_.emplace(scenario_, simulation, every_);
    std::string rows;
    checkpoint.replay(Checkpoint::Log::Report,
                      [&](std::string_view bytes) { page.restore(rows.append(bytes)); });
  }
  if (lineage_file_ != nullptr) begin_lineage(simulation);
}

void RunOutputs::begin_lineage(Simulation& simulation) {
  Lineage& lineage =
      lineage_.emplace(simulation, [this](std::string_view line, const Kinship& row) {
        checkpoint_->append(Checkpoint::Log::Lineage, line);
        lineage_file_->write(line);
        if (!page_) return;
        checkpoint_->append(Checkpoint::Log::Kinships,
                            {reinterpret_cast<const char*>(&row), sizeof row});
        page_->add(row);
      });
  begin_table(lineage_file_, Checkpoint::Log::Lineage, lineage.header());
  if (page_) {
    report::RunReport& page = *page_;
    page.begin_lineage(checkpoint_->first_clock().tick);
    std::string rows;
    checkpoint_->replay(Checkpoint::Log::Kinships, [&](std::string_view bytes) {
      rows += bytes;
      size_t used = 0;
      for (Kinship row; used + sizeof row <= rows.size(); used += sizeof row) {
        std::memcpy(&row, &rows[used], sizeof row);
        page.add(row);
      }
      rows.erase(0, used);
    });
  }
  if (!checkpoint_->is_resumed()) lineage.write_living();
}

void RunOutputs::begin_table(OutputFile* table, Checkpoint::Log log, std::string_view header) {
  if (table == nullptr) return;
  checkpoint_->replay(log, sink_for(*table));
  if (!checkpoint_->is_resumed()) extend_table(*table, log, header);
}

void RunOutputs::extend_table(OutputFile& table, Checkpoint::Log log, std::string_view lines) {
  checkpoint_->append(log, lines);
  table.write(lines);
  if (table.is_stream()) table.flush();
}

void RunOutputs::add(const MetricRow& row) {
  if (page_) checkpoint_->append(Checkpoint::Log::Report, page_->add(row));
  if (csv_ == nullptr) return;
  extend_table(*csv_, Checkpoint::Log::Rows, metrics_line(*scenario_.model, row));
}

void RunOutputs::after_tick(std::span<const AgentEvent> events) {
  if (!lineage_) return;
  lineage_->write_tick(events);
  if (lineage_file_->is_stream()) lineage_file_->flush();
}

void RunOutputs::after_tick_without_row() {
  if (page_) checkpoint_->append(Checkpoint::Log::Report, page_->look_between_rows());
}

void RunOutputs::after_dusk(Simulation& simulation) {
  if (director_log_ == nullptr) return;
  extend_table(*director_log_, Checkpoint::Log::Directors,
               bands_lines(simulation.clock(), read_bands(simulation.scenario(), simulation.setup(),
                                                          simulation.engine())));
}

void RunOutputs::keep_rows() {
  if (csv_ != nullptr) csv_->commit();
  if (director_log_ != nullptr) director_log_->commit();
}

void RunOutputs::keep_lineage() {
  if (lineage_file_ != nullptr) lineage_file_->commit();
}

// The snapshot goes first, so that the world is safe even if the disk then fills.
void RunOutputs::finish(Simulation& simulation) {
  if (save_ != nullptr) {
    encode_snapshot(simulation.snapshot(), sink_for(*save_));
    save_->commit();
  }
  keep_rows();
  keep_lineage();
  for (const auto& [kind, file] : dumps_) {
    write_agents(simulation, kind, sink_for(*file));
    file->commit();
  }
  if (page_) {
    report_->write(page_->html());
    report_->commit();
  }
}

}  // namespace droves::cli
