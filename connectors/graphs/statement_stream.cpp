#include "connectors/graphs/statement_stream.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "connectors/cells/encoding.h"
#include "connectors/limits.h"

namespace semcep::connectors {
namespace {

rdf::Document document_of(const std::string& location, const std::string& base) {
  rdf::Document document = rdf::document_at(location);
  if (!base.empty()) document.base = base;
  return document;
}

}  // namespace

StatementStream::StatementStream(const std::string& location, const std::string& base,
                                 const SourceOptions& options)
    : document_(document_of(location, base)),
      bytes_(decode_text(model::open_bytes(location, options.stop), document_.name)),
      can_be_read_again_(location != "-" && bytes_->total()),
      options_(options),
      reader_(document_),
      unread_(buffer_) {}

void StatementStream::fetch() {
  const std::size_t held = unread_.size();
  if (held > kLongestRecord) {
    throw model::DataError(fmt::format("{}:{}: the statement is longer than {} MiB", name(), reader_.line(),
                                       kLongestRecord >> 20),
                           "look for a quote or a brace that is never closed");
  }
  if (options_.before_waiting && would_wait()) options_.before_waiting();
  std::memmove(buffer_.data(), unread_.data(), held);
  buffer_.resize(std::max(buffer_.size(), held + std::max(held, options_.chunk_size)));
  unread_ = {buffer_.data(), held};
  const std::uint64_t consumed = bytes_->consumed();
  // An unfinished statement is read again from its start, so a long one should double each time.
  do {
    const std::size_t count = bytes_->read(buffer_.data() + unread_.size(), buffer_.size() - unread_.size());
    unread_ = {buffer_.data(), unread_.size() + count};
    ended_ = count == 0;
  } while (!ended_ && held > options_.chunk_size && unread_.size() < 2 * held && !would_wait());
  progress_ += bytes_->consumed() - consumed;
}

}  // namespace semcep::connectors
