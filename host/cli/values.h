// Parses the values of flags, since CLI11's own conversions read 010 as 8 and let -1 wrap round.
// Each function throws an InputError that says what is wrong; the caller adds the flag.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/cli/program.h"
#include "host/inspect/render_state.h"
#include "host/lab/axis.h"

namespace droves::cli {

uint64_t parse_whole(std::string_view text, uint64_t least, uint64_t most);
int parse_threads(std::string_view text);

/// PARAM=VALUE.
std::pair<std::string, double> parse_setting(std::string_view text);
/// PARAM, PARAM=LOW:HIGH, PARAM=LOW:HIGH:STEP or PARAM=A,B,C.
lab::Variation parse_variation(std::string_view text);
/// A percentage such as "10%", or a share below 1 such as "0.1".
double parse_tolerance(std::string_view text);
/// Such as "fox,hare".
std::vector<std::string> parse_names(std::string_view text);
/// KIND=FILE.
DumpRequest parse_dump(std::string_view text);

/// KIND:ID.
AgentId parse_agent(std::string_view text);

/// Empty for "auto".
std::optional<Backend> parse_backend(std::string_view text);
/// Such as "ref,cpu:1,cpu:4".
std::vector<BackendRequest> parse_backends(std::string_view text);
/// Such as "10000,100000".
std::vector<uint64_t> parse_sizes(std::string_view text);
/// Such as "1280x720".
PictureSize parse_picture_size(std::string_view text);
double parse_zoom(std::string_view text);
/// X,Y.
std::array<double, 2> parse_position(std::string_view text);

}  // namespace droves::cli
