// Designing an agent, and the library of saved ones.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "host/inspect/dna_map.h"
#include "render/panels/likeness.h"

namespace droves::render {
namespace {

constexpr uint32_t kCopies = 10;

/// A gene's bounds where it has them, and otherwise some room around where it starts.
SliderRange range_of(const NamedValue& gene, float start) {
  const float reach = 3 * std::max(std::abs(start), 0.5F);
  const float low = std::isfinite(gene.min) ? gene.min : std::min(start, gene.max) - reach;
  return {low, std::isfinite(gene.max) ? gene.max : std::max(start, low) + reach};
}

std::optional<size_t> draw_stretch(const Stretch& stretch, const std::string& dna) {
  const std::string changes = fmt::format("{}", fmt::join(stretch.changes, ", "));
  const Box label = reserve({0.4F * room(), px(26)});
  mark("stretch/" + std::to_string(stretch.first), changes);
  hint(changes.empty() ? "Actions and rules may still read them." : "They change " + changes + ".");
  write_at(label.low + ImVec2(0, px(5)), changes.empty() ? "nothing at birth" : changes,
           changes.empty() ? kMuted : kText, Font::Body, label.size().x);
  ImGui::SameLine();
  return draw_dna(dna.substr(stretch.first, stretch.count), stretch.first, {px(30), px(28)},
                  Font::Strong);
}

void edit_dna(Genome& genome, const std::string& shown, const std::vector<Stretch>& stretches) {
  heading("DNA, by what it changes");
  text_on_right("click a letter to change it", kMuted);
  std::optional<size_t> place;
  for (const Stretch& stretch : stretches) {
    if (const auto pointed = draw_stretch(stretch, shown)) place = pointed;
  }
  const bool back = ImGui::IsMouseClicked(ImGuiMouseButton_Right);
  if (!place || !(back || ImGui::IsMouseClicked(ImGuiMouseButton_Left))) return;
  std::vector<uint8_t> letters = dna_letters(shown);
  letters[*place] = (letters[*place] + (back ? 3 : 1)) % 4;
  genome.dna = dna_text(letters);
}

void edit_genes(Desk& desk, const Portrait& newborn) {
  heading("Genes");
  const Genome plain = preview(desk.model(), desk.board().setup, {desk.brush.kind}).genome;
  for (const NamedValue& gene : newborn.values) {
    if (gene.role != NamedValue::Role::Gene) continue;
    auto value = static_cast<float>(gene.value);
    if (!slider(gene.name, value, range_of(gene, plain.genes.at(gene.name)))) continue;
    // All of them, so that the copies are like the preview even where a start is left to chance.
    desk.brush.genes = newborn.genome.genes;
    desk.brush.genes[gene.name] = std::clamp(value, gene.min, gene.max);
  }
}

class AgentEditor : public Panel {
 public:
  void draw(Desk& desk) override {
    const DialogBox box("Agent editor", "Change what it inherits, and see the newborn.",
                        {800, 540});
    if (box.closed()) desk.close_dialog();
    if (ImGui::IsWindowAppearing()) read_library(desk);
    std::optional<Portrait> newborn;
    std::string misfit;
    try {
      newborn = preview(desk.model(), desk.board().setup, desk.brush);
    } catch (const InputError& error) {
      misfit = error.what();
    }

    ImGui::BeginChild("preview", {px(290), 0});
    if (newborn) {
      likeness_.draw(desk, *newborn, {room(), px(220)});
      heading("At birth");
      values_.draw(newborn->agent.kind, newborn->values);
    } else {
      paragraph("This agent does not fit the scenario: " + misfit, kBad);
      mark("misfit", misfit);
    }
    ImGui::EndChild();
    ImGui::SameLine(0, px(24));
    ImGui::BeginGroup();
    ImGui::BeginChild("genome", {0, -px(142)});
    draw_genome(desk, newborn);
    ImGui::EndChild();
    draw_library(desk, newborn);
    if (newborn) draw_uses(desk, newborn->genome);
    ImGui::EndGroup();
  }

