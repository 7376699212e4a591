// The journal of a search, from which the same command goes on after it was cut short.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "host/cli/lab/study.h"
#include "host/lab/axis.h"

namespace droves::cli {

/// Carries out `search` with its runs kept in a journal in the current folder, which is named for
/// all that decides them. A search depends on nothing but its runs, so doing it again from the
/// journal gives the same result. The journal is removed unless there is more to do.
Exit with_journal(Study& study, std::string_view command, std::span<const lab::Axis> axes,
                  const std::function<Exit()>& search);

}  // namespace droves::cli
