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

// Hands a document to Serd byte by byte. Serd does not tell its sinks where it stands, but it looks just one
// byte ahead, so the feed knows. It also steers Serd around its faults:
//  - A Turtle label that starts with `b` or `B` gets a `b` in front. Serd's own labels are `b1`, `b2`, ...,
//    and it would turn a written `_:b1` into `_:B1`.
//  - The text comes in parts that end with a statement, each for a fresh reader, since Serd's grows with
//  every quad.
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
  // For when there is no byte at hand. False at the end of a part.
  bool fetch(char& byte);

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
  bool refill();
  std::size_t read_head();
  void find_stop();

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
  std::size_t since_triple_ = 0;  // in whole buffers
  bool started_ = false;
  bool part_ends_at_stop_ = false;
  bool part_ended_ = false;
};

}  // namespace semcep::rdf
