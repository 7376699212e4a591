// Expands traits (mixins) and adverts into the kinds that get them, before any name is resolved.
#include <algorithm>

#include "host/scenario/compile/symbols.h"
#include "host/scenario/compile/table.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/merge.h"
#include "host/scenario/text/tokens.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

size_t size_of(const Value& value) {
  size_t size = 1 + (value.text.size() + value.path.size()) / 64;
  for (const Value& item : value.items) size += size_of(item);
  return size;
}

/// Merges a trait or a kind over what is gathered so far. Rules are appended.
void add_layer(Value& gathered, Value layer) {
  Value* below = find(gathered, "rules");
  if (is_array(below) && is_array(find(layer, "rules"))) {
    Value rules = take(layer, "rules");
    std::ranges::move(rules.items, std::back_inserter(below->items));
  }
  merge_over(gathered, std::move(layer));
}

class Expander {
 public:
  Expander(const Value& document, Diagnostics& diagnostics)
      : diagnostics_(diagnostics),
        traits_(Table(document, diagnostics).child("traits")),
        expansion_{document} {}

  Expansion run() {
    traits_.require_at_most(limits::kNames);
    for (const Value& trait : traits_.entries()) expansion_.traits[trait.key];
    Value* kinds = find(expansion_.document, "kinds");
    if (!is_table(kinds)) return std::move(expansion_);
    Table(*kinds, diagnostics_).require_at_most(limits::kKinds);
    for (KindId id = 0; id < kinds->items.size(); ++id) {
      expansion_.adverts[kinds->items[id].key];
      if (is_table(&kinds->items[id])) take_on_traits(kinds->items[id], id);
    }
    for (Value& kind : kinds->items) {
      if (!is_table(&kind) || find(kind, "adverts") == nullptr) continue;
      const Value adverts = take(kind, "adverts");
      const Table table(adverts, diagnostics_);
      table.require_at_most(limits::kNames);
      for (const Value& advert : table.entries()) offer(kind.key, advert, *kinds);
    }
    for (const Value& trait : traits_.entries()) {
      if (!expansion_.traits[trait.key].empty()) continue;
      diagnostics_.warn(locate(trait.key_at), "no kind has the trait '{}', so it is not checked",
                        trait.key);
    }
    return std::move(expansion_);
  }

 private:
  void count_copy(const Value& value) {
    copied_ += size_of(value);
    if (copied_ > limits::kExpandedValues) {
      diagnostics_.stop(
          locate(value.key_at),
          "with its traits and adverts written out, the scenario has more than {} values",
          limits::kExpandedValues);
    }
  }

  /// Lists the traits that `owner` is, each after those that it is in turn.
  /// `is_done` has each trait that was met, and is false while it is being gathered.
  void gather(const Value& owner, std::map<const Value*, bool>& is_done,
              std::vector<const Value*>& found) {
    for (const Value& name : one_or_many(find(owner, "is"))) {
      if (!expect(name, Value::Type::Text, diagnostics_)) continue;
      const Value* trait = traits_.find(name.text);
      if (trait == nullptr) {
        diagnostics_.error(locate(name, 0), "unknown trait '{}'{}", name.text,
                           suggestion(name.text, traits_.keys()));
      } else if (const auto met = is_done.find(trait); met != is_done.end()) {
        if (met->second) continue;
        diagnostics_.error(locate(name, 0), "a cycle among traits: '{}' is itself", name.text);
      } else if (expect(*trait, Value::Type::Table, diagnostics_)) {
        is_done[trait] = false;
        count_copy(*trait);
        gather(*trait, is_done, found);
        is_done[trait] = true;
        found.push_back(trait);
      }
    }
  }

  /// `own` is the kind's own value at the same path. A key that the kind sets is no clash.
  void report_clashes(const Value& gathered, const Value& trait, const Value* own, bool at_top) {
    for (const Value& item : trait.items) {
      const Value* earlier = find(gathered, item.key);
      if (earlier == nullptr || (at_top && item.key == "rules")) continue;
      const Value* mine = is_table(own) ? find(*own, item.key) : nullptr;
      if (is_table(earlier) && is_table(&item)) {
        report_clashes(*earlier, item, mine, false);
      } else if (mine == nullptr) {
        diagnostics_.error(locate(item.key_at),
                           "'{}' and '{}' set the same key of one kind; set it in the kind, "
                           "or in just one trait",
                           earlier->path, item.path);
      }
    }
  }

