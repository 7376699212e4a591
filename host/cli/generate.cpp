// `droves generate` makes race tracks and platform levels of a given difficulty.
#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <set>
#include <utility>

#include "host/cli/console.h"
#include "host/cli/flags.h"
#include "host/cli/progress.h"
#include "host/cli/values.h"
#include "host/courses/pictures.h"
#include "host/courses/search.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/report/output_set.h"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;
using courses::Outlier;
using courses::Request;
using courses::Result;
using courses::SectionScore;
using courses::Vec2;

constexpr std::string_view kGeneratedMark = "# Written by droves generate.";
constexpr report::ChecksumFooter kScenarioFooter = {"generate"};
constexpr report::ChecksumFooter kMapFooter = {"generate", report::ChecksumFooter::Syntax::Xml};

struct GenerateOptions {
  std::string what;
  std::optional<std::string> scenario;
  Overrides overrides;
  SimulationOptions simulation;
  float first = 0;  ///< Difficulties.
  float last = 0;
  std::optional<float> tolerance;
  uint64_t count = 1;
  uint64_t seed = 1;
  uint64_t sections = Request().sections;
  uint64_t tries = Request().tries;
  std::optional<std::string> png;
  std::optional<std::string> tiled;
  std::optional<std::string> out;
  bool json = false;

  bool is_track() const { return what == "track"; }
};

float parse_share(std::string_view text) {
  float value = -1;
  const char* const first = text.data();
  const char* const last = first + text.size();
  if (std::from_chars(first, last, value).ptr == last && value >= 0 && value <= 1)
    return value + 0.0F;
  throw InputError(
      {}, fmt::format("'{}' is not a share from 0 to 1, such as 0.3; a series is 0.2:0.8", text));
}

std::vector<Request> requests_of(const GenerateOptions& options) {
  if (options.count == 1 && options.first != options.last)
    throw InputError({}, "a range of difficulties makes a series: say how long, with --count");
  const Request first = {options.first, 0, options.seed, static_cast<uint32_t>(options.sections),
                         static_cast<uint32_t>(options.tries)};
  return courses::series_of(first, options.last, options.count, options.tolerance);
}

/// What one flag names: a file, or in a series a numbered one for each result.
class Destination {
 public:
  Destination(report::OutputSet& files, Text flag, const std::optional<std::string>& path,
              uint64_t count, const report::IsUnedited& is_unedited = {}) {
    if (!path) return;
    if (count == 1) {
      single_ = &files.open(flag, *path, is_unedited);
      return;
    }
    const fs::path whole = *path;
    if (OutputFile(*path).is_stream())
      throw InputError({}, flag + ": a series needs the name of a file, to number its files after");
    for (uint64_t nth = 1; nth <= count; ++nth) {
      const std::string name = fmt::format("{}-{:0{}}{}", whole.stem().string(), nth,
                                           count < 100 ? 2 : 3, whole.extension().string());
      files.reserve(flag, names_.emplace_back(fs::path(whole).replace_filename(name).string()),
                    is_unedited);
    }
  }

  /// The file, to be committed before the next call, or null. `bytes` is given it, and only called
  /// if the flag was.
  OutputFile* write(size_t nth, const std::function<std::string(const OutputFile&)>& bytes) {
    OutputFile* file = names_.empty() ? single_ : &numbered_.emplace(names_[nth]);
    if (file != nullptr) file->write(bytes(*file));
    return file;
  }

 private:
  OutputFile* single_ = nullptr;
  std::vector<std::string> names_;
  std::optional<OutputFile> numbered_;
};

/// The image beside a Tiled map.
fs::path tileset_path(const GenerateOptions& options) {
  fs::path path = *options.tiled;
  if (options.is_track()) throw InputError({}, "--tiled is for levels; --json has a track's line");
  if (path.extension() != ".tmx")
    throw InputError({}, "--tiled: the name must end in .tmx, by which Tiled knows the format");
  return path.replace_filename(path.stem().string() + "-tiles.png");
}

