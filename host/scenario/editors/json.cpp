// Parses JSON with nlohmann's library, through its event interface, which lets each value have a
// line and lets a limit stop the parse.
#include <nlohmann/json.hpp>
#include <sstream>

#include "host/scenario/editors/tree.h"
#include "host/scenario/text/encoding.h"

namespace droves::editors {
namespace {

class JsonTreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  JsonTreeBuilder(const std::string& text, const std::string* file, MemoryBudget& budget)
      : size_(text.size()), stream_(text), lines_(text, file), budget_(budget) {}

  Node build() {
    nlohmann::json::sax_parse(stream_, this);
    return std::move(open_.front().node.children.front());
  }

  bool null() override {
    if (!open_.back().is_array) return true;
    // The array may be of numbers or of other values, and either way later ones keep their places.
    add_number("");
    return add_value("");
  }
  bool boolean(bool value) override { return add_value(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return add_number(fmt::format_int(value).c_str());
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add_number(fmt::format_int(value).c_str());
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return add_number(fmt::format("{}", value));
  }
  bool string(string_t& value) override { return add_value(value); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& name) override {
    key_ = name;
    return true;
  }
  bool start_object(size_t /*size*/) override { return begin_container(false); }
  bool start_array(size_t /*size*/) override { return begin_container(true); }
  bool end_object() override { return end_container(); }
  bool end_array() override { return end_container(); }

  bool parse_error(size_t offset, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The library's message has a code and a position before the cause, and a token after it.
    std::string_view cause = error.what();
    const size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find(' ') + 1);
    cause = cause.substr(0, std::min(cause.find("; last read"), size_t{200}));
    throw InputError(lines_.place_of(offset - 1).location(),
                     "the JSON is damaged or cut short: " + loader::valid_utf8(cause));
  }

 private:
  struct Container {
    Node node;
    bool is_array = false;
  };

  Node next_node() {
    // The parser may have read one character past the value.
    const auto unread =
        static_cast<size_t>(std::max<std::streamsize>(stream_.rdbuf()->in_avail(), 0));
    const Place at = lines_.place_of(size_ - unread - 1);
    budget_.spend(MemoryBudget::kItemBytes, at);
    return {open_.back().is_array ? "" : key_, at};
  }

  bool add_value(std::string_view text) {
    open_.back().node.children.emplace_back(next_node()).text = text;
    return true;
  }

  bool add_number(std::string_view text) {
    if (!open_.back().is_array) return add_value(text);
    open_.back().node.text.append(text) += ',';
    return true;
  }

  bool begin_container(bool is_array) {
    Node node = next_node();
    check_depth(open_.size(), node.at);
    open_.push_back({std::move(node), is_array});
    return true;
  }

  bool end_container() {
    Node node = std::move(open_.back().node);
    open_.pop_back();
    open_.back().node.children.push_back(std::move(node));
    return true;
  }

  size_t size_;
  std::istringstream stream_;
  LineCounter lines_;
  MemoryBudget& budget_;
  std::string key_;
  std::vector<Container> open_ = std::vector<Container>(1);  ///< The first holds the document.
};

}  // namespace

Node parse_json(const std::string& text, const std::string* file, MemoryBudget& budget) {
  return JsonTreeBuilder(text, file, budget).build();
}

}  // namespace droves::editors
