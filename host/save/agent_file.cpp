#include "host/save/agent_file.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <limits>
#include <utility>

#include "host/scenario/diagnostics.h"
#include "host/scenario/text/document.h"
#include "host/scenario/text/files.h"
#include "host/scenario/text/tokens.h"
#include "host/scenario/text/toml_edit.h"

namespace droves {
namespace {

using loader::Value;

constexpr int kFormat = 1;

const Value& of_type(Value&& temporary, Value::Type type) = delete;
const Value& of_type(const Value& value, Value::Type type) {
  if (value.type == type) return value;
  throw InputError(locate(value.at), fmt::format("'{}' must be {}", value.key, name_of(type)));
}

void check_keys(const Value& document, const std::string& file) {
  const Value* format = find(document, "format");
  if (format != nullptr && of_type(*format, Value::Type::Number).number != kFormat) {
    throw InputError(locate(format->at),
                     fmt::format("this version of Droves reads only format = {}", kFormat));
  }
  const loader::Words known = {"dna", "format", "genes", "kind"};
  for (const Value& item : document.items) {
    if (loader::contains(known, item.key)) continue;
    throw InputError(locate(item.key_at), fmt::format("an agent file has no key '{}'{}", item.key,
                                                      loader::suggestion(item.key, known)));
  }
  if (find(document, "kind") == nullptr) throw InputError({file}, "an agent file needs a 'kind'");
}

Genome genome_in(const Value& document, const std::string& file) {
  check_keys(document, file);
  Genome genome = {of_type(*find(document, "kind"), Value::Type::Text).text};
  if (const Value* dna = find(document, "dna")) {
    genome.dna = of_type(*dna, Value::Type::Text).text;
    const size_t stray = genome.dna.find_first_not_of("ACGT");
    if (stray != std::string::npos) {
      throw InputError(locate(*dna, stray), "DNA has only the letters A, C, G and T");
    }
  }
  const Value* genes = find(document, "genes");
  if (genes == nullptr) return genome;
  for (const Value& gene : of_type(*genes, Value::Type::Table).items) {
    const auto value = static_cast<float>(of_type(gene, Value::Type::Number).number);
    if (!std::isfinite(value)) {
      throw InputError(locate(gene.at),
                       fmt::format("the gene '{}' cannot be {}", gene.key, gene.number));
    }
    genome.genes[gene.key] = value;
  }
  return genome;
}

}  // namespace

Genome read_agent(const std::string& path, const Model* model) {
  std::error_code absent;
  if (!std::filesystem::exists(path, absent) || std::filesystem::is_directory(path, absent)) {
    throw InputError({path}, "there is no such agent file");
  }
  return parse_agent(loader::open_scenario(path).bytes, path, model);
}

Genome parse_agent(std::string_view bytes, const std::string& file, const Model* model) {
  const Value document = document_of(bytes, file);
  Genome genome = genome_in(document, file);
  if (const auto fault = model != nullptr ? first_genome_fault(*model, genome) : std::nullopt) {
    throw InputError(locate(value_at(document, fault->key)->key_at), fault->message);
  }
  return genome;
}

std::string agent_text(const Genome& genome) {
  const auto in_quotes = [](const std::string& text) {
    return loader::write_inline({.type = Value::Type::Text, .text = text});
  };
  std::string text = fmt::format("# An agent for Droves.\nformat = {}\nkind = {}\n", kFormat,
                                 in_quotes(genome.kind));
  if (!genome.dna.empty()) text += fmt::format("dna = {}\n", in_quotes(genome.dna));
  if (!genome.genes.empty()) text += "\n[genes]\n";
  for (const auto& [name, value] : genome.genes) {
    const std::string key = loader::is_word(name) ? name : in_quotes(name);
    text += fmt::format("{} = {}\n", key, write_inline(number_value(value)));
  }
  genome_in(document_of(text), {});
  return text;
}

}  // namespace droves
