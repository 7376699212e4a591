#include "host/sim/bands.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "cpu_ref/edits.h"
#include "host/format/text.h"
#include "host/sim/commands.h"
#include "model/float_mode.h"

namespace droves {
namespace {

/// The values for each agent of a directed kind, or for the world alone.
Frame frame_of(const Model& model, const Setup& setup, Engine& engine, std::optional<KindId> kind,
               const std::vector<ExprId>& exprs) {
  if (kind) return engine.frame(0, *kind, exprs);
  const WorldState world = without_agents(model, setup, engine);
  Frame frame = {{0}, {}};
  for (const ExprId expr : exprs) frame.columns.push_back({ref::world_value(model, world, expr)});
  return frame;
}

Band::Status status_of(const Band& band, bool judged, bool stuck) {
  if (!judged) return Band::Status::Settling;
  if (stuck) return Band::Status::Stuck;
  if (band.value < band.low) return Band::Status::Below;
  return band.value > band.high ? Band::Status::Above : Band::Status::Inside;
}

std::string warning_text(const Band& band, uint32_t day) {
  if (band.low > band.high) {
    return fmt::format(
        "director '{}' cannot hold its band: on day {}, that of {} runs backwards, from {:.4g} to "
        "{:.4g}",
        band.director, day, band.subject(), band.low, band.high);
  }
  std::string levers;
  for (const Band::Lever& lever : band.levers) {
    levers += fmt::format("{}{} = {:.4g}", levers.empty() ? "" : ", ", lever.name, lever.setting);
  }
  return fmt::format(
      "director '{}' cannot hold its band: on day {}, {} is still {} it ({:.4g}, against {:.4g} to "
      "{:.4g}), and every lever is at its end ({})",
      band.director, day, band.subject(), band.push > 0 ? "below" : "above", band.value, band.low,
      band.high, levers);
}

}  // namespace

std::string Band::subject() const {
  return kind.empty() ? "the world" : fmt::format("{} {}", kind, id);
}

std::string_view name_of(Band::Status status) {
  constexpr std::array<std::string_view, 5> kNames = {"settling", "inside", "below", "above",
                                                      "stuck"};
  return kNames[static_cast<size_t>(status)];
}

std::vector<Band> read_bands(const Scenario& scenario, const Setup& setup, Engine& engine,
                             uint64_t most) {
  const FloatMode mode;
  const Model& model = *scenario.model;
  std::vector<Band> bands;
  for (const Director& director : scenario.directors) {
    for (const Director::Subject& subject : director.subjects) {
      if (subject.kind && engine.count(0, *subject.kind) > most) continue;
      std::vector<ExprId> exprs = {subject.active, subject.place[0], subject.place[1],
                                   subject.value,  subject.low,      subject.high,
                                   subject.push,   subject.judged,   subject.stuck};
      for (const Director::Lever& lever : subject.levers)
        exprs.insert(exprs.end(), {lever.setting, lever.min, lever.max});
      const Frame frame = frame_of(model, setup, engine, subject.kind, exprs);
      for (size_t row = 0; row < frame.ids.size(); ++row) {
        auto next = [&, column = frame.columns.begin()]() mutable { return (*column++)[row]; };
        if (next() == 0) continue;
        Band band = {director.name,  subject.kind ? model.kinds[*subject.kind].name : "",
                     frame.ids[row], next(),
                     next(),         next(),
                     next(),         next(),
                     next()};
        const bool judged = next() != 0;
        band.status = status_of(band, judged, next() != 0);
        for (const Director::Lever& lever : subject.levers)
          band.levers.push_back({lever.name, next(), next(), next()});
        bands.push_back(std::move(band));
      }
    }
  }
  return bands;
}

std::vector<Diagnostic> BandAlarm::check(const Scenario& scenario, const Setup& setup,
                                         Engine& engine) {
  if (scenario.directors.empty()) return {};
  const std::vector<double> vars = engine.vars(0);
  std::vector<Diagnostic> warnings;
  for (const Director& director : scenario.directors) {
    const double days = vars[director.stuck_days];
    if (days <= std::exchange(stuck_days_[director.name], days)) continue;
    for (const Band& band : read_bands(scenario, setup, engine)) {
      if (band.director != director.name || band.status != Band::Status::Stuck) continue;
      if (warned_.emplace(director.name, band.push > 0).second)
        warnings.push_back({director.location, warning_text(band, engine.clock(0).day)});
    }
  }
  return warnings;
}

std::string bands_header() {
  return "tick,day,director,kind,id,value,low,high,status,push,lever,setting,end\n";
}

std::string bands_lines(const Clock& clock, const std::vector<Band>& bands) {
  std::string lines;
  for (const Band& band : bands) {
    const std::string head =
        fmt::format("{},{},{},{},{},{},{},{},{},{}", clock.tick, clock.day, band.director,
                    band.kind, band.kind.empty() ? "" : std::to_string(band.id),
                    number_text(band.value), number_text(band.low), number_text(band.high),
                    name_of(band.status), number_text(band.push));
    if (band.levers.empty()) lines += head + ",,,\n";
    for (const Band::Lever& lever : band.levers) {
      lines +=
          fmt::format("{},{},{},{}\n", head, lever.name, number_text(lever.setting), lever.end());
    }
  }
  return lines;
}

}  // namespace droves
