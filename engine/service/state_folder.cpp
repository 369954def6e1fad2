#include "engine/service/state_folder.h"

#include <cerrno>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/service/refusal.h"
#include "model/diagnostic.h"
#include "model/output_file.h"

namespace semcep::engine::service {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "semcep service 1\n";
constexpr const char* kRevision = "revision.json";
constexpr const char* kPartial = ".partial";

void check(std::error_code error, const fs::path& path) {
  if (error) throw model::DataError("cannot keep state in " + path.string() + ": " + error.message());
}

void check(bool has_worked, const fs::path& path) {
  if (!has_worked) check(std::error_code(errno, std::generic_category()), path);
}

bool exists_file(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown);
}

std::string contents_of(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  check(file.good(), path);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void sync_folder(const fs::path& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  check(folder >= 0, path);
  const int error = fsync(folder) == 0 ? 0 : errno;
  close(folder);
  check(std::error_code(error, std::generic_category()), path);
}

void replace(const fs::path& path, std::string_view text) {
  const fs::path partial = path.parent_path() / kPartial;
  model::OutputFile file(partial);
  file.write(text);
  file.sync();
  check(rename(partial.c_str(), path.c_str()) == 0, path);
  sync_folder(path.parent_path());
}

}  // namespace

StateFolder::StateFolder(const std::string& path) : path_(path) {
  std::error_code error;
  // It holds events.
  if (fs::create_directories(path_, error)) fs::permissions(path_, fs::perms::owner_all, error);
  check(error, path_);
  lock_ = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  check(lock_ >= 0, path_);
  try {
    claim();
  } catch (...) {
    close(lock_);
    throw;
  }
}

StateFolder::~StateFolder() { close(lock_); }

void StateFolder::claim() const {
  const std::string name = path_;
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw model::DataError("another service keeps its state in " + name, "stop it, or name another --state");
  std::error_code error;
  if (!exists_file(path_ / "format")) {
    for (const fs::path& file : fs::directory_iterator(path_, error)) {
      if (file.filename() != kPartial && file.filename() != "lost+found")
        throw model::DataError(name + " holds other files", "name an empty or a new folder with --state");
    }
    replace(path_ / "format", kFormat);
  }
  if (const std::string format = contents_of(path_ / "format"); format != kFormat) {
    throw model::DataError(name + " has the format '" + model::printable(model::trimmed(format)) +
                               "', which this semcep cannot read",
                           "go on with the semcep that wrote it, or name another --state");
  }
  fs::remove_all(path_ / "removed", error);
  fs::create_directory(path_ / "programs", error);
  check(error, path_);
}

fs::path StateFolder::folder_of(const std::string& program) const { return path_ / "programs" / program; }
bool StateFolder::has_folder(const std::string& program) const { return exists_file(folder_of(program)); }
std::string StateFolder::checkpoints(const std::string& program) const {
  return folder_of(program) / "checkpoints";
}
fs::path StateFolder::posted(const std::string& program) const { return folder_of(program) / "posted"; }

std::vector<std::string> StateFolder::programs() const {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::path& folder : fs::directory_iterator(path_ / "programs", error)) {
    if (is_program_name(folder.filename().native()) && exists_file(folder / kRevision))
      names.push_back(folder.filename());
  }
  check(error, path_);
  return names;
}

Revision StateFolder::read(const std::string& program) const {
  const fs::path path = folder_of(program) / kRevision;
  try {
    return parse_revision(contents_of(path));
  } catch (const Refusal& fault) {
    throw model::DataError(path.string() + " is damaged: " + fault.what(), "deploy the program again");
  }
}

void StateFolder::write(const std::string& program, const Revision& revision) const {
  replace(folder_of(program) / kRevision, as_json(revision).text + '\n');
  sync_folder(path_ / "programs");
}

// Renamed first, so that a kill leaves all of it or nothing.
void StateFolder::remove(const std::string& program) {
  if (!has_folder(program)) return;
  const std::lock_guard lock(removing_);
  std::error_code error;
  fs::remove_all(path_ / "removed", error);
  fs::rename(folder_of(program), path_ / "removed", error);
  check(error, path_);
  sync_folder(path_ / "programs");
  fs::remove_all(path_ / "removed", error);
}

}  // namespace semcep::engine::service
