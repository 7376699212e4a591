#include "host/format/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/format/text.h"

namespace droves {

Json Json::text(std::string_view value) {
  return Json(nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

Json Json::number(double value) { return std::isfinite(value) ? Json(number_text(value)) : Json(); }

Json Json::exact(double value) { return std::isfinite(value) ? Json(exact_text(value)) : Json(); }

Json Json::real(float value) { return std::isfinite(value) ? Json(number_text(value)) : Json(); }

Json Json::array(const std::vector<Json>& items) {
  std::string inside;
  for (const Json& item : items) inside += (inside.empty() ? "" : ", ") + item.source_;
  return Json("[" + inside + "]");
}

Json Json::object(const Members& members) {
  std::string inside;
  for (const auto& [name, value] : members) {
    inside += (inside.empty() ? "" : ", ") + text(name).source_ + ": " + value.source_;
  }
  return Json("{" + inside + "}");
}

}  // namespace droves
