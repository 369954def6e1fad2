// A block holds the times, the lines and the columns as they lie in memory, then the texts of their terms.
// There, a term has the length of its text in the place of its id.
#include "connectors/order/spill_file.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <span>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "connectors/cells/cell.h"
#include "model/diagnostic.h"

namespace semcep::connectors {

using model::Value;

SpillFile::SpillFile(model::TermTable& terms)
    : terms_(terms), strings_(terms, model::Kind::kString), iris_(terms, model::Kind::kIri) {
  const char* folder = std::getenv("TMPDIR");
  folder_ = folder != nullptr && *folder != '\0' ? folder : "/tmp";
  std::string path = folder_ + "/semcep-sort-XXXXXX";
  file_ = mkostemp(path.data(), O_CLOEXEC);
  if (file_ < 0) fail();
  unlink(path.c_str());
}

SpillFile::~SpillFile() { close(file_); }

void SpillFile::fail() const {
  throw model::DataError(
      "cannot sort the input in " + folder_ + ": " + std::generic_category().message(errno),
      "set TMPDIR to a folder with room, or sort the file by time");
}

void SpillFile::transfer(const Block& block, auto system_call) {
  for (std::size_t done = 0; done < block.bytes;) {
    errno = EIO;
    const ssize_t count = system_call(file_, buffer_.data() + done, block.bytes - done,
                                      static_cast<off_t>(block.offset + done));
    if (count <= 0 && errno != EINTR) fail();
    if (count > 0) done += count;
  }
}

SpillFile::Block SpillFile::write(const model::EventBatch& batch) {
  const auto put = [this](const auto* items, std::size_t count) {
    buffer_.append(reinterpret_cast<const char*>(items), count * sizeof *items);
  };
  buffer_.clear();
  put(batch.times.data(), batch.size());
  put(batch.lines.data(), batch.size());
  std::string texts;
  for (std::vector<Value> column : batch.columns) {
    for (Value& value : column) {
      if (!value.is_interned()) continue;
      const std::string_view text = terms_.text(value);
      texts += text;
      value = Value::interned(value.kind(), text.size());
    }
    put(column.data(), column.size());
  }
  buffer_ += texts;
  const Block block{size_, buffer_.size(), batch.size(), batch.columns.size()};
  transfer(block, pwrite);
  size_ += block.bytes;
  return block;
}

void SpillFile::read(const Block& block, model::EventBatch& batch) {
  buffer_.resize(block.bytes + kPadding);
  transfer(block, pread);
  const char* at = buffer_.data();
  const auto get = [&at](auto& items) {
    const auto bytes = std::as_writable_bytes(std::span(items));
    std::memcpy(bytes.data(), at, bytes.size());
    at += bytes.size();
  };
  batch.columns.resize(block.columns);
  batch.resize(block.rows);
  get(batch.times);
  get(batch.lines);
  for (auto& column : batch.columns) get(column);
  strings_.refresh();
  iris_.refresh();
  for (auto& column : batch.columns) {
    for (Value& value : column) {
      if (!value.is_interned()) continue;
      TermCache& cache = value.kind() == model::Kind::kIri ? iris_ : strings_;
      const std::string_view text(at, value.id());
      at += text.size();
      value = cache.find(text);
      if (!value.is_bound()) value = cache.add(text);
    }
  }
}

}  // namespace semcep::connectors
