// Traits and adverts, written out in the kinds that get them, before any name has a meaning.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "host/scenario/diagnostics.h"
#include "host/scenario/text/document.h"
#include "model/model.h"

namespace droves::loader {

struct Expansion {
  /// Each kind is laid over its traits. An advert is an action and a sense, both named
  /// "KIND.ADVERT", of each kind that it is for. Every value keeps its path and its place.
  Value document;
  std::map<std::string, std::vector<KindId>> traits = {};     ///< The kinds that have each.
  std::map<std::string, std::set<std::string>> adverts = {};  ///< Those for each kind.
};

Expansion expand(const Value& document, Diagnostics& diagnostics);

}  // namespace droves::loader
