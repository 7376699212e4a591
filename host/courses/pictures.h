// Draws a generated course as a picture, and exports a level as a TMX map for the Tiled editor.
#pragma once

#include "host/courses/search.h"

namespace droves::courses {

/// With a heat map of where players failed, and each section's number and share of failures.
terrain::Picture picture_of(const Result& result);

/// The image that `tmx_of` takes its tiles from.
terrain::Picture tileset();
/// `image` is the tileset's file, as the map must name it.
std::string tmx_of(const Result& result, const Request& request, std::string_view image);

}  // namespace droves::courses