std::string_view name_of(Outlier outlier) {
  constexpr std::array<std::string_view, 4> kNames = {"", "spike", "dull", "frustrating"};
  return kNames[static_cast<size_t>(outlier)];
}

Json rounded(float value) { return maths::round(value * 1000) / 1000 + 0.0F; }
Json place_json(Vec2 spot) { return {rounded(spot.x), rounded(spot.y)}; }

Json shape_json(const courses::Track& track, const Result& /*result*/) {
  const terrain::Road road = track.road();
  return {{"size", place_json(track.size)},
          {"width", track.width},
          {"length", rounded(road.length)},
          {"points", json_array(track.points, place_json)},
          {"line", json_array(road.line, place_json)}};
}

Json shape_json(const courses::Level& level, const Result& result) {
  const std::vector<std::string> rows = level.rows();
  const auto input_json = [](const courses::Input& input) -> Json {
    return {{"ticks", input.ticks}, {"move", input.move}, {"jump", input.jump ? 1 : 0}};
  };
  return {{"size", {rows[0].size(), rows.size()}},
          {"rows", rows},
          {"proof", json_array(result.solution.value().inputs, input_json)}};
}

Json json_of(const GenerateOptions& options, const Request& request, const Result& result) {
  const courses::Playtest& playtest = result.playtest;
  std::vector<Json> sections;
  for (const SectionScore& section : playtest.sections) {
    const std::string_view outlier = name_of(result.outliers[sections.size()]);
    sections.push_back({{"from", section.from},
                        {"entered", section.entered},
                        {"failed", section.failed},
                        {"seconds", rounded(section.seconds)},
                        {"speed", rounded(section.speed)},
                        {"speed_sd", rounded(section.speed_sd)},
                        {"fun", rounded(section.fun)},
                        {"frustration", rounded(section.frustration)},
                        {"stands_out", null_if_empty(outlier)}});
  }
  const auto shape = [&](const auto& course) { return shape_json(course, result); };
  return {{"seed", request.seed},
          {"target", request.target},
          {"tolerance", request.tolerance},
          {"met", result.is_met},
          {"tries", result.tries},
          {"players", playtest.players},
          {"difficulty", playtest.difficulty()},
          {"fresh_difficulty", result.fresh_difficulty},
          {"difficulty_by_skill", json_array(playtest.by_skill, rounded)},
          {"seconds", rounded(playtest.seconds)},
          {"fun", rounded(playtest.fun)},
          {"frustration", rounded(playtest.frustration)},
          {"sections", sections},
          {"failures", json_array(playtest.failures, place_json)},
          {options.what, std::visit(shape, result.course)}};
}

std::string cell(float value, int digits) {
  return maths::is_nan(value) ? "-" : fmt::format("{:.{}f}", value, digits);
}

std::string tries_text(uint64_t tries) {
  return tries == 1 ? "1 try" : fmt::format("{} tries", tries);
}

std::string text_of(const GenerateOptions& options, const Request& request, const Result& result) {
  const courses::Playtest& playtest = result.playtest;
  std::string text = fmt::format(
      "A {} of difficulty {:.3f} from seed {}, after {}. Fresh players make it {:.3f}.\n"
      "From the least skilled quarter to the most: {}, {}, {}, {}\n"
      "Time to finish {} s, fun {:.1f}, frustration {:.1f}\n",
      options.what, playtest.difficulty(), request.seed, tries_text(result.tries),
      result.fresh_difficulty, cell(playtest.by_skill[0], 2), cell(playtest.by_skill[1], 2),
      cell(playtest.by_skill[2], 2), cell(playtest.by_skill[3], 2), cell(playtest.seconds, 1),
      playtest.fun, playtest.frustration);
  if (!options.is_track()) {
    text += fmt::format("It can be completed: {} take a runner to the finish.\n",
                        counted(result.solution.value().inputs.size(), "input"));
  }
  TextTable table = {{"section", "entered", "failed", "seconds", "speed", "sd", "fun",
                      "frustration", "stands out"}};
  for (const SectionScore& section : playtest.sections) {
    table.push_back({std::to_string(table.size()), std::to_string(section.entered),
                     std::to_string(section.failed), cell(section.seconds, 1),
                     cell(section.speed, 1), cell(section.speed_sd, 1), cell(section.fun, 2),
                     cell(section.frustration, 2),
                     std::string(name_of(result.outliers[table.size() - 1]))});
  }
  return text + section_text(table, ">>>>>>>><");
}

