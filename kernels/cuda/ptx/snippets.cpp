#include "kernels/cuda/ptx/snippets.h"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "kernels/cuda/embedded.h"

namespace droves::kernels::gpu {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// Without comments, indentation or empty lines, which would only be more for a driver to read.
std::string trimmed(std::string_view text) {
  std::string kept;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find("//"));
    const size_t first = line.find_first_not_of(" \t\r");
    if (first != std::string::npos)
      kept += line.substr(first, line.find_last_not_of(" \t\r") + 1 - first) + "\n";
  }
  return kept;
}

/// A `ret` would end the whole kernel.
std::string without_returns(std::string body) {
  constexpr std::string_view kReturn = "ret;\n";
  if (body.ends_with(kReturn)) body.resize(body.size() - kReturn.size());
  if (body.find(kReturn) == std::string::npos) return body;
  return replaced(std::move(body), kReturn, "bra $done;\n") + "$done:\n";
}

}  // namespace

Snippet::Snippet(std::string_view body) {
  std::istringstream parts("{\n" + without_returns(trimmed(body)) + "}\n");
  for (std::string text; std::getline(parts, text, '`');) {
    Piece& piece =
        pieces_.emplace_back(Piece{text, replaced(text, "ld.global.", "ld.global.nc."), {}});
    if (std::string placeholder; std::getline(parts, placeholder, '`'))
      std::istringstream(placeholder) >> piece.then.name >> piece.then.number;
  }
}

void Snippet::paste(std::string& to, bool is_read_only, const FillIn& fill_in) const {
  for (const Piece& piece : pieces_) {
    to += is_read_only ? piece.read_only_text : piece.text;
    if (!piece.then.name.empty()) fill_in(piece.then);
  }
}

const Snippets& Snippets::all() {
  static const Snippets kAll(snippets_text());
  return kAll;
}

void Snippets::add_subroutines(std::string_view text) {
  constexpr std::string_view kFunction = "\n.func ";
  for (size_t first = 0; (first = text.find(kFunction)) != std::string_view::npos;) {
    globals_ += trimmed(text.substr(0, first));
    const size_t name = text.find("_Z", first);
    const size_t end = std::min(text.find("\n}", first), text.find("\n;", first)) + 2;
    subroutines_.emplace_back(text.substr(name, text.find_first_of("(\r\n", name) - name),
                              trimmed(text.substr(first, end - first)));
    text.remove_prefix(end);
  }
  globals_ += trimmed(text);
}

std::string Snippets::subroutines_for(std::string_view code) const {
  std::set<std::string_view> called;
  for (std::vector<std::string_view> callers = {code}; !callers.empty();) {
    const std::string_view caller = callers.back();
    callers.pop_back();
    for (size_t at = 0; (at = caller.find("\n_Z", at)) != std::string_view::npos; ++at) {
      const std::string_view name = caller.substr(at + 1, caller.find(',', at) - at - 1);
      if (!called.insert(name).second) continue;
      for (const auto& [its_name, text] : subroutines_) {
        if (its_name == name) callers.emplace_back(text);
      }
    }
  }
  std::string all = globals_;
  for (const auto& [name, text] : subroutines_) {
    if (called.contains(name)) all += text;
  }
  // A function whose address is taken saves the registers that it uses. Otherwise its callers would
  // spill theirs, whether or not they came to call it. These kernels are never launched.
  for (const std::string_view name : called) {
    if (name.find("pathfinding") == std::string_view::npos ||
        code.find(name) == std::string_view::npos)
      continue;
    all += fmt::format(
        ".visible .entry address_of{0}(.param .u64 out)\n.maxnreg 96\n{{\n.reg .b64 %place, "
        "%address;\n"
        "ld.param.u64 %place, [out];\nmov.u64 %address, {0};\nst.global.u64 [%place], "
        "%address;\nret;\n}}\n",
        name);
  }
  return all;
}

// nvcc puts a function's own braces, and no others, at the start of a line.
Snippets::Snippets(std::string_view ptx) {
  constexpr std::string_view kEntry = ".visible .entry snippet_";
  size_t rest = ptx.find('\n', ptx.find(".address_size"));
  for (size_t entry = 0; (entry = ptx.find(kEntry, rest)) != std::string_view::npos;) {
    add_subroutines(ptx.substr(rest, entry - rest));
    const size_t name = entry + kEntry.size();
    const size_t body = ptx.find("\n{", name) + 2;
    const size_t end = ptx.find("\n}", body);
    by_name_.emplace(ptx.substr(name, ptx.find('(', name) - name), ptx.substr(body, end - body));
    rest = end + 2;
  }
  add_subroutines(ptx.substr(rest));
#define DROVES_X(name, ...) by_code_[Opcode::name] = &named(#name);
  DROVES_PURE_OPS(DROVES_X)
  DROVES_COLUMN_OPS(DROVES_X)
#undef DROVES_X
}

}  // namespace droves::kernels::gpu
