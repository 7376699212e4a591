// The dialog of saved generations: saving one, paging through them, and going on from one.
#include <fmt/format.h>

#include <utility>

#include "host/save/revisions.h"
#include "render/panels/panels.h"
#include "render/ui/background_task.h"

namespace droves::render {
namespace {

struct Page {
  Generation generation;
  std::shared_ptr<const RenderState> scene;  ///< At its end, as is `row`.
  MetricRow row;
};

Page read_page(const Library& library, const std::string& name, const SimulationOptions& options) {
  Generation generation = library.load_generation(name);
  Simulation end(generation.end, preview_options(options));
  return {std::move(generation), shared_render_state(end), end.row()};
}

void draw_fact(const std::string& name, const std::string& value) {
  text(name, kMuted);
  text_on_right(value);
}

void draw_facts(const Page& page) {
  const Model& model = *page.scene->model;
  draw_fact("scenario", model.name);
  draw_fact("days", fmt::format("{} to {}", page.generation.start.clock().day, page.row.clock.day));
  const auto revisions = revisions_behind(page.generation.end.inputs, page.row.clock.tick);
  if (!are_current(revisions)) draw_fact("rules", revisions_text(revisions));
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    draw_fact(model.kinds[kind].name, short_number(static_cast<double>(page.row.counts[kind])));
  }
  for (size_t i = 0; i < model.metrics.size(); ++i) {
    const std::optional<double> value = page.row.metrics[i];
    draw_fact(model.metrics[i].name, value ? short_number(*value) : "none");
  }
}

class SavedGenerations : public Panel {
 public:
  void draw(UiContext& context) override {
    const DialogBox box("Saved generations", "Each holds its start, its edits and its end.",
                        {760, 560});
    if (box.closed()) context.close_dialog();
    list_library(context);
    text_field("generation name", "A name for the current generation, if you like", name_,
               available_width() - px(178));
    ImGui::SameLine();
    if (button("Save this generation", Accent::None, available_width())) {
      context.session.post(&SessionController::save_generation, std::exchange(name_, {}));
    }
    ImGui::Dummy({0, px(2)});
    separator();
    ImGui::Dummy({0, px(2)});
    if (names_.empty()) return paragraph("None has been saved yet.");

    turn_to_page(context);
    const Page* page = wanted_ == read_ ? page_.result() : nullptr;
    const float side =
        std::floor(std::min(ImGui::GetContentRegionAvail().y, 0.56F * available_width()));
    ImGui::BeginChild("board", {side, side});
    if (page != nullptr) show_whole(picture_, context.painter, page->scene, {side, side});
    if (wanted_ == read_ && !page_.failure().empty()) {
      paragraph(page_.failure(), kBad);
      name_widget("damage", page_.failure());
    }
    ImGui::EndChild();
    ImGui::SameLine(0, px(20));
    ImGui::BeginGroup();
    draw_details(context, page);
    ImGui::EndGroup();
  }

 private:
  // The session saves on its own thread, and leaves a notice when it has.
  void list_library(UiContext& context) {
    const uint64_t notices =
        context.view->notices.empty() ? 0 : context.view->notices.back().serial;
    const bool opening = ImGui::IsWindowAppearing();
    if (std::exchange(notices_, notices) == notices && !opening) return;
    try {
      const auto before = std::exchange(names_, context.session.library().generation_names());
      for (const std::string& name : names_) {
        if (std::ranges::find(before, name) == before.end()) wanted_ = name;
      }
    } catch (const std::runtime_error& error) {
      context.notify(Notice::Level::Error, {{}, error.what()});
    }
  }

  void turn_to_page(const UiContext& context) {
    if (std::ranges::find(names_, wanted_) == names_.end()) wanted_ = names_.front();
    if (wanted_ == read_ || page_.busy()) return;
    read_ = wanted_;
    page_.start(
        [library = context.session.library(), name = read_, options = context.options.simulation] {
          return read_page(library, name, options);
        },
        context.options.on_view);
  }

  void draw_details(UiContext& context, const Page* page) {
    size_t index = std::ranges::find(names_, wanted_) - names_.begin();
    index = dropdown("saved", wanted_, names_, available_width()).value_or(index);
    pager(index, names_.size());
    ImGui::Dummy({0, px(2)});
    ImGui::BeginChild("facts", {0, -px(93)});
    if (page != nullptr) draw_facts(*page);
    ImGui::EndChild();
    if (page != nullptr) draw_uses(context, page->generation);
    wanted_ = names_[index];
  }

  void draw_uses(UiContext& context, const Generation& generation) const {
    if (button("Replay it", Accent::Lit, available_width())) {
      context.session.post(&SessionController::replay, generation);
      context.dialog = Dialog::None;
    }
    if (button("Continue from its end", Accent::None, available_width())) {
      context.session.post(&SessionController::continue_from, generation);
      context.session.post(&SessionController::resume);
      context.dialog = Dialog::None;
    }
    if (const auto other = dropdown("compare", "Compare it with…", names_, available_width())) {
      context.compared = {wanted_, names_[*other]};
      context.dialog = Dialog::Comparison;
    }
  }

  std::string name_;
  std::vector<std::string> names_;
  uint64_t notices_ = 0;
  std::string wanted_;
  std::string read_;  ///< The one that `page_` is for.
  BackgroundTask<Page> page_;
  CachedPicture picture_;
};

}  // namespace

std::unique_ptr<Panel> make_saved_generations() { return std::make_unique<SavedGenerations>(); }

}  // namespace droves::render
