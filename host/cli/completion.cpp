// `droves completion`, and the answers to a shell's Tab.
#include "host/cli/completion.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "host/cli/console.h"

namespace droves::cli {
namespace {

using Argument = Usage::Argument;

std::array<std::pair<std::string_view, std::string_view>, 3> scripts() {
  return {{{"bash", kBashScript}, {"zsh", kZshScript}, {"fish", kFishScript}}};
}

/// The candidates for one word. Those that do not begin as it does are left out.
class Completions {
 public:
  explicit Completions(std::string typed) : typed_(std::move(typed)) {}

  /// From now on, candidates follow what has been typed up to the last of this mark.
  void keep_through(char mark) { kept_ = typed_.substr(0, typed_.rfind(mark) + 1); }

  void add(std::string_view word, std::string help = "") {
    const std::string whole = kept_ + std::string(word);
    if (!whole.starts_with(typed_)) return;
    // A scenario's own words of help may hold anything.
    std::ranges::replace_if(
        help, [](char letter) { return static_cast<unsigned char>(letter) < ' '; }, ' ');
    lines_ += whole + "\t" + help + "\n";
  }
  void add_files() { lines_ += ":files\n"; }

  /// What is typed, less what is kept.
  std::string rest() const { return typed_.substr(kept_.size()); }
  const std::string& lines() const { return lines_; }

 private:
  std::string typed_;
  std::string kept_;
  std::string lines_;
};

/// An empty one if there is no such scenario, or it has errors.
Model model_named(const std::string& scenario) {
  std::error_code absent;
  // Reading a pipe would take what is meant for the command.
  if (std::filesystem::is_other(scenario, absent)) return {};
  try {
    return *load_scenario(scenario).model;
  } catch (const InputError&) {
    return {};
  }
}

void complete_built_ins(Completions& out) {
  for (const BuiltIn& built_in : built_in_scenarios()) out.add(built_in.name);
}

void complete_backends(Completions& out) {
  for (const BackendInfo& backend : all_backends()) out.add(backend.name);
}

void complete_kinds(Completions& out, const std::string& scenario, const char* mark) {
  for (const Kind& kind : model_named(scenario).kinds) out.add(kind.name + mark);
}

void complete_value(Completions& out, const Argument& flag, const std::string& scenario) {
  if (flag.form == "FILE" || flag.form == "FOLDER") {
    out.add_files();
  } else if (flag.form.starts_with("PARAM")) {
    for (const Param& param : model_named(scenario).params) out.add(param.name + "=", param.help);
  } else if (flag.form == "KIND=FILE" && out.rest().find('=') != std::string::npos) {
    out.add_files();
  } else if (flag.form == "KIND=FILE") {
    complete_kinds(out, scenario, "=");
  } else if (flag.form == "KIND:ID") {
    complete_kinds(out, scenario, ":");
  } else if (flag.form == "MEASURE,...") {
    out.keep_through(',');
    const Model model = model_named(scenario);
    for (const Kind& kind : model.kinds) out.add(kind.name);
    for (const Metric& metric : model.metrics) out.add(metric.name);
  } else if (flag.name == "--backend") {
    out.add("auto");
    complete_backends(out);
  } else if (flag.name == "--backends") {
    out.keep_through(',');
    complete_backends(out);
  }
}

void complete_positional(Completions& out, const std::string& name) {
  if (name == "SHELL") {
    for (const auto& [shell, script] : scripts()) out.add(shell);
    return;
  }
  if (name == "WHAT") {
    for (const char* what : {"level", "track"}) out.add(what);
    return;
  }
  if (name != "FILE" && name != "SNAPSHOT") complete_built_ins(out);
  if (name != "NAME") out.add_files();
}

void complete_flags(Completions& out, const Usage& usage) {
  for (const Argument& flag : usage.flags) out.add(flag.name, flag.help);
}

/// Null unless the word is a flag that takes a value.
const Argument* flag_with_value(const Usage& command, std::string_view word) {
  const auto flag = std::ranges::find(command.flags, word, &Argument::name);
  return flag == command.flags.end() || flag->form.empty() ? nullptr : &*flag;
}

/// `before` are the words between the command and the one that is being typed.
void complete_arguments(Completions& out, const Usage& command,
                        std::span<const std::string> before) {
  const Argument* open = nullptr;
  std::vector<std::string> given;
  for (const std::string& word : before) {
    if (std::exchange(open, nullptr) != nullptr) continue;
    open = flag_with_value(command, word);
    if (!word.starts_with('-')) given.push_back(word);
  }
  const std::string typed = out.rest();
  const size_t equals = typed.find('=');
  if (open == nullptr && equals != std::string::npos) {
    open = flag_with_value(command, typed.substr(0, equals));
    if (open != nullptr && equals == typed.rfind('=')) out.keep_through('=');
  }

  if (command.name == "generate" && !given.empty())
    given.front() = given.front() == "track" ? "drivers" : "runners";

  if (open != nullptr) {
    complete_value(out, *open, given.empty() ? "" : given.front());
  } else if (typed.starts_with('-') || given.size() >= command.positionals.size()) {
    complete_flags(out, command);
  } else {
    complete_positional(out, command.positionals[given.size()].name);
  }
}

}  // namespace

std::string completions(const Usage& program, std::span<const Usage> commands,
                        std::span<const std::string> words) {
  const std::string typed = words.empty() ? "" : words.back();
  Completions out(typed);
  if (words.size() > 1) {
    const auto command = std::ranges::find(commands, words.front(), &Usage::name);
    if (command != commands.end())
      complete_arguments(out, *command, words.subspan(1, words.size() - 2));
  } else if (typed.starts_with('-')) {
    complete_flags(out, program);
  } else {
    for (const Usage& command : commands) out.add(command.name, command.purpose);
  }
  return out.lines();
}

Exit completion_command(const std::string& shell) {
  for (const auto& [name, script] : scripts()) {
    if (name != shell) continue;
    print(script);
    return Exit::Done;
  }
  throw InputError({}, "there is no completion for '" + shell + "'. Choose bash, zsh or fish");
}

}  // namespace droves::cli
