#include "host/scenario/text/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "model/limits.h"

namespace droves::loader {
namespace {

/// How tightly an operator binds, loosest first.
enum class Level : uint8_t { Or, And, Not, Comparison, Sum, Product, Negation, Power };

struct Infix {
  std::string_view sign;
  Op op;
  Level level;
  Level right;  ///< The loosest that its right side may be.
};

constexpr std::array<Infix, 14> kInfixes = {{
    {"or", Op::Or, Level::Or, Level::And},
    {"and", Op::And, Level::And, Level::Not},
    {"<", Op::Less, Level::Comparison, Level::Sum},
    {"<=", Op::LessEqual, Level::Comparison, Level::Sum},
    {">", Op::Greater, Level::Comparison, Level::Sum},
    {">=", Op::GreaterEqual, Level::Comparison, Level::Sum},
    {"==", Op::Equal, Level::Comparison, Level::Sum},
    {"!=", Op::NotEqual, Level::Comparison, Level::Sum},
    {"+", Op::Add, Level::Sum, Level::Product},
    {"-", Op::Subtract, Level::Sum, Level::Product},
    {"*", Op::Multiply, Level::Product, Level::Negation},
    {"/", Op::Divide, Level::Product, Level::Negation},
    {"%", Op::Modulo, Level::Product, Level::Negation},
    {"^", Op::Power, Level::Power, Level::Negation},
}};

constexpr std::array<std::pair<std::string_view, Assignment>, 4> kAssignments = {{
    {"=", Assignment::Set},
    {"+=", Assignment::Add},
    {"-=", Assignment::Subtract},
    {"*=", Assignment::Multiply},
}};

const Infix* infix_for(const Token& token) {
  for (const Infix& infix : kInfixes) {
    if (infix.sign == token.text) return &infix;
  }
  return nullptr;
}

SyntaxError too_deep(size_t offset) {
  return {offset, fmt::format("the expression is more than {} levels deep", limits::kExprDepth)};
}

void add_arg(Syntax& parent, Syntax arg) {
  parent.depth = std::max(parent.depth, arg.depth + 1);
  if (parent.depth > limits::kExprDepth) throw too_deep(arg.offset);
  parent.args.push_back(std::move(arg));
}

Syntax operation(Op op, size_t offset, Syntax first) {
  Syntax syntax{.type = Syntax::Type::Operation, .offset = offset, .op = op};
  add_arg(syntax, std::move(first));
  return syntax;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenise(text)) {}

  Syntax whole_expression() {
    Syntax syntax = expression(Level::Or);
    if (peek().type != Token::Type::End) throw unexpected("an operator");
    return syntax;
  }

  StatementSyntax whole_statement() {
    if (peek().type != Token::Type::Word) throw unexpected("a statement");
    Syntax subject = name_or_call();
    if (subject.type == Syntax::Type::Call) {
      if (peek().type != Token::Type::End) {
        throw unexpected(
            subject.owners.empty()
                ? "the end of the statement"
                : "the end of the statement, since a value at a point can only be read");
      }
      return {std::move(subject), std::nullopt, {}};
    }
    for (const auto& [sign, assignment] : kAssignments) {
      if (take(sign)) return {std::move(subject), assignment, whole_expression()};
    }
    throw unexpected("'=', '+=', '-=', '*=' or '('");
  }

 private:
  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  bool take(std::string_view text) {
    if (peek().text != text) return false;
    ++next_;
    return true;
  }

  bool at_decimal_comma() const {
    return next_ > 0 && tokens_[next_ - 1].type == Token::Type::Number && peek().text == "," &&
           peek(1).type == Token::Type::Number && peek(1).offset == peek().offset + 1;
  }

  SyntaxError unexpected(std::string_view wanted) const {
    const Token& token = peek();
    if (token.type == Token::Type::End) {
      return {token.offset, fmt::format("expected {}, but the text ends", wanted)};
    }
    if (at_decimal_comma()) {
      return {token.offset, "a number cannot hold a comma: write a decimal point (0.5)"};
    }
    return {token.offset, fmt::format("expected {}, not '{}'{}", wanted, token.text,
                                      token.text == "=" ? "; to compare, write '=='" : "")};
  }

