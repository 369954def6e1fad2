#include "connectors/infer/pipe_copy.h"

#include <cerrno>
#include <system_error>

#include "connectors/cells/encoding.h"
#include "model/diagnostic.h"

namespace semcep::connectors {

PipeCopy::PipeCopy(const std::string& location) : file_(std::tmpfile(), std::fclose) {
  const auto fail = [] {
    throw model::DataError("cannot keep a copy of the input: " + std::generic_category().message(errno));
  };
  if (file_ == nullptr) fail();
  std::string text = read_start(*decode_text(model::open_bytes(location), location), kMostBytes);
  is_whole_ = text.size() < kMostBytes;
  if (const std::size_t end = text.find_last_of("\r\n"); !is_whole_ && end != std::string::npos)
    text.resize(end + 1);
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() || std::fflush(file_.get()) != 0)
    fail();
}

std::string PipeCopy::path() const { return "/proc/self/fd/" + std::to_string(fileno(file_.get())); }

}  // namespace semcep::connectors