std::vector<std::string> row_of(size_t nth, const Request& request, const Result& result) {
  const courses::Playtest& playtest = result.playtest;
  return {std::to_string(nth + 1),
          std::to_string(request.seed),
          cell(request.target, 3),
          cell(playtest.difficulty(), 3),
          cell(result.fresh_difficulty, 3),
          cell(playtest.seconds, 1),
          cell(playtest.fun, 1),
          cell(playtest.frustration, 1),
          std::to_string(result.tries),
          result.is_met ? "yes" : "no"};
}

std::string miss_text(const GenerateOptions& options, const Request& request,
                      const std::optional<Result>& result) {
  if (!result) {
    return fmt::format(
        "no level from seed {} could be completed with this physics, so none was written",
        request.seed);
  }
  return fmt::format(
      "the target of {} was not met within {} in {}. The nearest {} from seed {} has {:.3f}",
      request.target, request.tolerance, tries_text(result->tries), options.what, request.seed,
      result->playtest.difficulty());
}

std::string scenario_text(const courses::Players& players, const Request& request,
                          const Result& result, const OutputFile& file) {
  return fmt::format(
      "{} Its difficulty is {:.3f}:\n#\n#   droves run THIS_FILE --days 1 --seed {}\n\n{}",
      kGeneratedMark, result.playtest.difficulty(), request.seed,
      scenario_toml(players, result.course, report::name_from(file, players.scenario)));
}

/// Each warning once, however many results have it.
void warn_once(const std::vector<Diagnostic>& warnings, std::set<std::string>& said) {
  for (const Diagnostic& warning : warnings) {
    if (said.insert(describe(warning)).second) warn({&warning, 1});
  }
}

void warn_of_a_replaced_course(const std::string& scenario) {
  std::ifstream stream(scenario);
  if (std::string line; std::getline(stream, line) && line.starts_with(kGeneratedMark)) {
    note(
        fmt::format("only the players of '{}' are used, on a new course. To judge its own: droves "
                    "run FILE --days 1",
                    scenario));
  }
}