  void take_on_traits(Value& kind, KindId id) {
    std::map<const Value*, bool> is_done;
    std::vector<const Value*> traits;
    gather(kind, is_done, traits);
    Value gathered = {.at = kind.at, .key = kind.key, .key_at = kind.key_at, .path = kind.path};
    for (const Value* trait : traits) {
      expansion_.traits[trait->key].push_back(id);
      Value layer = *trait;
      take(layer, "is");
      report_clashes(gathered, layer, &kind, true);
      add_layer(gathered, std::move(layer));
    }
    add_layer(gathered, std::move(kind));
    kind = std::move(gathered);
  }

  /// Empty if `for` has an error.
  std::vector<KindId> users_of(const Table& advert, const Value& kinds) {
    const Value* name = advert.find("for");
    if (name == nullptr) {
      diagnostics_.error(advert.location(), "'{}' needs 'for': the kind that may use it",
                         advert.path());
    }
    if (name == nullptr || !expect(*name, Value::Type::Text, diagnostics_)) return {};
    const Table all(kinds, diagnostics_);
    if (const auto kind = all.index_of(name->text)) return {*kind};
    if (expansion_.traits.contains(name->text)) return expansion_.traits[name->text];
    diagnostics_.error(locate(*name, 0), "unknown kind '{}'{}", name->text,
                       suggestion(name->text, all.keys()));
    return {};
  }

  /// False if the name is taken or its group is not a table. `collect_symbols` reports that.
  static bool add_to(Value& kind, const std::string& group, Value entry) {
    if (!is_table(&kind)) return false;
    if (find(kind, group) == nullptr) {
      insert(kind,
             {.at = kind.at, .key = group, .key_at = kind.key_at, .path = kind.path + "." + group});
    }
    Value& table = *find(kind, group);
    if (!is_table(&table) || find(table, entry.key) != nullptr) return false;
    insert(table, std::move(entry));
    return true;
  }

  void offer(const std::string& owner, const Value& advert, Value& kinds) {
    const Table table(advert, diagnostics_);
    if (!is_table(&advert)) return;
    if (!is_word(advert.key)) {
      return diagnostics_.error(
          locate(advert.key_at),
          "'{}' cannot name an advert: use the letters a to z, digits and '_'", advert.key);
    }
    // These two are gone by the time that its other keys are checked.
    for (const Value& entry : table.entries()) {
      if (const std::string advice = case_advice(entry.key, {"for", "within"}); !advice.empty())
        return diagnostics_.error(locate(entry.key_at), "unknown key '{}' in {}{}", entry.key,
                                  advert.path, advice);
    }
    for (const std::string_view key : {"target", "to"}) {
      if (!table.has(key)) continue;
      return diagnostics_.error(table.location_of(key),
                                "an advert has no '{}': its target is the agent that offers it",
                                key);
    }
    const auto text = [&](const std::string& key, const std::string& value) {
      return Value{.type = Value::Type::Text,
                   .text = value,
                   .at = advert.key_at,
                   .key = key,
                   .key_at = advert.key_at,
                   .path = advert.path + "." + key};
    };
    const std::string name = owner + "." + advert.key;
    for (const KindId user : users_of(table, kinds)) {
      count_copy(advert);
      Value action = advert;
      Value sense = {.at = advert.at, .key = name, .key_at = advert.key_at, .path = advert.path};
      action.key = name;
      take(action, "for");
      insert(action, text("target", name));
      insert(sense, text("of", owner));
      if (table.has("within")) insert(sense, take(action, "within"));
      Value& kind = kinds.items[user];
      if (add_to(kind, "senses", std::move(sense)) && add_to(kind, "actions", std::move(action))) {
        expansion_.adverts[kind.key].insert(name);
        Table(*find(kind, "actions"), diagnostics_).require_at_most(limits::kActions);
      }
    }
  }

  Diagnostics& diagnostics_;
  Table traits_;
  Expansion expansion_;
  size_t copied_ = 0;
};

}  // namespace

Expansion expand(const Value& document, Diagnostics& diagnostics) {
  return Expander(document, diagnostics).run();
}

}  // namespace droves::loader
