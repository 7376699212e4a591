#include "host/scenario/editors/ldtk_fields.h"

namespace droves::editors {
namespace {

void add_field_value(Metadata& metadata, const std::string& name, const Node& value,
                     LdtkGrid grid) {
  std::vector<Property>& properties = metadata.properties;
  if (value.has("entityIid")) {
    properties.push_back({name, Property::Type::Reference, value["entityIid"].text, 0, value.at});
  } else if (value.has("cx")) {
    const Point middle =
        grid.offset + Point{value.number("cx") + 0.5, value.number("cy") + 0.5} * grid.size;
    properties.push_back({name + "_x", Property::Type::X, "", middle.x, value.at});
    properties.push_back({name + "_y", Property::Type::Y, "", middle.y, value.at});
  } else if (!value.text.empty()) {
    properties.push_back(property_of(name, value.text, value.at));
  }
}

}  // namespace

void add_fields(Metadata& metadata, const Node& owner, LdtkGrid grid, MemoryBudget& budget) {
  for (const Node& field : owner["fieldInstances"].children) {
    const std::string name = identifier(field["__identifier"].text);
    const std::string& type = field["__type"].text;
    const Node& value = field["__value"];
    size_t index = 0;
    const auto add_item = [&](const Node& item) {
      budget.spend(MemoryBudget::kItemBytes + name.size(), value.at);
      add_field_value(metadata, fmt::format("{}_{}", name, index++), item, grid);
    };
    if (type == "Array<Int>" || type == "Array<Float>") {
      for_each_piece(value.text, ',',
                     [&](std::string_view piece) { add_item({"", value.at, std::string(piece)}); });
    } else if (type.starts_with("Array<")) {
      std::ranges::for_each(value.children, add_item);
    } else {
      add_field_value(metadata, name, value, grid);
    }
  }
}

Object read_entity(const Node& entity, LdtkGrid grid, MemoryBudget& budget) {
  Object object;
  object.id = entity["iid"].text;
  object.type = entity["__identifier"].text;
  object.at = entity.at;
  object.origin = grid.offset + entity.pair("px");
  object.size = {entity.number("width"), entity.number("height")};
  const Point pivot = entity.pair("__pivot");
  object.corner = {-pivot.x * object.size.x, -pivot.y * object.size.y};
  add_tag(object.metadata, object.type);
  for (const Node& tag : entity["__tags"].children) add_tag(object.metadata, tag.text);
  add_fields(object.metadata, entity, grid, budget);
  return object;
}

}  // namespace droves::editors
