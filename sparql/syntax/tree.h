// The syntax tree: what the grammar reads, before any name is resolved.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "model/diagnostic.h"

namespace semcep::sparql::syntax {

// Each comment lists the children.
enum class Kind : std::uint8_t {
  // Tokens
  kIri,
  kPrefixedName,
  kBlankLabel,
  kVariable,
  kString,
  kLanguage,
  kNumber,
  kBoolean,
  kDuration,
  kAttribute,
  kName,
  kOperator,
  kTypeKeyword,  // `a`
  kAtKeyword,    // `@`
  kUndef,
  kStar,
  kDistinct,
  kSilent,

  // Terms and triples
  kLiteral,     // a string, then a language or a datatype
  kBlankNode,   // properties
  kCollection,  // nodes
  kQuoted,      // a subject, a verb and an object
  kAnnotated,   // an object, then the properties of its triple
  kProperty,    // a verb, then objects
  kTriples,     // a subject, then properties

  // Paths
  kAlternative,  // two or more paths
  kSequence,     // two or more paths
  kInverse,      // a path
  kRepeated,     // a path and an operator
  kNegated,      // IRIs, and inverses of IRIs

  // Expressions
  kOr,         // two or more operands
  kAnd,        // two or more operands
  kBinary,     // operands with operators between them, to be applied from the left
  kUnary,      // an operator and an operand
  kIn,         // the list; it follows its operand in a kBinary
  kNotIn,      // likewise
  kCall,       // a name or an IRI, then kArguments
  kArguments,  // perhaps kDistinct, then kStar or expressions, perhaps kSeparator
  kSeparator,  // a string
  kExists,     // a group
  kNotExists,  // a group

  // Patterns
  kGroup,     // elements, or one kSelect
  kUnion,     // two or more groups
  kOptional,  // a group
  kMinus,     // a group
  kGraph,     // a name and a group
  kService,   // perhaps kSilent, then a name and a group
  kFilter,    // an expression
  kBind,      // an expression and a variable
  kValues,    // a kRow of variables, then rows of terms
  kRow,

  // Queries
  kQuery,   // declarations, then one of the four forms
  kBase,    // an IRI
  kPrefix,  // a prefixed name and an IRI
  kSelect,  // the four forms hold their clauses
  kConstruct,
  kDescribe,
  kAsk,
  kProjection,  // kStar, or variables and assignments; for DESCRIBE, IRIs too
  kAssignment,  // an expression and a variable
  kTemplate,    // triples
  kFrom,        // an IRI
  kFromNamed,   // an IRI
  kGroupBy,     // expressions and assignments
  kHaving,      // expressions
  kOrderBy,     // expressions, each perhaps in a kDescending
  kDescending,
  kLimit,   // a term
  kOffset,  // a term

  // Windows
  kReports,      // the token RSTREAM, ISTREAM or DSTREAM
  kFromWindow,   // perhaps kWindowName, then kStream and kExtent in any order
  kWindowName,   // an IRI; or nothing, for the stream's own
  kStream,       // an IRI or a name
  kExtent,       // a unit such as RANGE and its amount, perhaps kStep
  kStep,         // an amount; or nothing, for TUMBLING
  kWindow,       // a name and a group
  kStreamGroup,  // kStream, perhaps kTimed, perhaps kExtent, then a group
  kTimed,        // a term

  // Updates
  kUpdate,  // declarations and operations
  kModify,  // kData or kWith, templates, USING as kFrom, a group; DELETE WHERE has its template alone
  kData,
  kWith,    // an IRI
  kDelete,  // triples, and kGraphs whose groups hold triples
  kInsert,  // likewise
  kManage,  // its keyword, perhaps kSilent, then one or two IRIs or names such as DEFAULT
};

struct Tree {
  Kind kind{};
  std::string text;  // the value of a token
  model::Span span;
  std::vector<Tree> children;

  // The first child of that kind, or null.
  [[nodiscard]] const Tree* find(Kind wanted) const {
    const auto found = std::ranges::find(children, wanted, &Tree::kind);
    return found == children.end() ? nullptr : &*found;
  }
};

[[noreturn]] inline void fail(model::Span span, std::string message, std::string hint = {}) {
  throw model::SyntaxError({.span = span, .message = std::move(message), .hint = std::move(hint)});
}

}  // namespace semcep::sparql::syntax
