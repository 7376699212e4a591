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
class Offer {
 public:
  explicit Offer(std::string typed) : typed_(std::move(typed)) {}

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

void offer_built_ins(Offer& offer) {
  for (const BuiltIn& built_in : built_in_scenarios()) offer.add(built_in.name);
}

void offer_backends(Offer& offer) {
  for (const BackendInfo& backend : all_backends()) offer.add(backend.name);
}

void offer_kinds(Offer& offer, const std::string& scenario, const char* mark) {
  for (const Kind& kind : model_named(scenario).kinds) offer.add(kind.name + mark);
}

void offer_value(Offer& offer, const Argument& flag, const std::string& scenario) {
  if (flag.form == "FILE" || flag.form == "FOLDER") {
    offer.add_files();
  } else if (flag.form.starts_with("PARAM")) {
    for (const Param& param : model_named(scenario).params) offer.add(param.name + "=", param.help);
  } else if (flag.form == "KIND=FILE" && offer.rest().find('=') != std::string::npos) {
    offer.add_files();
  } else if (flag.form == "KIND=FILE") {
    offer_kinds(offer, scenario, "=");
  } else if (flag.form == "KIND:ID") {
    offer_kinds(offer, scenario, ":");
  } else if (flag.name == "--backend") {
    offer.add("auto");
    offer_backends(offer);
  } else if (flag.name == "--backends") {
    offer.keep_through(',');
    offer_backends(offer);
  }
}

void offer_positional(Offer& offer, const std::string& name) {
  if (name == "SHELL") {
    for (const auto& [shell, script] : scripts()) offer.add(shell);
    return;
  }
  if (name == "WHAT") {
    for (const char* what : {"level", "track"}) offer.add(what);
    return;
  }
  if (name != "FILE" && name != "SNAPSHOT") offer_built_ins(offer);
  if (name != "NAME") offer.add_files();
}

void offer_flags(Offer& offer, const Usage& usage) {
  for (const Argument& flag : usage.flags) offer.add(flag.name, flag.help);
}

/// Null unless the word is a flag that takes a value.
const Argument* flag_with_value(const Usage& command, std::string_view word) {
  const auto flag = std::ranges::find(command.flags, word, &Argument::name);
  return flag == command.flags.end() || flag->form.empty() ? nullptr : &*flag;
}

/// `before` are the words between the command and the one that is being typed.
void offer_arguments(Offer& offer, const Usage& command, std::span<const std::string> before) {
  const Argument* open = nullptr;
  std::vector<std::string> given;
  for (const std::string& word : before) {
    if (std::exchange(open, nullptr) != nullptr) continue;
    open = flag_with_value(command, word);
    if (!word.starts_with('-')) given.push_back(word);
  }
  const std::string typed = offer.rest();
  const size_t equals = typed.find('=');
  if (open == nullptr && equals != std::string::npos) {
    open = flag_with_value(command, typed.substr(0, equals));
    if (open != nullptr && equals == typed.rfind('=')) offer.keep_through('=');
  }

  if (command.name == "generate" && !given.empty())
    given.front() = given.front() == "track" ? "drivers" : "runners";

  if (open != nullptr) {
    offer_value(offer, *open, given.empty() ? "" : given.front());
  } else if (typed.starts_with('-') || given.size() >= command.positionals.size()) {
    offer_flags(offer, command);
  } else {
    offer_positional(offer, command.positionals[given.size()].name);
  }
}

}  // namespace

std::string completions(const Usage& program, std::span<const Usage> commands,
                        std::span<const std::string> words) {
  const std::string typed = words.empty() ? "" : words.back();
  Offer offer(typed);
  if (words.size() > 1) {
    const auto command = std::ranges::find(commands, words.front(), &Usage::name);
    if (command != commands.end())
      offer_arguments(offer, *command, words.subspan(1, words.size() - 2));
  } else if (typed.starts_with('-')) {
    offer_flags(offer, program);
  } else {
    for (const Usage& command : commands) offer.add(command.name, command.purpose);
  }
  return offer.lines();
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
