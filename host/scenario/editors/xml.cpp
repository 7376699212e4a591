// Parses XML with pugixml, which expands no entity of a document's own and opens no file.
#include <algorithm>
#include <pugixml.hpp>

#include "host/scenario/diagnostics.h"
#include "host/scenario/editors/tree.h"

namespace droves::editors {
namespace {

Node convert_element(pugi::xml_node element, size_t depth, LineCounter& lines) {
  Node node = {element.name(), lines.place_of(static_cast<size_t>(element.offset_debug()))};
  check_depth(depth, node.at);
  for (const pugi::xml_attribute attribute : element.attributes())
    node.children.push_back({attribute.name(), node.at, attribute.value()});
  for (const pugi::xml_node child : element.children()) {
    if (child.type() == pugi::node_element) {
      node.children.push_back(convert_element(child, depth + 1, lines));
    } else {
      node.text += child.value();
    }
  }
  return node;
}

}  // namespace

Node parse_xml(const std::string& text, const std::string* file, MemoryBudget& budget) {
  // Each element has a '<', and each attribute a '='.
  const auto nodes = std::ranges::count(text, '<') + std::ranges::count(text, '=');
  budget.spend(static_cast<uint64_t>(nodes) * MemoryBudget::kItemBytes, {file});
  LineCounter lines(text, file);
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    std::string cause = result.description();
    cause[0] = loader::lower_case(cause[0]);
    throw InputError(lines.place_of(static_cast<size_t>(result.offset)).location(),
                     "the XML is damaged or cut short: " + cause);
  }
  return convert_element(document.document_element(), 1, lines);
}

}  // namespace droves::editors
