#include "tests/language/fixture.h"

#include <cmath>
#include <numeric>
#include <set>
#include <stdexcept>

#include "cpu_ref/reference.h"
#include "kernels/engines.h"
#include "model/dna.h"
#include "tests/scenario/make_setup.h"

namespace droves::language {
namespace {

template <class Named>
size_t index_of(const std::vector<Named>& items, const std::string& name) {
  if (const auto index = index_named(items, name)) return *index;
  throw std::invalid_argument("the scenario has no " + name);
}

}  // namespace

void PrintTo(const BackEnd& back_end, std::ostream* out) { *out << back_end.name; }

void PrintTo(const Warned& warned, std::ostream* out) {
  *out << '"' << warned.text << "\" on tick " << warned.tick << ", id " << warned.id;
}

std::vector<BackEnd> back_ends() {
  std::vector<BackEnd> usable = {{"ref", ref::make_engine},
                                 {"cpu", kernels::make_cpu_engine},
                                 {"cuda_on_host", kernels::make_cuda_on_host_engine}};
  if (kernels::probe_gpu().usable) usable.push_back({"cuda", kernels::make_cuda_engine});
  return usable;
}

Trial::Trial(const BackEnd& back_end, const std::string& text, const Overrides& params,
             uint64_t seed)
    : back_end_(back_end),
      model_(parse_scenario(text, "test.toml", params).model),
      engine_(back_end.make(model_, {})) {
  const Setup setup = test::make_setup(*model_, seed, params);
  engine_->start({&setup, 1});
}

Trial& Trial::tick(int ticks) {
  for (int i = 0; i < ticks; ++i) engine_->tick();
  return *this;
}

Trial& Trial::save_and_resume(const std::function<void(WorldState&)>& edit) {
  WorldState saved = engine_->state(0);
  if (edit) edit(saved);
  engine_ = back_end_.make(model_, {});
  engine_->load({&saved, 1});
  return *this;
}

Values Trial::all(const std::string& kind, const std::string& value) {
  const KindId id = kind_id(kind);
  const Kind& of = model_->kinds[id];
  if (const auto derived = index_named(of.derived, value)) {
    return engine_->frame(0, id, {&of.derived[*derived].expr, 1}).columns.at(0);
  }
  Values values;
  if (value == "id") {
    const WorldState state = engine_->state(0);
    for (const uint64_t agent : state.kinds[id].ids) values.push_back(static_cast<float>(agent));
    return values;
  }
  const bool is_slot = index_named(of.slots, value).has_value();
  for (const uint32_t bits : column(id, value)) {
    values.push_back(is_slot ? from_bits(bits) : static_cast<float>(bits));
  }
  return values;
}

Values Trial::history(const std::string& kind, const std::string& value, int ticks) {
  Values values(ticks);
  for (float& after_tick : values) after_tick = tick().first(kind, value);
  return values;
}

Names Trial::chosen(const std::string& kind) {
  const KindId id = kind_id(kind);
  Names names;
  for (const uint32_t action : column(id, "action.name")) {
    names.push_back(action == 0 ? "" : model_->kinds[id].actions.at(action - 1).name);
  }
  return names;
}

Names Trial::choices(const std::string& kind, int ticks) {
  Names names(ticks);
  for (std::string& after_tick : names) after_tick = tick().chosen(kind).at(0);
  return names;
}

Names Trial::dna(const std::string& kind) {
  const KindId id = kind_id(kind);
  Names strands(count(kind));
  for (uint32_t place = 0; place < model_->kinds[id].dna.start.size(); ++place) {
    const auto words = column(id, "dna." + std::to_string(place / dna::kLettersPerWord));
    for (size_t agent = 0; agent < strands.size(); ++agent) {
      strands[agent] += "ACGT"[dna::letter_in(words[agent], place % dna::kLettersPerWord)];
    }
  }
  return strands;
}

uint64_t Trial::count(const std::string& kind) { return engine_->count(0, kind_id(kind)); }

uint64_t Trial::refused(const std::string& kind) {
  return engine_->state(0).kinds[kind_id(kind)].refused;
}

double Trial::world_var(const std::string& name) {
  return engine_->state(0).vars.at(index_of(model_->world.vars, name));
}

std::optional<double> Trial::metric(const std::string& name) {
  return engine_->metrics(0).at(index_of(model_->metrics, name));
}

std::vector<Warned> Trial::warnings() {
  std::vector<Warned> found;
  for (const Warning& warning : engine_->warnings(0)) {
    found.push_back({model_->sites.at(warning.site).text, warning.tick, warning.id});
  }
  return found;
}

KindId Trial::kind_id(const std::string& name) const {
  return static_cast<KindId>(index_of(model_->kinds, name));
}

std::vector<uint32_t> Trial::column(KindId kind, const std::string& field) {
  const size_t index = index_of(fields_of(*model_, model_->kinds[kind]), field);
  return engine_->state(0).kinds[kind].columns.at(index);
}

double mean_of(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

size_t distinct(const Values& values) { return std::set(values.begin(), values.end()).size(); }

testing::Matcher<double> AsByChance(double chance, double tries) {
  return testing::DoubleNear(chance * tries, 5 * std::sqrt(tries * chance * (1 - chance)));
}

}  // namespace droves::language
