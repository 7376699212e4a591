// The PTX of snippets.cu, cut into bodies that can be pasted into a generated kernel.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/bytecode/program.h"

namespace droves::kernels::gpu {

/// Such as `a`, or `own 3`.
struct Placeholder {
  std::string name;
  uint32_t number = 0;
};

/// Writes what takes a placeholder's place, at the end of the text that is being pasted into.
using FillIn = std::function<void(const Placeholder&)>;

class Snippet {
 public:
  explicit Snippet(std::string_view body);

  /// In a scope of its own, so that its registers and labels meet no others. With `is_read_only`
  /// its loads promise that nothing in the kernel writes what they read, and so may be moved early.
  void paste(std::string& to, bool is_read_only, const FillIn& fill_in) const;

 private:
  struct Piece {
    std::string text;
    std::string read_only_text;
    Placeholder then;  ///< The last has no name.
  };

  std::vector<Piece> pieces_;
};

class Snippets {
 public:
  /// They are read once, when first needed.
  static const Snippets& all();

  const Snippet& named(const std::string& name) const { return by_name_.at(name); }
  const Snippet& of(Opcode code) const { return *by_code_.at(code); }
  /// The functions that some code calls, and those that they call. The others would only be more
  /// for a driver to compile.
  std::string subroutines_for(std::string_view code) const;

 private:
  explicit Snippets(std::string_view ptx);

  void add_subroutines(std::string_view text);

  std::map<std::string, Snippet> by_name_;
  std::map<Opcode, const Snippet*> by_code_;
  std::string globals_;
  /// Their names and texts: first all the declarations, and then the definitions.
  std::vector<std::pair<std::string, std::string>> subroutines_;
};

}  // namespace droves::kernels::gpu
