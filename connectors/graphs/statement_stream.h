#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "connectors/source.h"
#include "rdf/statements.h"

namespace semcep::connectors {

// The statements of one file or pipe of TriG or N-Quads.
class StatementStream {
 public:
  // Reads nothing yet. An empty `base` stands for the file's own IRI. `options` must outlive it.
  StatementStream(const std::string& location, const std::string& base, const SourceOptions& options);

  // As messages call it.
  [[nodiscard]] const std::string& name() const { return document_.name; }
  [[nodiscard]] bool can_be_read_again() const { return can_be_read_again_; }
  [[nodiscard]] bool is_line_based() const { return reader_.is_line_based(); }

  // Null if it has read no further one. It is valid until the next `take` or `fetch`.
  const rdf::Statement* take() { return reader_.take(unread_, ended_); }

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] bool would_wait() const { return !bytes_->ready(); }
  // Reads more text. Throws model::DataError.
  void fetch();
  // The stored bytes that have been read since the last call.
  std::uint64_t take_progress() { return std::exchange(progress_, 0); }

 private:
  rdf::Document document_;
  std::unique_ptr<model::ByteReader> bytes_;
  bool can_be_read_again_;
  const SourceOptions& options_;
  rdf::StatementReader reader_;
  std::string buffer_;
  std::string_view unread_;
  std::uint64_t progress_ = 0;
  bool ended_ = false;
};

}  // namespace semcep::connectors
