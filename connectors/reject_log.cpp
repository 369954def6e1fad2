#include "connectors/reject_log.h"

#include <filesystem>

#include "connectors/cells/encoding.h"
#include "model/state.h"
#include "model/text.h"

namespace semcep::connectors {

RejectLog::RejectLog(const std::string& path) : name_(std::filesystem::path(path).filename()), file_(path) {}

void RejectLog::write(const model::Reject& reject) {
  std::string line = R"({"source":)";
  model::append_json_string(line, as_utf8(reject.source));
  line.append(R"(,"line":)").append(std::to_string(reject.line)).append(R"(,"reason":)");
  model::append_json_string(line, reject.reason);
  line.append(R"(,"record":)");
  model::append_json_string(line, as_utf8(reject.record));
  file_.put(line += '}');
  file_.end_line();
}

void RejectLog::resume(std::string_view saved) {
  if (saved.empty() || !file_.is_own_file()) return;
  model::StateReader in(saved);
  if (in.text() == name_) file_.resume_at(in.number());
}

std::string RejectLog::save() {
  model::StateWriter out;
  out.text(name_);
  out.number(file_.sync());
  return out.take();
}

}  // namespace semcep::connectors
