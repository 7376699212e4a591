#include "render/status.h"

#include "host/format/json.h"
#include "host/platform/output_file.h"

namespace droves::render {
namespace {

Json numbers(std::initializer_list<double> values) { return std::vector(values); }

Json widgets_json(std::span<const NamedWidget> widgets) {
  Json members = Json::object();
  for (const NamedWidget& widget : widgets) {
    const Json box = numbers({widget.low.x, widget.low.y, widget.high.x, widget.high.y});
    members[widget.name] = {{"box", box}, {"text", widget.text}};
  }
  return members;
}

Json dialog_json(Dialog dialog) {
  constexpr std::array kNames = {"",      "picker",      "keys",      "prompt",
                                 "agent", "generations", "comparison"};
  return dialog == Dialog::None ? Json() : Json(kNames[static_cast<size_t>(dialog)]);
}

Json run_json(const UiContext& context) {
  const View& view = *context.view;
  Json counts = Json::object();
  for (KindId kind = 0; kind < view.now.counts.size(); ++kind) {
    counts[context.model().kinds[kind].name] = view.now.counts[kind];
  }
  std::vector<std::string> errors;
  for (const Diagnostic& error : view.file_errors) errors.push_back(describe(error));
  const Camera& camera = context.camera;
  return {{"name", context.model().name},
          {"seed", context.scene().setup.seed},
          {"ticks", view.now.clock.tick},
          {"days", view.now.clock.day},
          {"counts", counts},
          {"paused", view.paused},
          {"speed", view.speed},
          {"camera", numbers({camera.centre.x, camera.centre.y, camera.scale})},
          {"file_errors", errors}};
}

}  // namespace

void write_status(const std::string& path, const Status& status) {
  const UiContext* context = status.context;
  OutputFile file(path);
  file.write(
      json_line({{"format", 1},
                 {"frames", status.frames},
                 {"strokes", status.strokes},
                 {"settled", status.settled},
                 {"dialog", dialog_json(context != nullptr ? context->dialog : Dialog::Picker)},
                 {"notice", status.notices.last()},
                 {"run", context != nullptr ? run_json(*context) : Json()},
                 {"widgets", widgets_json(status.widgets)}}));
  file.commit();
}

}  // namespace droves::render
