#include "host/cli/seal.h"

#include <fmt/format.h>

#include "host/save/hash.h"

namespace droves::cli {

std::string Seal::on(const std::string& text) const {
  const std::string words = fmt::format("A later `{}` may replace this file until you edit it. {}",
                                        command, hash_text(hash_bytes(text)));
  return text + (syntax == Syntax::Toml ? "\n# " + words + "\n" : "<!-- " + words + " -->\n");
}

bool Seal::is_intact(std::string text) const {
  std::erase(text, '\r');
  const size_t length = on("").size();
  return text.size() >= length && text == on(text.substr(0, text.size() - length));
}

}  // namespace droves::cli
