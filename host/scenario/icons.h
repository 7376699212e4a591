// The names that `look.icon` takes: Unicode's names for emoji, and some shorter ones.
#pragma once

#include <string_view>
#include <vector>

namespace droves {

struct Icon {
  std::string_view name;
  std::string_view emoji;  ///< As UTF-8.
};

/// Empty if Droves was built without Unicode's list.
const std::vector<Icon>& all_icons();

/// A line for each emoji, with its name, a space and the emoji itself.
std::string_view emoji_names();

}  // namespace droves
