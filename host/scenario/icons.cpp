#include "host/scenario/icons.h"

#include <algorithm>
#include <utility>

namespace droves {
namespace {

/// The words that a game would use, and Unicode's.
constexpr std::pair<std::string_view, std::string_view> kIconAliases[] = {
    {"apple", "red_apple"},
    {"bath", "bathtub"},
    {"book", "open_book"},
    {"bow", "bow_and_arrow"},
    {"box", "package"},
    {"camp", "tent"},
    {"car", "automobile"},
    {"corn", "ear_of_corn"},
    {"farm", "sheaf_of_rice"},
    {"flag", "triangular_flag"},
    {"flower", "blossom"},
    {"gem", "gem_stone"},
    {"gold", "coin"},
    {"grass", "herb"},
    {"grave", "headstone"},
    {"gun", "water_pistol"},
    {"bee", "honeybee"},
    {"heart", "red_heart"},
    {"meat", "meat_on_bone"},
    {"monster", "alien_monster"},
    {"pickaxe", "pick"},
    {"ruin", "derelict_house"},
    {"sheep", "ewe"},
    {"shop", "convenience_store"},
    {"soldier", "military_helmet"},
    {"stone", "rock"},
    {"sword", "dagger"},
    {"tree", "deciduous_tree"},
    {"wall", "brick"},
    {"water", "droplet"},
    {"wheat", "sheaf_of_rice"}};

std::vector<Icon> read_icons() {
  std::vector<Icon> icons;
  for (std::string_view rest = emoji_names(); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const size_t space = line.find(' ');
    icons.push_back({line.substr(0, space), line.substr(space + 1)});
    rest.remove_prefix(line.size() + 1);
  }
  for (const auto& [alias, name] : kIconAliases) {
    const auto found = std::ranges::find(icons, name, &Icon::name);
    if (found != icons.end()) icons.push_back({alias, found->emoji});
  }
  return icons;
}

}  // namespace

const std::vector<Icon>& all_icons() {
  static const std::vector<Icon> icons = read_icons();
  return icons;
}

}  // namespace droves
