// Makes the starting agents of each kind from the objects of a Tiled or LDtk map.
#include <cmath>

#include "host/scenario/compile/editor_maps.h"
#include "host/scenario/compile/roster.h"
#include "host/scenario/editors/tree.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/tokens.h"
#include "host/terrain/ground.h"

namespace droves::loader {
namespace {

/// Finds a name exactly or, failing that, whatever its case, spaces and punctuation.
class LooseNames {
 public:
  explicit LooseNames(const Words& names) {
    for (uint32_t index = 0; index < names.size(); ++index) {
      exact_.try_emplace(names[index], index);
      loose_.try_emplace(editors::folded(names[index]), index);
    }
    loose_.erase("");
  }

  std::optional<uint32_t> find(std::string_view name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = loose_.find(editors::folded(name));
    return found != loose_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  std::map<std::string_view, uint32_t> exact_;
  std::map<std::string, uint32_t> loose_;
};

Words link_names(const Kind& kind) {
  Words names;
  for (const Link& link : kind.links) names.push_back(link.declared_name());
  return names;
}

class ObjectRoster {
 public:
  ObjectRoster(Context& context, KindId id)
      : context_(context),
        editor_(*context.editor_map),
        id_(id),
        kind_(context.model.kinds[id]),
        objects_(editor_.agents.at(id)),
        slots_(names_of(kind_.slots)),
        links_(link_names(kind_)) {
    roster_.rows = static_cast<uint32_t>(objects_.size());
  }

  Roster read() {
    for (; row_ < objects_.size(); ++row_) {
      take_shape(*objects_[row_]);
      // An object's own property comes after, and replaces, one that it inherits.
      std::map<std::string_view, const editors::Property*> last;
      for (const editors::Property& property : objects_[row_]->metadata.properties)
        last[property.key] = &property;
      for (const auto& [key, property] : last) take(*property);
    }
    return std::move(roster_);
  }

 private:
  /// A mistake tends to be in many objects, so each is reported for the first only.
  bool is_first(std::string_view mistake) { return reported_.emplace(mistake).second; }

  void count_column() {
    context_.table_cells += objects_.size();
    if (context_.table_cells <= limits::kTableCells) return;
    context_.diagnostics.stop(objects_[row_]->at.location(),
                              "the scenario's tables and objects set more than {} values",
                              limits::kTableCells);
  }

  void set(uint32_t slot, double value) {
    if (!roster_.slots.contains(slot)) count_column();
    roster_.slots.try_emplace(slot, objects_.size(), maths::nan()).first->second[row_] =
        as_given(value) + 0.0;
  }

  editors::Point in_world(editors::Point pixel) const {
    const editors::Point tiles = editor_.map.in_tiles(pixel);
    return {tiles.x * context_.terrain->width / editor_.map.extent.columns,
            tiles.y * context_.terrain->height / editor_.map.extent.rows};
  }

  void take_shape(const editors::Object& object) {
    const editors::Point at = in_world(position_of(object));
    set(kX, at.x);
    set(kY, at.y);
    if (object.degrees != 0) set(kHeading, std::remainder(object.degrees, 360) / 180 * maths::kPi);
    const editors::Point size = in_world(editor_.map.corner + object.size);
    if (const auto slot = slots_.find("width")) set(*slot, size.x);
    if (const auto slot = slots_.find("height")) set(*slot, size.y);
    const bool is_inside = at.x >= 0 && at.y >= 0 && at.x <= context_.terrain->width &&
                           at.y <= context_.terrain->height;
    if (is_inside || !is_first("(outside)")) return;
    context_.diagnostics.warn(object.at.location(),
                              "this '{}' is outside the map, and will be brought inside it",
                              kind_.name);
  }

  void take(const editors::Property& property) {
    if (const auto slot = slots_.find(property.key)) return take_value(*slot, property);
    const auto link = links_.find(property.key);
    if (link && kind_.links[*link].is_stored()) return take_link(*link, property);
    warn_if_misspelt(property);
  }

  /// Most properties that match nothing are for the game. The parts of a point or an array have
  /// names that are alike, and a kind may want only some of them.
  void warn_if_misspelt(const editors::Property& property) {
    const std::string& key = property.key;
    if (key.ends_with("_x") || key.ends_with("_y") || std::ranges::any_of(key, is_digit)) return;
    if (reported_.size() > limits::kErrors || !is_first(property.key)) return;
    const Words known = names_of(std::span(kind_.slots).subspan(kHeading));
    const std::string advice = suggestion(property.key, known);
    if (advice.empty()) return;
    context_.diagnostics.warn(property.at.location(),
                              "the property '{}' is ignored, as '{}' has no such var{}",
                              property.key, kind_.name, advice);
  }

  std::optional<uint32_t> label_named(uint32_t list, std::string_view text) {
    const std::vector<std::string>& labels = context_.symbols.lists[list].labels;
    if (!labels_.contains(list)) labels_.emplace(list, Words(labels.begin(), labels.end()));
    return labels_.at(list).find(text);
  }

  void take_value(uint32_t index, const editors::Property& property) {
    const Slot& slot = kind_.slots[index];
    if (const auto label = slot.list ? label_named(*slot.list, property.text) : std::nullopt)
      return set(index, *label);
    if (property.type == editors::Property::Type::X)
      return set(index, in_world({property.number, 0}).x);
    if (property.type == editors::Property::Type::Y)
      return set(index, in_world({0, property.number}).y);
    if (property.type == editors::Property::Type::Number) {
      warn_if_out_of_bounds(slot, property);
      return set(index, property.number);
    }
    if (is_first(slot.name))
      context_.diagnostics.error(property.at.location(), misfit(slot, property));
  }

