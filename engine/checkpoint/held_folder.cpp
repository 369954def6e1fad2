#include "engine/checkpoint/held_folder.h"

#include <cerrno>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "model/diagnostic.h"
#include "model/output_file.h"

namespace semcep::engine {
namespace {

namespace fs = std::filesystem;

std::error_code error_unless(bool has_worked) { return {has_worked ? 0 : errno, std::generic_category()}; }

int open_folder(const fs::path& path) { return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); }

}  // namespace

HeldFolder::HeldFolder(const fs::path& path, std::string contents, bool is_private)
    : contents_(std::move(contents)) {
  std::error_code error;
  if (fs::create_directories(path, error) && is_private) fs::permissions(path, fs::perms::owner_all, error);
  check(error, path);
  lock_ = open_folder(path);
  check(error_unless(lock_ >= 0), path);
}

HeldFolder::~HeldFolder() { close(lock_); }

bool HeldFolder::hold() const { return flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

std::string HeldFolder::read(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (const std::error_code error = error_unless(stream.good()))
    throw model::DataError("cannot read " + file.string() + ": " + error.message());
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return std::move(bytes).str();
}

void HeldFolder::replace(const fs::path& file, std::string_view bytes) const {
  const fs::path partial = file.parent_path() / kPartial;
  model::OutputFile output(partial);
  output.write(bytes);
  output.sync();
  check(error_unless(rename(partial.c_str(), file.c_str()) == 0), file.parent_path());
  sync(file.parent_path());
}

void HeldFolder::sync(const fs::path& folder) const {
  const int opened = open_folder(folder);
  const std::error_code error = error_unless(opened >= 0 && fsync(opened) == 0);
  if (opened >= 0) close(opened);
  check(error, folder);
}

void HeldFolder::check(std::error_code error, const fs::path& path) const {
  if (error)
    throw model::DataError("cannot keep " + contents_ + " in " + path.string() + ": " + error.message());
}

}  // namespace semcep::engine