  Syntax expression(Level loosest) {
    if (++nesting_ > limits::kExprDepth) throw too_deep(peek().offset);
    Syntax left = operand(loosest);
    bool compared = false;
    for (const Infix* infix = infix_for(peek()); infix != nullptr && infix->level >= loosest;
         infix = infix_for(peek())) {
      if (infix->level == Level::Comparison && std::exchange(compared, true)) {
        throw SyntaxError(peek().offset, "comparisons do not chain: write 'a < b and b < c'");
      }
      ++next_;
      const size_t offset = left.offset;
      left = operation(infix->op, offset, std::move(left));
      add_arg(left, expression(infix->right));
    }
    --nesting_;
    return left;
  }

  Syntax operand(Level loosest) {
    const Token& token = peek();
    if (take("-")) return operation(Op::Negate, token.offset, expression(Level::Negation));
    if (take("not")) {
      if (loosest > Level::Not) throw SyntaxError(token.offset, "put this 'not ...' in brackets");
      return operation(Op::Not, token.offset, expression(Level::Not));
    }
    if (take("(")) {
      Syntax inner = expression(Level::Or);
      if (!take(")")) throw unexpected("')'");
      return inner;
    }
    if (token.type == Token::Type::Word && infix_for(token) == nullptr) return name_or_call();
    if (token.type == Token::Type::Label)
      return {.type = Syntax::Type::Label, .offset = token.offset, .name = label()};
    if (token.text == "[")
      throw SyntaxError(token.offset, "unexpected '[': group with round brackets");
    if (token.type != Token::Type::Number) throw unexpected("a number, a name or '('");
    ++next_;
    return {.offset = token.offset, .number = token.number};
  }

  Word word() {
    if (peek().type != Token::Type::Word) throw unexpected("a name");
    const Token& token = tokens_[next_++];
    return {token.text, token.offset};
  }

  Word label() {
    const Token& token = tokens_[next_++];
    return {token.text.substr(1, token.text.size() - 2), token.offset};
  }

  Syntax name_or_call() {
    Syntax syntax{.type = Syntax::Type::Name, .offset = peek().offset};
    syntax.name = word();
    while (take(".")) {
      syntax.owners.push_back(syntax.name);
      syntax.name = word();
    }
    while (take("[")) {
      add_arg(syntax, expression(Level::Or));
      if (!take("]")) throw unexpected("']'");
    }
    if ((!syntax.args.empty() && syntax.owners.empty()) || !take("(")) return syntax;
    syntax.indices = std::exchange(syntax.args, {});
    syntax.type = Syntax::Type::Call;
    while (!take(")")) {
      if (!syntax.args.empty() && !take(",")) throw unexpected("',' or ')'");
      add_arg(syntax, argument());
    }
    return syntax;
  }

  Syntax argument() {
    const bool starts_with_word = peek().type == Token::Type::Word;
    Syntax first = expression(Level::Or);
    const bool is_key =
        starts_with_word && first.type == Syntax::Type::Name && first.owners.empty();
    if (!is_key || !take("=")) return first;
    Syntax syntax = expression(Level::Or);
    syntax.key = first.name;
    syntax.key_index = std::move(first.args);
    syntax.depth = std::max(syntax.depth, first.depth);
    return syntax;
  }

  std::vector<Token> tokens_;
  size_t next_ = 0;
  uint32_t nesting_ = 0;
};

}  // namespace

Syntax parse_expression(std::string_view text) { return Parser(text).whole_expression(); }

StatementSyntax parse_statement(std::string_view text) { return Parser(text).whole_statement(); }

std::string spelling(std::string_view text, const Syntax& syntax) {
  size_t end = syntax.name.offset + syntax.name.text.size();
  const bool has_brackets = syntax.type == Syntax::Type::Call || !syntax.args.empty();
  bool in_label = false;
  for (int open = 0; has_brackets && end < text.size();) {
    const char letter = text[end++];
    in_label = in_label != (letter == '\'');
    if (in_label) continue;
    if (letter == '(' || letter == '[') ++open;
    if ((letter != ')' && letter != ']') || --open != 0) continue;
    const size_t next = text.find_first_not_of(" \t\r\n", end);
    if (next == std::string_view::npos || (text[next] != '[' && text[next] != '(')) break;
  }
  return std::string(text.substr(syntax.offset, end - syntax.offset));
}

}  // namespace droves::loader
