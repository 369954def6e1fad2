#pragma once

#include <string>

#include "model/batch.h"
#include "model/output_file.h"

namespace semcep::connectors {

// Keeps rejects as JSON Lines with `source`, `line`, `reason` and `record`.
class RejectLog {
 public:
  explicit RejectLog(const std::string& path);

  void write(const model::Reject& reject);
  void flush() { file_.flush(); }

  // As those of a Sink.
  void resume(std::string_view saved);
  [[nodiscard]] std::string save();

 private:
  std::string name_;
  model::OutputFile file_;
};

}  // namespace semcep::connectors
