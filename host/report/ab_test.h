// The result of comparing two settings: as text, as a line of JSON and as HTML.
#pragma once

#include <string>

#include "host/lab/ab_test.h"

namespace droves::report {

std::string text_of(const lab::AbResult& result);
std::string json_of(const lab::AbResult& result);
std::string html_of(const lab::AbResult& result);

}  // namespace droves::report
