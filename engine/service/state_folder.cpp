#include "engine/service/state_folder.h"

#include "engine/service/refusal.h"
#include "model/diagnostic.h"

namespace semcep::engine::service {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "semcep service 1\n";
constexpr const char* kRevision = "revision.json";

bool exists_file(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

}  // namespace

// It holds events, so it is private.
StateFolder::StateFolder(const std::string& path) : path_(path), folder_(path, "state", true) {
  if (!folder_.hold())
    throw model::DataError("another service keeps its state in " + path, "stop it, or name another --state");
  std::error_code error;
  if (!exists_file(path_ / "format")) {
    for (const fs::path& file : fs::directory_iterator(path_, error)) {
      if (file.filename() != HeldFolder::kPartial && file.filename() != "lost+found")
        throw model::DataError(path + " holds other files", "name an empty or a new folder with --state");
    }
    folder_.replace(path_ / "format", kFormat);
  }
  if (const std::string format = HeldFolder::read(path_ / "format"); format != kFormat) {
    throw model::DataError(path + " has the format '" + model::printable(model::trimmed(format)) +
                               "', which this semcep cannot read",
                           "go on with the semcep that wrote it, or name another --state");
  }
  fs::remove_all(path_ / "removed", error);
  fs::create_directory(path_ / "programs", error);
  folder_.check(error, path_);
}

fs::path StateFolder::folder_of(const std::string& program) const { return path_ / "programs" / program; }
bool StateFolder::has_folder(const std::string& program) const { return exists_file(folder_of(program)); }
std::string StateFolder::checkpoints(const std::string& program) const {
  return folder_of(program) / "checkpoints";
}
fs::path StateFolder::posted(const std::string& program) const { return folder_of(program) / "posted"; }
fs::path StateFolder::published(const std::string& program) const { return folder_of(program) / "published"; }

std::vector<std::string> StateFolder::programs() const {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::path& folder : fs::directory_iterator(path_ / "programs", error)) {
    if (is_program_name(folder.filename().native()) && exists_file(folder / kRevision))
      names.push_back(folder.filename());
  }
  folder_.check(error, path_);
  return names;
}

Revision StateFolder::read(const std::string& program) const {
  const fs::path path = folder_of(program) / kRevision;
  try {
    return parse_revision(HeldFolder::read(path));
  } catch (const Refusal& fault) {
    throw model::DataError(path.string() + " is damaged: " + fault.what(), "deploy the program again");
  }
}

void StateFolder::write(const std::string& program, const Revision& revision) const {
  folder_.replace(folder_of(program) / kRevision, as_json(revision).text + '\n');
  folder_.sync(path_ / "programs");
}

// Renamed first, so that a kill leaves all of it or nothing.
void StateFolder::remove(const std::string& program) {
  if (!has_folder(program)) return;
  const std::lock_guard lock(removing_);
  std::error_code error;
  fs::remove_all(path_ / "removed", error);
  fs::rename(folder_of(program), path_ / "removed", error);
  folder_.check(error, path_);
  folder_.sync(path_ / "programs");
  fs::remove_all(path_ / "removed", error);
}

}  // namespace semcep::engine::service
