#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/byte_reader.h"
#include "model/diagnostic.h"
#include "rdf/piece.h"
#include "rdf/reader.h"
#include "rdf/turtle_scanner.h"

namespace semcep::rdf {

inline constexpr const char* kQuotedTripleHint =
    "a quoted triple is << subject predicate object >>, with no collection and nothing inside [ ]";

// Hands a document to Serd byte by byte. Serd does not tell its sinks where it stands, but it looks just one
// byte ahead, so the feed knows. It also steers Serd around its faults:
//  - A Turtle label that starts with `b` or `B` gets a `b` in front. Serd's own labels are `b1`, `b2`, ...,
//    and it would turn a written `_:b1` into `_:B1`.
//  - The text comes in parts that end with a statement, each for a fresh reader, since Serd's grows with
//  every quad.
//  - What is between `<<` and `>>` comes as a statement of its own, for another reader. The reader around it
//    then gets an IRI in its place (stand_in.h).
//  - `{| ... |}` comes as `,[ ... ]` (annotations.h).
class Feed {
 public:
  Feed(model::ByteReader& bytes, const Document& document);

  // Between parts: the bytes at hand after any space, which are none only at the end of the document.
  // Whole statements of them may be passed over before the next part starts.
  std::string_view upcoming();
  void pass_over(std::size_t size) { at_ += size; }
  void start_part();
  void end_triple() { since_triple_ = 0; }

  [[nodiscard]] bool has_byte() const { return at_ != stop_; }
  char take() { return *at_++; }
  // For when there is no byte at hand.
  enum class Fetched : std::uint8_t {
    kByte,
    kAnnotation,  // the byte is the `[` that opens one
    kQuoted,      // no byte: read the quoted triple, and call `replace_quoted`
    kEnd,         // of the part or the quoted triple
  };
  Fetched fetch(char& byte);
  // Throws unless the quoted triple has come to its `>>`.
  void replace_quoted(std::string stand_in);

  [[nodiscard]] bool is_closing_quoted() const {
    return !inserted_.empty() && hazard_ == TurtleScanner::Hazard::kCloseQuote;
  }
  // False once the rest of the part is known to have no bracket of an annotation.
  [[nodiscard]] bool may_annotate() const { return !line_based_ && !part_ends_at_stop_; }

  // The last byte that Serd is done with.
  [[nodiscard]] char last_consumed() const { return position()[-1]; }
  // A mistake where Serd stands, or at `token` if that is found shortly before.
  [[nodiscard]] Mistake mistake(std::string_view cause, const std::string& hint = {},
                                std::string_view token = {}) const;

 private:
  struct Place {
    std::uint64_t line = 1;
    std::uint64_t column = 1;
    void pass(std::string_view text);
  };

  [[nodiscard]] const char* position() const { return part_ended_ ? at_ : at_ - 1; }
  [[nodiscard]] const char* begin() const { return buffer_.data() + 1; }
  Fetched fetch_inserted(char& byte);
  Fetched pass_hazard(char& byte);
  Fetched replace_pair(std::string_view text, char& byte);
  bool refill();
  std::size_t read_head();
  void find_stop();
  void scan(const char* end);

  model::ByteReader& bytes_;
  const Document& document_;
  bool line_based_;
  TurtleScanner scanner_;
  TurtleScanner::Hazard hazard_ = TurtleScanner::Hazard::kNone;  // at `stop_`
  std::vector<char> buffer_;                                     // starts with the byte before `begin()`
  Place place_;                                                  // of `begin()`
  const char* at_;
  const char* stop_;
  const char* end_;
  std::string inserted_;  // what Serd gets in place of the hazard that was just passed
  std::size_t inserted_at_ = 0;
  std::size_t since_triple_ = 0;  // in whole buffers
  bool started_ = false;
  bool scans_line_ = false;  // since it may have a quoted triple
  bool part_ends_at_stop_ = false;
  bool part_ended_ = false;
};

}  // namespace semcep::rdf
