#include "host/scenario/editors/reader.h"

#include <algorithm>

#include "host/scenario/limits.h"
#include "host/scenario/text/encoding.h"
#include "host/terrain/pictures.h"

namespace droves::editors {
namespace {

/// Names the other files of the two editors, which are easily taken for maps.
void require_tiled_map(const Node& root) {
  const std::string& type = root.name.empty() ? root["type"].text : root.name;
  if (type == "map" || (type.empty() && root.has("orientation"))) return;
  if (type == "tileset" || type == "template" || type == "world")
    root.refuse("this is a Tiled {}, not a map: name a .tmx or .tmj file", type);
  if (root.has("layerInstances")) {
    root.refuse(
        "this is one level of an LDtk project: name the .ldtk file, and choose the level with "
        "'level'");
  }
  root.refuse("this is neither a Tiled map nor an LDtk project");
}

}  // namespace

Map read_map(loader::Attachments& attachments, const loader::Value& name,
             const loader::Attachment& file, const loader::Value* level) {
  Reader reader(attachments, name, file.is_stored);
  const Node root = reader.parse(file);
  reader.map.at = root.at;
  if (root.has("defs") && root.has("jsonVersion")) {
    read_ldtk(reader, root, level);
    return std::move(reader.map);
  }
  require_tiled_map(root);
  if (level != nullptr) {
    throw InputError(
        locate(level->at),
        "'level' chooses among the levels of an LDtk project, and this is a Tiled map");
  }
  read_tiled(reader, root);
  return std::move(reader.map);
}

Node Reader::parse(const loader::Attachment& file) {
  const std::string* name = &*map.files.insert(file.name).first;
  const auto refusal = [&](const char* cause) { return InputError({file.name}, cause); };
  if (file.bytes.starts_with("\x89PNG"))
    throw refusal("this is an image, not a map editor's file: give it as 'colors' or 'height'");
  if (file.bytes.starts_with("\x1f\x8b") || file.bytes.starts_with("PK\3\4"))
    throw refusal("this file is compressed: unpack it first");
  budget.spend(file.bytes.size(), {name});
  const std::string text = loader::decode(file.bytes, file.name);
  const size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string::npos) throw refusal("the file is empty");
  if (text[first] == '<') return parse_xml(text, name, budget);
  if (text[first] == '{') return parse_json(text, name, budget);
  if (text.starts_with("version https://git-lfs"))
    throw refusal("this is a Git LFS pointer, not the file: run git lfs pull");
  throw refusal("this is neither XML nor JSON, so it is not a file of Tiled or LDtk");
}

Node Reader::parse_named(const std::string& path, Place at, std::string_view what) {
  std::string cause;
  const std::optional<loader::Attachment> file = open(path, cause);
  if (file) return parse(*file);
  throw InputError(at.location(), fmt::format("cannot read the {} '{}': {}", what, path, cause));
}

std::optional<loader::Attachment> Reader::open(const std::string& path, std::string& cause) {
  return attachments_.open_dependency(name_, path, cause);
}

uint32_t Reader::add_tile(Tile tile, Place at) {
  budget.spend(2 * MemoryBudget::kItemBytes, at);
  budget.spend_on(tile.metadata, at);
  map.tiles.push_back(std::move(tile));
  return static_cast<uint32_t>(map.tiles.size() - 1);
}

void Reader::add_object(MapLayer& layer, Object object) {
  budget.spend(2 * MemoryBudget::kItemBytes + 16 * object.points.size() + object.type.size() +
                   object.name.size(),
               object.at);
  budget.spend_on(object.metadata, object.at);
  layer.objects.push_back(std::move(object));
}

void Reader::set_extent(double columns, double rows) {
  if (std::min(columns, rows) < 1 || std::max(columns, rows) > terrain::kLargestSide) {
    throw InputError(map.at.location(),
                     fmt::format("the map is {} by {} tiles; it may have from 1 to {} along each "
                                 "side",
                                 columns, rows, terrain::kLargestSide));
  }
  map.extent = {static_cast<int>(columns), static_cast<int>(rows)};
}

void Reader::warn(Location location, std::string message) {
  if (!is_stored_ && map.warnings.size() < limits::kErrors)
    map.warnings.push_back({std::move(location), std::move(message)});
}

std::string resolve_path(const Node& path, const std::string& from) {
  const auto is_control = [](unsigned char byte) { return byte < ' '; };
  if (path.text.empty() || path.text.size() > limits::kPathLength ||
      std::ranges::any_of(path.text, is_control))
    path.refuse("'{}' is not the name of a file", excerpt(path.text));
  std::string written = loader::valid_utf8(path.text);
  std::ranges::replace(written, '\\', '/');
  // A snapshot finds the file by this text, so it must come out the same on every platform.
  const bool is_absolute = written[0] == '/' || written.find(':') == 1;
  return is_absolute ? written : from.substr(0, from.rfind('/') + 1) + written;
}

}  // namespace droves::editors
