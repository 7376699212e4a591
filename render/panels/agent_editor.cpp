// The agent editor: a dialog for an agent's genes and DNA, and the library of saved agents.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "host/inspect/agent_info.h"
#include "render/panels/agent_preview.h"

namespace droves::render {
namespace {

constexpr uint32_t kCopies = 10;

/// A gene's bounds where it has them, and otherwise some room around where it starts.
SliderRange range_of(const NamedValue& gene, float start) {
  const float reach = 3 * std::max(std::abs(start), 0.5F);
  const float low = std::isfinite(gene.min) ? gene.min : std::min(start, gene.max) - reach;
  return {low, std::isfinite(gene.max) ? gene.max : std::max(start, low) + reach};
}

std::optional<size_t> draw_stretch(const DnaRegion& stretch, const std::string& dna) {
  const std::string changes = fmt::format("{}", fmt::join(stretch.changes, ", "));
  const Box label = reserve({0.4F * available_width(), px(26)});
  name_widget("stretch/" + std::to_string(stretch.first), changes);
  tooltip(changes.empty() ? "Actions and rules may still read them."
                          : "They change " + changes + ".");
  draw_text_at(label.low + ImVec2(0, px(5)), changes.empty() ? "nothing at birth" : changes,
               changes.empty() ? kMuted : kText, Font::Body, label.size().x);
  ImGui::SameLine();
  return draw_dna(dna.substr(stretch.first, stretch.count), stretch.first, {px(30), px(28)},
                  Font::Strong);
}

void edit_dna(Genome& genome, const std::string& shown, const std::vector<DnaRegion>& stretches) {
  heading("DNA, by what it changes");
  text_on_right("click a letter to change it", kMuted);
  std::optional<size_t> index;
  for (const DnaRegion& stretch : stretches) {
    if (const auto pointed = draw_stretch(stretch, shown)) index = pointed;
  }
  const bool back = ImGui::IsMouseClicked(ImGuiMouseButton_Right);
  if (!index || !(back || ImGui::IsMouseClicked(ImGuiMouseButton_Left))) return;
  std::vector<uint8_t> letters = dna_letters(shown);
  letters[*index] = (letters[*index] + (back ? 3 : 1)) % 4;
  genome.dna = dna_text(letters);
}

void edit_genes(UiContext& context, const AgentInfo& newborn) {
  heading("Genes");
  const Genome plain =
      preview_agent(context.model(), context.scene().setup, {context.brush.kind}).genome;
  for (const NamedValue& gene : newborn.values) {
    if (gene.role != NamedValue::Role::Gene) continue;
    auto value = static_cast<float>(gene.value);
    if (!slider(gene.name, value, range_of(gene, plain.genes.at(gene.name)))) continue;
    // All of them, so that the copies are like the preview even where a start is left to chance.
    context.brush.genes = newborn.genome.genes;
    context.brush.genes[gene.name] = std::clamp(value, gene.min, gene.max);
  }
}

class AgentEditor : public Panel {
 public:
  void draw(UiContext& context) override {
    const DialogBox box("Agent editor", "Change what it inherits, and see the newborn.",
                        {800, 540});
    if (box.closed()) context.close_dialog();
    if (ImGui::IsWindowAppearing()) read_library(context);
    std::optional<AgentInfo> newborn;
    std::string misfit;
    try {
      newborn = preview_agent(context.model(), context.scene().setup, context.brush);
    } catch (const InputError& error) {
      misfit = error.what();
    }

    ImGui::BeginChild("preview", {px(290), 0});
    if (newborn) {
      preview_.draw(context, *newborn, {available_width(), px(220)});
      heading("At birth");
      values_.draw(newborn->agent.kind, newborn->values);
    } else {
      paragraph("This agent does not fit the scenario: " + misfit, kBad);
      name_widget("misfit", misfit);
    }
    ImGui::EndChild();
    ImGui::SameLine(0, px(24));
    ImGui::BeginGroup();
    ImGui::BeginChild("genome", {0, -px(142)});
    draw_genome(context, newborn);
    ImGui::EndChild();
    draw_library(context, newborn);
    if (newborn) draw_uses(context, newborn->genome);
    ImGui::EndGroup();
  }

