#include "host/sim/renames.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "host/scenario/scenario.h"

namespace droves {
namespace {

/// The things of one sort in one model, each with its former names.
using NameHistory = std::map<std::string, FormerNames>;

class Renames {
 public:
  Renames(const NameHistory& earlier, const NameHistory& later) {
    std::map<std::string, std::string> heirs;  // Of the names that were given up before.
    for (const auto& [name, was] : earlier) {
      for (const std::string& each : was) heirs[each] = name;
    }
    for (const auto& [name, was] : later) {
      // A name that this very thing had already given up has been reused since.
      const auto is_own = [&](const std::string& heir) {
        return heir == name || std::ranges::count(was, heir) != 0;
      };
      const auto old = std::ranges::find_if(was, [&](const std::string& each) {
        return earlier.contains(each) && !(heirs.contains(each) && is_own(heirs[each]));
      });
      if (old != was.end() && later_.try_emplace(*old, name).second) taken_.insert(name);
    }
  }

  std::string operator()(const std::string& name) const {
    if (const auto found = later_.find(name); found != later_.end()) return found->second;
    return taken_.contains(name) ? name + " (old)" : name;
  }

 private:
  std::map<std::string, std::string> later_;
  std::set<std::string> taken_;
};

template <class Thing>
NameHistory history_of(const std::vector<Thing>& things) {
  NameHistory all;
  for (const Thing& thing : things) all[thing.name] = thing.was;
  return all;
}

NameHistory history_of(const std::vector<Link>& links) {
  NameHistory all;
  for (const Link& link : links) all[std::string(link.declared_name())] = link.was;
  return all;
}

/// "debt", for the element "debt[blue]".
std::string array_name(const Slot& slot) { return slot.name.substr(0, slot.name.find('[')); }

NameHistory history_of(const std::vector<Slot>& slots) {
  NameHistory all;
  for (const Slot& slot : slots) all[array_name(slot)] = slot.was;
  return all;
}

NameHistory history_of(const LabelList& list) {
  NameHistory all = list.was;
  for (const std::string& label : list.labels) all[label];
  return all;
}

template <class Thing>
void rename_all(std::vector<Thing>& earlier, const std::vector<Thing>& later) {
  const Renames renamed(history_of(earlier), history_of(later));
  for (Thing& thing : earlier) thing.name = renamed(thing.name);
}

/// An element follows its array's name and each of its labels. `lists` are the earlier model's.
void rename_slots(std::vector<Slot>& earlier, const std::vector<Slot>& later,
                  const std::vector<Renames>& lists) {
  const Renames arrays(history_of(earlier), history_of(later));
  for (Slot& slot : earlier) {
    std::string name = arrays(array_name(slot));
    size_t end = 0;
    for (const uint32_t list : slot.per) {
      const size_t first = slot.name.find('[', end) + 1;
      end = slot.name.find(']', first);
      name += "[" + lists[list](slot.name.substr(first, end - first)) + "]";
    }
    slot.name = std::move(name);
  }
}

/// An advert's name begins with its kind's, and that of a link's part ends with one.
void rename_parts(Kind& kind, const Kind& later, const Renames& kinds) {
  for (Action& action : kind.actions) {
    if (const size_t dot = action.name.find('.'); dot != std::string::npos)
      action.name.replace(0, dot, kinds(action.name.substr(0, dot)));
  }
  rename_all(kind.actions, later.actions);
  const Renames links(history_of(kind.links), history_of(later.links));
  for (Link& link : kind.links) {
    const std::string declared(link.declared_name());
    link.name.replace(0, declared.size(), links(declared));
    for (std::string* name : {&link.name, &link.exposed_as}) {
      if (const size_t dot = name->rfind('.'); dot != std::string::npos)
        *name = name->substr(0, dot + 1) + kinds(name->substr(dot + 1));
    }
  }
}

}  // namespace

Model with_later_names(const Model& earlier, const Model& later) {
  Model model = earlier;
  rename_all(model.params, later.params);
  std::vector<Renames> lists;
  for (LabelList& list : model.lists) {
    const LabelList* same = find_named(later.lists, list.name);
    lists.emplace_back(history_of(list), same != nullptr ? history_of(*same) : NameHistory{});
    for (std::string& label : list.labels) label = lists.back()(label);
  }
  rename_slots(model.world.vars, later.world.vars, lists);
  const Renames kinds(history_of(model.kinds), history_of(later.kinds));
  for (Kind& kind : model.kinds) {
    kind.name = kinds(kind.name);
    const Kind* same = find_named(later.kinds, kind.name);
    if (same == nullptr) continue;
    rename_slots(kind.slots, same->slots, lists);
    rename_parts(kind, *same, kinds);
  }
  return model;
}

}  // namespace droves
