#include "render/status.h"

#include "host/format/json.h"
#include "host/platform/output_file.h"

namespace droves::render {
namespace {

Json numbers(std::initializer_list<float> values) {
  std::vector<Json> items;
  for (const float value : values) items.push_back(Json::number(value));
  return Json::array(items);
}

Json marks_json(std::span<const Mark> marks) {
  Json::Members members;
  for (const Mark& mark : marks) {
    const Json box = numbers({mark.low.x, mark.low.y, mark.high.x, mark.high.y});
    members.emplace_back(mark.name, Json::object({{"box", box}, {"text", Json::text(mark.text)}}));
  }
  return Json::object(members);
}

Json dialog_json(Dialog dialog) {
  constexpr std::array kNames = {"",      "picker",      "keys",      "prompt",
                                 "agent", "generations", "comparison"};
  return dialog == Dialog::None ? Json() : Json::text(kNames[static_cast<size_t>(dialog)]);
}

Json run_json(const UiContext& context) {
  const View& view = *context.view;
  Json::Members counts;
  for (KindId kind = 0; kind < view.now.counts.size(); ++kind) {
    counts.emplace_back(context.model().kinds[kind].name, Json::number(view.now.counts[kind]));
  }
  std::vector<Json> errors;
  for (const Diagnostic& error : view.file_errors) errors.push_back(Json::text(describe(error)));
  const Camera& camera = context.camera;
  return Json::object({{"name", Json::text(context.model().name)},
                       {"seed", Json::number(context.scene().setup.seed)},
                       {"ticks", Json::number(view.now.clock.tick)},
                       {"days", Json::number(view.now.clock.day)},
                       {"counts", Json::object(counts)},
                       {"paused", Json::boolean(view.paused)},
                       {"speed", view.speed ? Json::number(*view.speed) : Json()},
                       {"camera", numbers({camera.centre.x, camera.centre.y, camera.scale})},
                       {"file_errors", Json::array(errors)}});
}

}  // namespace

void write_status(const std::string& path, const Status& status) {
  const UiContext* context = status.context;
  OutputFile file(path);
  file.write(
      Json::object({{"format", Json::number(1)},
                    {"frames", Json::number(status.frames)},
                    {"strokes", Json::number(status.strokes)},
                    {"settled", Json::boolean(status.settled)},
                    {"dialog", dialog_json(context != nullptr ? context->dialog : Dialog::Picker)},
                    {"notice", Json::text(status.notices.last())},
                    {"run", context != nullptr ? run_json(*context) : Json()},
                    {"widgets", marks_json(status.marks)}})
          .line());
  file.commit();
}

}  // namespace droves::render