  std::string misfit(const Slot& slot, const editors::Property& property) const {
    if (property.type == editors::Property::Type::Reference) {
      return fmt::format("'{}' refers to an object, so it must be a link of '{}', not a var",
                         slot.name, kind_.name);
    }
    const std::string text = editors::excerpt(property.text);
    if (!slot.list) {
      return fmt::format("'{}' is not a number that '{}' can hold; words need a 'label'", text,
                         slot.name);
    }
    const LabelList& list = context_.symbols.lists[*slot.list];
    return fmt::format("'{}' is not one of '{}'{}", text, list.name,
                       suggestion(text, {list.labels.begin(), list.labels.end()}));
  }

  void warn_if_out_of_bounds(const Slot& slot, const editors::Property& property) {
    const auto value = static_cast<float>(property.number);
    const bool fits = value >= value_at_load(context_, slot.min).value_or(value) &&
                      value <= value_at_load(context_, slot.max).value_or(value);
    if (fits || !is_first(slot.name + " (bounds)")) return;
    context_.diagnostics.warn(property.at.location(),
                              "{} is outside the bounds of '{}', and will be brought inside them",
                              property.text, slot.name);
  }

  /// A reference to no object of this level leaves the link empty.
  void take_link(uint32_t first_part, const editors::Property& property) {
    const auto target = editor_.objects_by_id.find(property.text);
    const bool is_found = target != editor_.objects_by_id.end();
    uint32_t index = first_part;
    for (const uint32_t part : link_parts(kind_, first_part)) {
      if (is_found && kind_.links[part].of == target->second.first) index = part;
    }
    const Link& link = kind_.links[index];
    if (link.of == kUnknownKind || (!is_found && property.type != editors::Property::Type::Text))
      return;
    if (!is_found || target->second.first != link.of) {
      if (!is_first(link.name)) return;
      return context_.diagnostics.error(
          property.at.location(), "the link '{}' must refer to an object that becomes a '{}'{}",
          link.declared_name(), context_.symbols.kinds[link.of].name,
          link.parts > 1 ? ", or another kind with its trait" : "");
    }
    RosterNames& names = context_.roster_names[id_];
    names.file = objects_[row_]->at.location().file;
    names.has_columns = false;
    if (!names.links.contains(index)) count_column();
    names.links.try_emplace(index, objects_.size()).first->second[row_] = {
        std::to_string(target->second.second), objects_[row_]->at.line};
  }

  Context& context_;
  const EditorMap& editor_;
  KindId id_;
  const Kind& kind_;
  const std::vector<const editors::Object*>& objects_;
  LooseNames slots_;
  LooseNames links_;
  std::map<uint32_t, LooseNames> labels_;  ///< By list.
  size_t row_ = 0;
  std::set<std::string> reported_;
  Roster roster_;
};

}  // namespace

void find_map_agents(const Context& context, EditorMap& editor) {
  const std::vector<KindSymbols>& kinds = context.symbols.kinds;
  const LooseNames names(names_of(kinds));
  for (editors::MapLayer& layer : editor.map.layers) {
    for (editors::Object& object : layer.objects) {
      std::optional<KindId> kind = names.find(object.type);
      if (!kind) kind = names.find(object.name);
      auto& known = editor.objects_by_id[object.id];
      object.is_agent = kind && !kinds[*kind].is_grid;
      if (!object.is_agent) continue;
      std::vector<const editors::Object*>& agents = editor.agents[*kind];
      if (!kinds[*kind].table.has("start")) known = {kind, static_cast<uint32_t>(agents.size())};
      agents.push_back(&object);
    }
  }
}

bool start_from_map(const Section& kind, KindId id) {
  Context& context = kind.context();
  if (!context.terrain || !context.editor_map || !context.editor_map->agents.contains(id))
    return false;
  if (const Value* start = kind.table().find("start")) {
    if (start->type != Value::Type::Number || start->number != 0) {
      context.diagnostics.warn(
          locate(start->at), "the map's objects of the kind '{}' are ignored, as it has a 'start'",
          context.model.kinds[id].name);
    }
    return false;
  }
  const Roster& roster = context.model.kinds[id].roster = ObjectRoster(context, id).read();
  const Formula count = {constant(context, roster.rows), kind.implied_site("start", "the map")};
  context.model.world.founding.push_back(
      {.type = Statement::Type::Spawn, .index = id, .value = count, .from_roster = true});
  return true;
}

void warn_of_stray_objects(Context& context, const std::set<std::string>& read) {
  const Words kinds = names_of(context.symbols.kinds);
  std::set<std::string> seen;
  for (const editors::MapLayer& layer : context.editor_map->map.layers) {
    for (const editors::Object& object : layer.objects) {
      const std::string type = editors::identifier(object.type);
      if (object.is_agent || type.empty() || read.contains(type) || contains(kinds, type)) continue;
      if (seen.size() > limits::kNames || !seen.insert(type).second) continue;
      const std::string advice = suggestion(type, kinds);
      if (advice.empty()) continue;
      context.diagnostics.warn(object.at.location(), "no kind is named '{}', so this is no agent{}",
                               editors::excerpt(object.type), advice);
    }
  }
}

}  // namespace droves::loader
