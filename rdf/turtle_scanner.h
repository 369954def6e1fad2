#pragma once

#include <bitset>
#include <cstdint>

namespace semcep::rdf {

// Runs ahead of Serd through Turtle or TriG, to find the bytes that Serd would mishandle. It knows just
// enough of the tokens to tell them from the same bytes in a string, an IRI, a comment or a name.
class TurtleScanner {
 public:
  static constexpr int kMaxDepth = 500;

  enum class Hazard : std::uint8_t {
    kNone,
    kLabel,    // the first byte of a blank node label that might collide with a generated one
    kTooDeep,  // a bracket past kMaxDepth: Serd recurses without a limit
    kNul,      // Serd skips it between statements, which would hide a damaged file
    kEnd,      // no hazard: a line end just after a whole statement
    // RDF-star. The next call starts after these.
    kUndecided,        // the last byte, which may be the first of a pair; the next call may also start at it
    kOpenQuote,        // the second byte of `<<`
    kCloseQuote,       // the first byte of `>>`,
    kOpenAnnotation,   // of `{|`,
    kCloseAnnotation,  // and of `|}`
    kNotQuotable,      // punctuation that has no place in a quoted triple
    kInAnnotation,     // a bracket that would close an annotation
  };
  struct Finding {
    const char* at;
    Hazard hazard;
  };

  // In a line of N-Triples or N-Quads, it looks for quoted triples alone.
  explicit TurtleScanner(bool is_line = false) : is_line_(is_line) {}

  // The first hazard in the next piece of the text, or `end`. The next call starts at what this one found.
  Finding scan(const char* begin, const char* end);
  // Whether the last byte that was scanned is in a comment or in a long string.
  [[nodiscard]] bool in_free_text() const {
    return state_ == State::kComment || state_ == State::kLongString;
  }

 private:
  enum class State : std::uint8_t {
    kGap,
    kAfterEnd,  // of a statement, if no bracket or brace is open
    kComment,
    kIriStart,
    kIri,
    kName,
    kBareWord,  // a number, a language tag or a directive
    kUnderscore,
    kLabelStart,
    kOpeningQuotes,
    kShortString,
    kLongString,
  };

  const char* skip_inert(const char* at, const char* end) const;
  Hazard step(char c);
  Hazard start_token(char c);
  Hazard decide(char c, char next);
  [[nodiscard]] bool in_annotation() const {
    return depth_ > 0 && depth_ <= kMaxDepth && annotations_[depth_];
  }
  Hazard open_bracket(bool is_annotation);
  Hazard continue_name(char c);
  Hazard continue_opening_quotes(char c);
  void continue_string(char c);

  bool is_line_;
  State state_ = State::kGap;
  bool escaped_ = false;  // the byte before was a backslash
  char quote_ = 0;
  int quotes_ = 0;  // how many have just come in a row
  int depth_ = 0;
  std::bitset<kMaxDepth + 1> annotations_;  // which of the open brackets are `{|`
  std::int64_t braces_ = 0;
  std::int64_t quoted_ = 0;  // how many `<<` are open
};

}  // namespace semcep::rdf
