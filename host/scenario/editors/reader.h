// Reads a map that Tiled or LDtk has saved, with the files that it names.
#pragma once

#include <string>
#include <string_view>

#include "host/scenario/editors/map.h"
#include "host/scenario/editors/tree.h"
#include "host/scenario/text/attachments.h"

namespace droves::editors {

/// `name` is the scenario's string that names `file`. `level` chooses one of an LDtk project's, and
/// may be null. Throws an InputError at the first fault.
Map read_map(loader::Attachments& attachments, const loader::Value& name,
             const loader::Attachment& file, const loader::Value* level);

/// What the readers of both editors share: the map so far, its files and its memory.
class Reader {
 public:
  Reader(loader::Attachments& attachments, const loader::Value& name, bool is_stored)
      : attachments_(attachments), name_(name), is_stored_(is_stored) {}

  /// XML or JSON, whichever the file is.
  Node parse(const loader::Attachment& file);
  /// `path` is relative to the map's folder, and is named at `at`. `what` is such as "tileset".
  Node parse_named(const std::string& path, Place at, std::string_view what);
  /// Empty, with the reason in `cause`, if the file cannot be read.
  std::optional<loader::Attachment> open(const std::string& path, std::string& cause);

  /// Adds it to the map's tiles, and returns its index.
  uint32_t add_tile(Tile tile, Place at);
  void add_object(MapLayer& layer, Object object);
  /// Refuses a size, in tiles, that is beyond the limit.
  void set_extent(double columns, double rows);
  /// Says nothing of a map that is stored with its scenario, which nobody can mend.
  void warn(Location location, std::string message);

  Map map;
  MemoryBudget budget;

 private:
  loader::Attachments& attachments_;
  const loader::Value& name_;
  bool is_stored_;
};

/// The path that a node gives, which is relative to the file at `from`. Both that and the result
/// are relative to the map's folder.
std::string resolve_path(const Node& path, const std::string& from);

void read_tiled(Reader& reader, const Node& root);
void read_ldtk(Reader& reader, const Node& project, const loader::Value* level);

}  // namespace droves::editors