 private:
  const std::vector<DnaRegion>& stretches(const UiContext& context) {
    const RenderState& scene = context.scene();
    std::tuple subject(scene.model, scene.setup.params, context.brush.kind);
    if (subject != mapped_) stretches_ = map_dna(*scene.model, scene.setup, context.brush.kind);
    mapped_ = std::move(subject);
    return stretches_;
  }

  void draw_genome(UiContext& context, const std::optional<AgentInfo>& newborn) {
    std::vector<std::string> kinds;
    for (const Kind& kind : context.model().kinds) kinds.push_back(kind.name);
    const auto kind = dropdown("kind", "Kind: " + context.brush.kind, kinds, px(200));
    ImGui::SameLine();
    const bool reset = button("Back to a founder");
    if (newborn) {
      const Genome& genome = newborn->genome;
      if (!genome.dna.empty()) edit_dna(context.brush, genome.dna, stretches(context));
      if (!genome.genes.empty()) edit_genes(context, *newborn);
      if (genome.dna.empty() && genome.genes.empty()) paragraph("It has neither DNA nor genes.");
    }
    if (kind || reset) context.brush = {kind ? kinds[*kind] : context.brush.kind};
  }

  void read_library(UiContext& context) {
    try {
      SavedAgents saved = context.session.library().agents();
      for (const Diagnostic& fault : saved.faults) context.notify(Notice::Level::Warning, fault);
      saved_ = std::move(saved.agents);
    } catch (const std::runtime_error& error) {
      context.notify(Notice::Level::Error, {{}, error.what()});
    }
    const size_t named = std::ranges::find(saved_, name_, &SavedAgent::name) - saved_.begin();
    page_ = named < saved_.size() ? named : 0;
  }

  void save(UiContext& context, const Genome& genome) {
    try {
      context.session.library().save_agent(name_, genome);
      context.notify(Notice::Level::Info, {{}, "saved the agent '" + name_ + "'"});
    } catch (const std::runtime_error& error) {
      context.notify(Notice::Level::Error, {{}, error.what()});
    }
    read_library(context);
  }

  void draw_library(UiContext& context, const std::optional<AgentInfo>& newborn) {
    separator();
    heading("Library");
    text_field("agent name", "A name for this agent", name_, available_width() - px(128));
    ImGui::SameLine();
    const bool taken = std::ranges::find(saved_, name_, &SavedAgent::name) != saved_.end();
    ImGui::BeginDisabled(!newborn || name_.empty());
    if (button(taken ? "Replace agent" : "Save agent", Accent::None, available_width())) {
      save(context, newborn->genome);
    }
    ImGui::EndDisabled();
    if (saved_.empty()) {
      ImGui::AlignTextToFramePadding();
      return text("No agent has been saved yet.", kMuted);
    }
    std::vector<std::string> names;
    for (const SavedAgent& agent : saved_) names.push_back(agent.name);
    const auto chosen = dropdown("saved agents", "Open a saved agent", names, px(200));
    ImGui::SameLine();
    page_ = chosen.value_or(page_);
    if (!pager(page_, saved_.size()) && !chosen) return;
    name_ = saved_[page_].name;
    context.brush = saved_[page_].genome;
  }

  static void draw_uses(UiContext& context, const Genome& genome) {
    ImGui::Dummy({0, px(6)});
    if (button("Start a generation from 10 copies", Accent::Lit, 0.6F * available_width())) {
      context.session.post(&SessionController::populate, genome, kCopies);
      context.session.post(&SessionController::resume);
      context.dialog = Dialog::None;
    }
    tooltip("They take the place of every " + genome.kind + ".");
    ImGui::SameLine();
    if (button("Drop copies by hand", Accent::None, available_width())) {
      context.brush = genome;
      context.tool = Tool::Drop;
      context.dialog = Dialog::None;
    }
  }

  AgentPreview preview_;
  ValueBars values_;
  std::vector<DnaRegion> stretches_;
  /// The model, params and kind that `stretches_` is for.
  std::tuple<std::shared_ptr<const Model>, std::vector<double>, std::string> mapped_;
  std::vector<SavedAgent> saved_;
  size_t page_ = 0;
  std::string name_;
};

}  // namespace

std::unique_ptr<Panel> make_agent_editor() { return std::make_unique<AgentEditor>(); }

}  // namespace droves::render
