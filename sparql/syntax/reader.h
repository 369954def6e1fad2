// The state of one parse. The grammar's parsers have no attributes, which keeps it quick to compile:
// they leave their trees on the stack of a Reader.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sparql/parser.h"
#include "sparql/syntax/tree.h"
#include "sparql/tokens.h"

namespace semcep::sparql::syntax {

// One token of the grammar.
struct Terminal {
  using Scan = std::optional<Token> (Scanner::*)(std::size_t) const;

  std::string_view text;     // a keyword or a symbol; with `scan`, what messages call the token
  Scan scan = nullptr;       // null for a keyword or a symbol
  std::optional<Kind> leaf;  // what it leaves on the stack
};

class Reader {
 public:
  static constexpr int kMaxNesting = 200;

  Reader(const ParseContext& context, bool windowed)
      : text_(context.text),
        scanner_(context.text, context.file),
        extended_(context.extensions != nullptr),
        windowed_(windowed) {}

  [[nodiscard]] bool extended() const { return extended_; }
  [[nodiscard]] bool windowed() const { return windowed_; }
  [[nodiscard]] std::size_t offset_of(const char* place) const { return place - text_.data(); }
  [[nodiscard]] bool at_end(const char* place) const {
    return scanner_.skip(offset_of(place)) == text_.size();
  }

  // Moves `place` past space and the terminal, if it comes next.
  bool accept(const Terminal& terminal, const char*& place);

  [[nodiscard]] std::size_t height() const { return stack_.size(); }
  void drop_above(std::size_t height);
  // Makes the trees above `height` the children of a new one.
  void wrap_above(std::size_t height, Kind kind, const char* begin, const char* end);
  Tree take_result() { return std::move(stack_.back()); }

  void descend(const char* place);
  void ascend() { --nesting_; }

  // "expected WHAT, found ...", with a hint where the slip is a usual one.
  [[nodiscard]] model::SyntaxError expected(const char* place, std::string_view what) const;

 private:
  [[nodiscard]] std::optional<Token> match(const Terminal& terminal, std::size_t at) const;
  [[nodiscard]] std::string attribute_hint(std::size_t last_end, std::size_t at) const;
  [[nodiscard]] std::string symbol_hint(std::size_t at) const;
  [[nodiscard]] std::string expression_hint(std::size_t at, std::string_view what) const;
  [[nodiscard]] std::string word_hint(std::size_t at, std::string_view what) const;

  std::string_view text_;
  Scanner scanner_;
  bool extended_;
  bool windowed_;
  std::vector<Tree> stack_;
  int nesting_ = 0;
};

// Names of rules that have hints of their own.
inline constexpr const char* kEndOfTriple = "'.', ';', ',' or '}'";
inline constexpr const char* kEndOfGroup = "a triple, a keyword such as FILTER, or '}'";
inline constexpr const char* kProperty = "a property";
inline constexpr const char* kTerm = "a variable, an IRI or a literal";
inline constexpr const char* kExpression = "an expression";

}  // namespace semcep::sparql::syntax