Exit generate_command(const GenerateOptions& options) {
  if (!options.is_track() && options.what != "level")
    throw InputError({}, fmt::format("it generates a track or a level, not '{}'", options.what));
  const std::vector<Request> requests = requests_of(options);
  const std::string kind = options.is_track() ? "driver" : "runner";
  const courses::CourseGenerator generator(
      options.is_track() ? courses::Genre::Track : courses::Genre::Level,
      {options.scenario.value_or(kind + "s"), kind, options.overrides, options.simulation});
  const courses::Players& players = generator.players();
  std::set<std::string> said;
  warn_once(generator.scenario().warnings, said);

  warn_of_a_replaced_course(players.scenario);
  if (options.out && !report::is_toml(*options.out) && !OutputFile(*options.out).is_stream())
    throw InputError({}, "--out writes a scenario, so its name must end in .toml");

  report::OutputSet files;
  files.reserve_stdout_for_json(options.json);
  files.protect_inputs(players.scenario, generator.scenario());
  const fs::path image = options.tiled ? tileset_path(options) : "";
  const std::string tiles = options.tiled ? terrain::png_of(courses::tileset()) : "";
  OutputFile* tileset = options.tiled ? &files.open("--tiled", image.string(),
                                                    std::bind_front(std::equal_to(), tiles))
                                      : nullptr;
  Destination png(files, "--png", options.png, options.count);
  Destination tiled(files, "--tiled", options.tiled, options.count, kMapFooter.is_unedited());
  Destination out(files, "--out", options.out, options.count, kScenarioFooter.is_unedited());

  Progress progress;
  Exit exit = Exit::Done;
  std::vector<Json> results;
  std::string text;
  TextTable table = {{options.what, "seed", "target", "difficulty", "fresh", "seconds", "fun",
                      "frustration", "tries", "met"}};
  for (size_t nth = 0; nth < requests.size(); ++nth) {
    const Request& request = requests[nth];
    double tries = 0;
    const std::optional<Result> result = generator.make(request, [&] {
      progress.show(
          (static_cast<double>(nth) + ++tries / request.tries) / static_cast<double>(options.count),
          [&] { return fmt::format("{} {} of {}", options.what, nth + 1, options.count); });
    });
    progress.clear();
    if (!result || !result->is_met) {
      note(miss_text(options, request, result));
      exit = Exit::DidNotHold;
    }
    if (!result) continue;
    warn_once(result->playtest.warnings, said);
    if (tileset != nullptr) tileset->write(tiles);
    const auto picture = [&](const OutputFile&) { return terrain::png_of(picture_of(*result)); };
    const auto map = [&](const OutputFile&) {
      return kMapFooter.on(tmx_of(*result, request, image.filename().string()));
    };
    const auto scenario = [&](const OutputFile& file) {
      return kScenarioFooter.on(scenario_text(players, request, *result, file));
    };
    OutputFile::commit_together(std::array{std::exchange(tileset, nullptr), png.write(nth, picture),
                                           tiled.write(nth, map), out.write(nth, scenario)});
    results.push_back(json_of(options, request, *result));
    table.push_back(row_of(nth, request, *result));
    text =
        options.count == 1 ? text_of(options, request, *result) : table_text(table, ">>>>>>>>><");
  }
  if (options.json) {
    text = json_line({{"format", 1},
                      {"type", options.what},
                      {"scenario", players.scenario},
                      {"results", results}});
  }
  (files.use_standard_output() ? print_aside : print)(text);
  return exit;
}

}  // namespace

void add_generate(CLI::App& program, Job& job) {
  Flags flags(program, "generate",
              "Make a race track or a platform level, judged by simulated players",
              "  droves generate track --difficulty 0.5 --png track.png --out track.toml\n"
              "  droves generate level --difficulty 0.2:0.8 --count 10 --tiled level.tmx");
  const auto options = std::make_shared<GenerateOptions>();
  flags.positional("WHAT", options->what, "track or level");
  flags.required(
      "--difficulty", "D", "The share of players that should fail, or FIRST:LAST for a series",
      [options](Text text) {
        const size_t colon = text.find(':');
        options->first = parse_share(text.substr(0, colon));
        options->last = parse_share(colon == std::string::npos ? text : text.substr(colon + 1));
      });
  flags.whole("--count", options->count, 1, 999, "How many to make, from --seed upward");
  flags.whole("--seed", options->seed, 0, UINT64_MAX, "Decides all chance");
  flags.whole("--sections", options->sections, 4, 100, "How many sections each has");
  flags.file("--scenario", options->scenario,
             "The players (default: the built-in drivers or runners)");
  add_overrides(flags, options->overrides);
  flags.value("--tolerance", "D", "How near the target is near enough (default 0.03)",
              [options](Text text) { options->tolerance = parse_share(text); });
  flags.whole("--tries", options->tries, 1, 10'000, "The most versions of each to play");
  flags.file("--png", options->png, "Write a picture, with a heat map of where players failed");
  flags.file("--tiled", options->tiled,
             "Write a level as a .tmx map for Tiled, with its tiles beside it");
  flags.file("--out", options->out, "Write a scenario of the players on it, to view or to edit");
  flags.toggle("--json", options->json, "Print the result as one JSON object");
  add_threads(flags, options->simulation);
  add_backend(flags, options->simulation);
  flags.choose(job, [options] { return generate_command(*options); });
}

}  // namespace droves::cli
