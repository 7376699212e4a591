// Decodes the cells of a tile layer: CSV, XML elements, or Base64 that may be compressed.
#pragma once

#include <string_view>
#include <vector>

#include "host/scenario/editors/tree.h"

namespace droves::editors {

/// As Tiled names them. Either may be empty.
struct CellFormat {
  std::string_view encoding = {};
  std::string_view compression = {};
};

/// Throws an InputError unless `data` has exactly one number for each cell. It never unpacks more.
std::vector<uint32_t> decode_cells(const Node& data, CellFormat format, terrain::Extent extent,
                                   MemoryBudget& budget);

}  // namespace droves::editors