 private:
  const std::vector<Stretch>& stretches(const Desk& desk) {
    const Board& board = desk.board();
    std::tuple subject(board.model, board.setup.params, desk.brush.kind);
    if (subject != mapped_) stretches_ = map_dna(*board.model, board.setup, desk.brush.kind);
    mapped_ = std::move(subject);
    return stretches_;
  }

  void draw_genome(Desk& desk, const std::optional<Portrait>& newborn) {
    std::vector<std::string> kinds;
    for (const Kind& kind : desk.model().kinds) kinds.push_back(kind.name);
    const auto kind = choose("kind", "Kind: " + desk.brush.kind, kinds, px(200));
    ImGui::SameLine();
    const bool reset = button("Back to a founder");
    if (newborn) {
      const Genome& genome = newborn->genome;
      if (!genome.dna.empty()) edit_dna(desk.brush, genome.dna, stretches(desk));
      if (!genome.genes.empty()) edit_genes(desk, *newborn);
      if (genome.dna.empty() && genome.genes.empty()) paragraph("It has neither DNA nor genes.");
    }
    if (kind || reset) desk.brush = {kind ? kinds[*kind] : desk.brush.kind};
  }

  void read_library(Desk& desk) {
    try {
      AgentShelf shelf = desk.session.library().agents();
      for (const Diagnostic& fault : shelf.faults) desk.tell(Notice::Level::Warning, fault);
      saved_ = std::move(shelf.agents);
    } catch (const std::runtime_error& error) {
      desk.tell(Notice::Level::Error, {{}, error.what()});
    }
    const size_t named = std::ranges::find(saved_, name_, &SavedAgent::name) - saved_.begin();
    page_ = named < saved_.size() ? named : 0;
  }

  void save(Desk& desk, const Genome& genome) {
    try {
      desk.session.library().save_agent(name_, genome);
      desk.tell(Notice::Level::Info, {{}, "saved the agent '" + name_ + "'"});
    } catch (const std::runtime_error& error) {
      desk.tell(Notice::Level::Error, {{}, error.what()});
    }
    read_library(desk);
  }

  void draw_library(Desk& desk, const std::optional<Portrait>& newborn) {
    rule();
    heading("Library");
    text_field("agent name", "A name for this agent", name_, room() - px(128));
    ImGui::SameLine();
    const bool taken = std::ranges::find(saved_, name_, &SavedAgent::name) != saved_.end();
    ImGui::BeginDisabled(!newborn || name_.empty());
    if (button(taken ? "Replace agent" : "Save agent", Accent::None, room())) {
      save(desk, newborn->genome);
    }
    ImGui::EndDisabled();
    if (saved_.empty()) {
      ImGui::AlignTextToFramePadding();
      return text("No agent has been saved yet.", kMuted);
    }
    std::vector<std::string> names;
    for (const SavedAgent& agent : saved_) names.push_back(agent.name);
    const auto chosen = choose("saved agents", "Open a saved agent", names, px(200));
    ImGui::SameLine();
    page_ = chosen.value_or(page_);
    if (!pager(page_, saved_.size()) && !chosen) return;
    name_ = saved_[page_].name;
    desk.brush = saved_[page_].genome;
  }

  static void draw_uses(Desk& desk, const Genome& genome) {
    ImGui::Dummy({0, px(6)});
    if (button("Start a generation from 10 copies", Accent::Lit, 0.6F * room())) {
      desk.session.populate(genome, kCopies);
      desk.session.resume();
      desk.dialog = Dialog::None;
    }
    hint("They take the place of every " + genome.kind + ".");
    ImGui::SameLine();
    if (button("Drop copies by hand", Accent::None, room())) {
      desk.brush = genome;
      desk.tool = Tool::Drop;
      desk.dialog = Dialog::None;
    }
  }

  Likeness likeness_;
  ValueBars values_;
  std::vector<Stretch> stretches_;
  /// The model, params and kind that `stretches_` is for.
  std::tuple<std::shared_ptr<const Model>, std::vector<double>, std::string> mapped_;
  std::vector<SavedAgent> saved_;
  size_t page_ = 0;
  std::string name_;
};

}  // namespace

std::unique_ptr<Panel> make_agent_editor() { return std::make_unique<AgentEditor>(); }

}  // namespace droves::render
