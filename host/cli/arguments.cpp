// Parses the command line, and declares the flags of most commands. This is the only file that
// includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <limits>

#include "host/cli/commands.h"
#include "host/cli/completion.h"
#include "host/cli/console.h"
#include "host/cli/flags.h"
#include "host/cli/program.h"
#include "host/cli/values.h"
#include "host/platform/system.h"
#include "model/limits.h"

namespace droves::cli {
namespace {

constexpr uint64_t kMostWhole = std::numeric_limits<uint64_t>::max();

void add_scenario(Flags& flags, std::string& scenario, Overrides& overrides, bool required = true) {
  flags.positional("SCENARIO", scenario, "A file, a built-in scenario's name, or a snapshot")
      ->required(required);
  add_overrides(flags, overrides);
}

void add_machine(Flags& flags, SimulationOptions& options) {
  add_threads(flags, options);
  flags.value("--memory", "MB", "Memory that it may use (default: 3/4 of what is free)",
              [&](Text text) {
                options.memory_budget = parse_whole(text, 1, kMostWhole / kMegabyte) * kMegabyte;
              });
}

void add_seed(Flags& flags, RunSetup& setup) {
  flags.whole("--seed", setup.seed, 0, kMostWhole,
              "Decides all chance (default 1, or a snapshot's own)");
}

void add_from_agent(Flags& flags, RunOptions& options) {
  CLI::Option* agent = flags.file("--from-agent", options.from_agent,
                                  "Begin with copies of this agent in place of its kind");
  flags
      .value("--copies", "N", "How many of them (default 10)",
             [&](Text text) { options.copies = parse_whole(text, 1, limits::kAgents); })
      ->needs(agent);
}

void add_run_flags(Flags& flags, RunOptions& options, Text every_help) {
  add_run_setup(flags, options.setup);
  flags.file("--scenario", options.update,
             "Carry a snapshot's world over to this version of its scenario");
  add_backend(flags, options.setup.simulation);
  flags.toggle("--json", options.json, "Print the result as one JSON object");
  flags.toggle("--activity", options.activity,
               "Also report the time in each action, why actions failed, and causes of death");
  flags.file("--csv", options.csv, "Write the counts and metrics, a row for each day");
  flags.file("--director-log", options.director_log,
             "Write what each director found and did each day, as CSV");
  flags.file("--lineage", options.lineage,
             "Write every birth and death, as CSV. --report then draws family trees");
  flags.whole("--every", options.every, 1, limits::kTicks, every_help);
  flags.repeated("--dump", "KIND=FILE", "Write a kind's agents at the end, as CSV",
                 [&](Text text) { options.dumps.push_back(parse_dump(text)); });
  flags.file("--save", options.save, "Write a snapshot at the end, or on Ctrl-C");
  add_from_agent(flags, options);
  add_report(flags, options.report);
}

void add_run(CLI::App& program, RunOptions& options, Job& job) {
  Flags flags(program, "run", "Run a scenario, or carry on from a snapshot",
              "  droves run natural_selection --days 30 --csv days.csv --save day30.snap\n"
              "  droves run day30.snap --days 20 --set food_per_day=10 --json");
  add_run_flags(flags, options, "Take a row every N ticks instead");
  CheckpointOptions& checkpoints = options.checkpoints.emplace();
  flags.toggle("--resume", checkpoints.resume,
               "Finish the run that this command began, even if it has replaced its own snapshot");
  flags.value("--checkpoint-every", "SECONDS",
              "Time between checkpoints (default: 10, or more for a large world)",
              [&](Text text) { checkpoints.seconds = parse_whole(text, 0, UINT32_MAX); });
  flags.choose(job, [&] { return run_command(options); });
}

void add_check(CLI::App& program, CheckOptions& options, Job& job) {
  Flags flags(program, "check", "Report every error in a scenario, and what is suspect",
              "  droves check mine.toml");
  add_scenario(flags, options.scenario, options.overrides);
  flags.value("--emit-ptx", "DIR",
              "Write the GPU kernels that it compiles to, as a module for each stage",
              [&](Text text) { options.emit_ptx = text; });
  flags.choose(job, [&] { return check_command(options); });
}

void add_map(CLI::App& program, MapOptions& options, Job& job) {
  Flags flags(program, "map", "Make a scenario's terrain, draw it, and say how fair it is",
              "  droves map realms --seed 7 --png map.png\n"
              "  droves map mine.toml --set players=6 --heightmap height.png --json");
  add_scenario(flags, options.setup.scenario, options.setup.overrides);
  add_seed(flags, options.setup);
  flags.file("--png", options.png, "Write a shaded picture, with the starts and the resources");
  flags.file("--heightmap", options.heightmap,
             "Write the heights as a grey PNG of 16 bits, a pixel to a tile");
  flags.toggle("--json", options.json, "Print the result as one JSON object");
  flags.choose(job, [&] { return map_command(options); });
}

void add_new(CLI::App& program, NewOptions& options, Job& job) {
  Flags flags(program, "new", "Write a commented copy of a built-in scenario, to edit",
              "  droves new natural_selection mine.toml");
  flags.positional("NAME", options.name, "A name from `droves list`");
  flags.positional("FILE", options.file, "A file that does not exist yet");
  flags.choose(job, [&] { return new_command(options); });
}

void add_selftest(CLI::App& program, SelftestOptions& options, Job& job) {
  Flags flags(program, "selftest", "Check that every back end here gives the same bits",
              "  droves selftest\n"
              "  droves selftest --random 200 --seed 1000");
  flags.whole("--random", options.random, 0, UINT32_MAX, "How many random scenarios");
  flags.whole("--seed", options.seed, 0, kMostWhole, "The first random scenario's seed");
  flags.whole("--ticks", options.ticks, 1, limits::kTicks, "Ticks of each random scenario");
  flags.whole("--built-in-ticks", options.built_in_ticks, 0, limits::kTicks,
              "Ticks of each built-in scenario; 0 skips them");
  flags.toggle("--show", options.show, "Only print the random scenario of this seed");
  flags.choose(job, [&] { return selftest_command(options); });
}

void add_bench(CLI::App& program, BenchOptions& options, const Viewer& viewer, Job& job) {
  Flags flags(program, "bench", "Measure the speed and memory of each back end",
              "  droves bench\n"
              "  droves bench --sizes 100000 --backends cpu:1,cpu:2 --json\n"
              "  droves bench village --set villagers=50000 --warmup 240 --ticks 240");
  add_scenario(flags, options.scenario, options.overrides, false);
  flags.value("--sizes", "A,B,...", "Numbers of founders (default 10000,100000,1000000)",
              [&](Text text) { options.sizes = parse_sizes(text); });
  add_backends(flags, options.backends);
  flags.whole("--ticks", options.ticks, 1, limits::kTicks, "Ticks to time");
  flags.whole("--worlds", options.worlds, 0, limits::kWorlds,
              "Also time this many small worlds (default 1000, or 0 with --sizes)");
  flags.whole("--warmup", options.warmup, 0, limits::kTicks, "Ticks to run before those");
  flags.whole("--seed", options.seed, 0, kMostWhole, "Decides all chance");
  add_machine(flags, options.simulation);
  flags.toggle("--json", options.json, "Print the results as one JSON object");
  flags.toggle("--frames", options.frames, "Time the parts of a drawn frame (default size 50000)");
  flags.choose(job, [&] {
    const bool has_own_load = !options.sizes.empty() || options.worlds || options.frames;
    if (options.scenario.empty() ? !options.overrides.empty() : has_own_load) {
      throw InputError({},
                       "--sizes, --worlds and --frames are for the bench scenario, and --set for "
                       "one that is named");
    }
    return options.frames ? viewer.bench_frames(options) : bench_command(options);
  });
}

void add_color(Flags& flags, std::string& color) {
  flags.value("--color", "NAME", "Colour agents by one of their values, or by `action`",
              [&](Text text) { color = text; });
}

void add_view(CLI::App& program, ViewOptions& options, const Viewer& viewer, Job& job) {
  Flags flags(program, "view", "Watch, inspect and edit a run in a window",
              "  droves view\n"
              "  droves view natural_selection --stop-every 10\n"
              "  droves view mine.toml --seed 7 --days 30 --save session.snap");
  const auto pause_in = [&options](Length::Unit unit) {
    return [&options, unit](Text text) {
      options.pause_at = {parse_whole(text, 0, limits::kTicks), unit};
    };
  };
  RunSetup& setup = options.run.setup;
  add_scenario(flags, setup.scenario, setup.overrides, false);
  CLI::Option* days =
      flags.value("--days", "N", "Run this many days, then pause", pause_in(Length::Unit::Days));
  flags.value("--ticks", "N", "Run this many ticks, then pause", pause_in(Length::Unit::Ticks))
      ->excludes(days);
  add_seed(flags, setup);
  add_machine(flags, setup.simulation);
  add_backend(flags, setup.simulation);
  flags.file("--save", options.run.save, "Write a snapshot on closing, and on Ctrl-S");
  add_from_agent(flags, options.run);
  flags.whole("--stop-every", options.stop_every, 1, limits::kTicks,
              "Stop after each generation of N days");
  flags.value("--library", "FOLDER", "Where saved agents and generations are kept",
              [&](Text text) { options.library = text; });
  add_color(flags, options.color);
  flags.value("--size", "WxH", "The window's size in pixels",
              [&](Text text) { options.size = parse_picture_size(text); });
  flags.value("--scale", "PERCENT", "The size of text and panels (default: the display's)",
              [&](Text text) { options.scale = parse_whole(text, 50, 400); });
  flags.file("--status", options.status,
             "Keep the window's state in this file as JSON, for scripts");
  flags.choose(job, [&] { return viewer.view(options); });
}

void add_render(CLI::App& program, RenderOptions& options, const Viewer& viewer, Job& job) {
  Flags flags(program, "render", "Draw the world to PNG files, with no display",
              "  droves render camouflage --ticks 3000 --png world.png\n"
              "  droves render speed_race --days 5 --every 2 --png frame.png");
  flags.required("--png", "FILE", "Write a picture of the end",
                 [&](Text text) { options.png = text; });
  flags.value("--size", "WxH", "The picture's size in pixels (default 1280x720)",
              [&](Text text) { options.size = parse_picture_size(text); });
  add_color(flags, options.color);
  flags.value("--zoom", "TIMES", "Magnify the world (default 1, which shows all of it)",
              [&](Text text) { options.zoom = parse_zoom(text); });
  flags.value("--at", "X,Y", "The position in the middle of the picture (default: the world's)",
              [&](Text text) { options.at = parse_position(text); });
  flags.toggle("--plain", options.plain, "Draw no legend, action labels or tracers");
  flags.toggle("--no-interop", options.no_interop, "On cuda, copy the agents through the host");
  add_run_flags(flags, options.run, "Write a numbered frame, and take a row, every N ticks");
  flags.choose(job, [&] { return viewer.render(options); });
}

void add_agent(Flags& flags, AgentOptions& options) {
  add_scenario(flags, options.setup.scenario, options.setup.overrides);
  flags
      .value("--agent", "KIND:ID", "Which agent",
             [&](Text text) { options.agent = parse_agent(text); })
      ->required();
  flags.value("--tick", "N", "On which tick (default 0, or a snapshot's own)", [&](Text text) {
    options.tick = static_cast<uint32_t>(parse_whole(text, 0, limits::kTicks));
  });
  add_seed(flags, options.setup);
  add_machine(flags, options.setup.simulation);
  add_backend(flags, options.setup.simulation);
}

void add_explain(CLI::App& program, AgentOptions& options, Job& job) {
  Flags flags(program, "explain", "Show what one agent senses, and why it chooses what it does",
              "  droves explain natural_selection --agent blob:3 --tick 40\n"
              "  droves explain day30.snap --agent blob:207 --json\n"
              "  droves explain natural_selection --agent blob:10 --life");
  add_agent(flags, options);
  flags.toggle("--life", options.life, "Tell its life instead, up to its death, --tick or --days");
  flags
      .whole("--days", options.days, 0, limits::kTicks,
             "With --life: days to run (default 100, or 0 after a snapshot)")
      ->needs("--life")
      ->excludes("--tick");
  flags.toggle("--json", options.json, "Print the result as one JSON object");
  flags.choose(job, [&] { return explain_command(options); });
}

void add_export(CLI::App& program, AgentOptions& options, Job& job) {
  Flags flags(program, "export", "Write one agent's genes and DNA to an agent file",
              "  droves export day30.snap --agent blob:207 --out champion.toml");
  add_agent(flags, options);
  flags.value("--out", "FILE", "Where to write it (default: the standard output)",
              [&](Text text) { options.out = text; });
  flags.choose(job, [&] { return export_command(options); });
}

void add_replay(CLI::App& program, ReplayOptions& options, Job& job) {
  Flags flags(program, "replay", "Run a saved run again with its edits, and check the hash",
              "  droves replay day30.snap --backend ref");
  flags.positional("SNAPSHOT", options.snapshot, "A file that --save wrote");
  add_machine(flags, options.simulation);
  add_backend(flags, options.simulation);
  flags.toggle("--json", options.json, "Print the result as one JSON object");
  flags.choose(job, [&] { return replay_command(options); });
}

void add_diff(CLI::App& program, DiffOptions& options, Job& job) {
  Flags flags(program, "diff", "Set two saved worlds side by side",
              "  droves diff day10.snap day30.snap");
  flags.positional("A", options.a, "A snapshot, or a scenario as it starts");
  flags.positional("B", options.b, "Another");
  flags.toggle("--json", options.json, "Print the result as one JSON object");
  flags.choose(job, [&] { return diff_command(options); });
}

void add_list(CLI::App& program, Job& job) {
  Flags(program, "list", "List the built-in scenarios", "  droves list").choose(job, list_command);
}

void add_icons(CLI::App& program, std::string& word, Job& job) {
  Flags flags(program, "icons", "List the icons that a look can have",
              "  droves icons\n"
              "  droves icons tree");
  flags.positional("WORD", word, "Only those whose names have this in them")->required(false);
  flags.choose(job, [&] { return icons_command(word); });
}

void add_completion(CLI::App& program, std::string& shell, Job& job) {
  Flags flags(program, "completion", "Print the script that has a shell complete these commands",
              "  droves completion bash > ~/.local/share/bash-completion/completions/droves");
  flags.positional("SHELL", shell, "bash, zsh or fish");
  flags.choose(job, [&] { return completion_command(shell); });
}

void add_schema(CLI::App& program, Job& job) {
  Flags(program, "schema", "Print the JSON Schema that has an editor complete scenario files",
        "  droves schema > scenario.schema.json")
      .choose(job, schema_command);
}

Usage usage_of(const CLI::App& command) {
  Usage usage = {command.get_name(), command.get_description(), {}, {}};
  for (const CLI::Option* option : command.get_options()) {
    const std::string form = option->get_expected_min() == 0 ? "" : option->get_type_name();
    (option->get_positional() ? usage.positionals : usage.flags)
        .push_back({option->get_name(), form, option->get_description()});
  }
  return usage;
}

Exit complete(const CLI::App& program, const std::vector<std::string>& words) {
  std::vector<Usage> commands;
  for (const CLI::App* command : program.get_subcommands({}))
    commands.push_back(usage_of(*command));
  print(completions(usage_of(program), commands, words));
  return Exit::Done;
}

void describe_program(CLI::App& program) {
  program.set_version_flag(
      "--version",
      "droves " DROVES_VERSION " (rules revision " + std::to_string(kRulesRevision) + ")",
      "Print the version and exit");
  program.require_subcommand(0, 1);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.group("Commands");
  program.footer(
      "Examples:\n"
      "  droves run natural_selection\n"
      "  droves new natural_selection mine.toml\n"
      "  droves run mine.toml --days 30 --set founders=20 --csv days.csv\n"
      "  droves run --help\n\n"
      "Exit codes: 0 done, 1 a comparison or an expectation did not hold, 2 bad input,\n"
      "3 the machine could not, 130 interrupted.");
}

// CLI11 would only say that the word was not expected.
void require_known_command(CLI::App& program, Text word) {
  if (word.starts_with('-')) return;
  std::string names;
  for (const CLI::App* command : program.get_subcommands({})) {
    if (command->get_name() == word) return;
    names += (names.empty() ? "" : ", ") + command->get_name();
  }
  throw InputError({}, "there is no command '" + word + "'. The commands are: " + names);
}

/// False if the arguments asked for help or the version, which has then been printed.
bool parse(CLI::App& program, int argc, const char* const* argv) {
  if (argc > 1) require_known_command(program, argv[1]);
  try {
    program.parse(argc, argv);
    return true;
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
  } catch (const CLI::Success&) {
    print(program.help());
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> given = program.get_subcommands();
    const std::string command = given.empty() ? "" : given.front()->get_name() + " ";
    throw InputError({}, std::string(error.what()) + ". See `droves " + command + "--help`");
  }
  return false;
}

}  // namespace

Flags::Flags(CLI::App& program, Text name, Text purpose, Text examples)
    : command_(program.add_subcommand(name, purpose)) {
  command_->footer("Examples:\n" + examples);
}

CLI::Option* Flags::positional(Text name, std::string& value, Text help) {
  return command_->add_option(name, value, help)->required()->type_name("");
}

void Flags::optional_positional(Text name, std::string& value, Text help) {
  positional(name, value, help)->required(false);
}

void Flags::toggle(Text flag, bool& value, Text help) { command_->add_flag(flag, value, help); }

CLI::Option* Flags::value(Text flag, Text form, Text help, const Parser& parser) {
  const auto take_all = [flag, parser](const CLI::results_t& texts) {
    try {
      for (Text text : texts) parser(text);
    } catch (const InputError& error) {
      throw InputError({}, flag + ": " + error.what());
    }
    return true;
  };
  return command_->add_option(flag, take_all, help)->type_name(form);
}

void Flags::required(Text flag, Text form, Text help, const Parser& parser) {
  value(flag, form, help, parser)->required();
}

void Flags::repeated(Text flag, Text form, Text help, const Parser& parser) {
  value(flag, form, help + ". May be repeated", parser)->take_all();
}

void Flags::whole(Text flag, uint64_t& number, uint64_t least, uint64_t most, Text help) {
  value(flag, "N", help + " (default " + std::to_string(number) + ")",
        [&number, least, most](Text text) { number = parse_whole(text, least, most); });
}

CLI::Option* Flags::whole(Text flag, std::optional<uint64_t>& number, uint64_t least, uint64_t most,
                          Text help) {
  return value(flag, "N", help,
               [&number, least, most](Text text) { number = parse_whole(text, least, most); });
}

CLI::Option* Flags::file(Text flag, std::optional<std::string>& path, Text help) {
  return value(flag, "FILE", help, [&path](Text text) { path = text; });
}

void Flags::choose(Job& job, const Job& command) {
  command_->callback([&job, command] { job = command; });
}

bool Flags::is_given(Text flag) const { return command_->count(flag) != 0; }

void add_run_setup(Flags& flags, RunSetup& setup) {
  const auto length_in = [&setup](Length::Unit unit) {
    return
        [&setup, unit](Text text) { setup.length = {parse_whole(text, 0, limits::kTicks), unit}; };
  };
  add_scenario(flags, setup.scenario, setup.overrides);
  CLI::Option* days =
      flags.value("--days", "N", "Days to run (default 100)", length_in(Length::Unit::Days));
  flags.value("--ticks", "N", "Ticks to run", length_in(Length::Unit::Ticks))->excludes(days);
  add_seed(flags, setup);
  flags.toggle("--strict", setup.simulation.strict, "Make a NaN or an infinity an error");
  add_machine(flags, setup.simulation);
}

void add_overrides(Flags& flags, Overrides& overrides) {
  flags.repeated("--set", "PARAM=VALUE", "Give a param another value", [&](Text text) {
    const auto [name, value] = parse_setting(text);
    overrides[name] = value;
  });
}

void add_threads(Flags& flags, SimulationOptions& options) {
  flags.value("--threads", "N", "Threads for cpu (default: one for each usable core)",
              [&](Text text) { options.threads = parse_threads(text); });
}

void add_backend(Flags& flags, SimulationOptions& options) {
  flags.value("--backend", "NAME", "auto (default), cuda, cpu, ref or cuda-on-host",
              [&](Text text) { options.backend = parse_backend(text); });
}

void add_backends(Flags& flags, std::vector<BackendRequest>& backends) {
  flags.value("--backends", "A,B,...",
              "Of ref, cpu, cpu:THREADS, cuda-on-host, cuda (default: all that can run)",
              [&](Text text) { backends = parse_backends(text); });
}

void add_report(Flags& flags, std::optional<std::string>& report) {
  flags.file("--report", report, "Write the result as one HTML page, with charts");
}

Exit dispatch(int argc, const char* const* argv, const Viewer& viewer) {
  CLI::App program("Droves simulates populations, with the same result on every back end.\n",
                   "droves");
  describe_program(program);
  Job job = [&] {
    print_aside(program.help());
    return Exit::BadInput;
  };
  RunOptions run;
  CheckOptions check;
  MapOptions map;
  NewOptions copy;
  SelftestOptions selftest;
  BenchOptions bench;
  AgentOptions agent;
  ReplayOptions replay;
  DiffOptions diff;
  ViewOptions view;
  RenderOptions render;
  std::string shell;
  std::string icon;
  const std::pair<std::string_view, std::function<void()>> commands[] = {
      {"run", [&] { add_run(program, run, job); }},
      {"compare", [&] { add_compare(program, job); }},
      {"check", [&] { add_check(program, check, job); }},
      {"map", [&] { add_map(program, map, job); }},
      {"generate", [&] { add_generate(program, job); }},
      {"test", [&] { add_test(program, job); }},
      {"sweep", [&] { add_sweep(program, job); }},
      {"stress", [&] { add_stress(program, job); }},
      {"tune", [&] { add_tune(program, job); }},
      {"list", [&] { add_list(program, job); }},
      {"new", [&] { add_new(program, copy, job); }},
      {"selftest", [&] { add_selftest(program, selftest, job); }},
      {"bench", [&] { add_bench(program, bench, viewer, job); }},
      {"explain", [&] { add_explain(program, agent, job); }},
      {"export", [&] { add_export(program, agent, job); }},
      {"replay", [&] { add_replay(program, replay, job); }},
      {"diff", [&] { add_diff(program, diff, job); }},
      {"view", [&] { add_view(program, view, viewer, job); }},
      {"render", [&] { add_render(program, render, viewer, job); }},
      {"icons", [&] { add_icons(program, icon, job); }},
      {"completion", [&] { add_completion(program, shell, job); }},
      {"schema", [&] { add_schema(program, job); }}};
  // Declaring every command's flags takes longer than loading a scenario, so a command line that
  // begins with a command gets only that one.
  const std::string_view first = argc > 1 ? argv[1] : "";
  const bool needs_all =
      (argc != 2 || first != "--version") &&
      std::ranges::none_of(commands, [&](const auto& each) { return each.first == first; });
  for (const auto& [name, add] : commands) {
    if (needs_all || name == first) add();
  }
  // A shell asks this way, with words that need not make a whole command yet.
  if (first == "--complete") return complete(program, {argv + 2, argv + argc});
  return parse(program, argc, argv) ? job() : Exit::Done;
}

}  // namespace droves::cli
