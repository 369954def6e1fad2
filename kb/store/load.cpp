#include "kb/store/load.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

#include "kb/store/files.h"
#include "kb/store/quad_writer.h"
#include "model/diagnostic.h"

namespace semcep::kb {
namespace {

void read_into(QuadWriter& writer, const std::string& file, const LoadOptions& options, LoadResult& result) {
  constexpr std::uint64_t kReportEvery = 1 << 16;
  const auto bytes = model::open_bytes(file, options.stop);
  rdf::Document document = rdf::document_at(file);
  document.syntax = options.syntax.value_or(document.syntax);
  document.on_skip = options.on_skip;
  writer.start_document();
  rdf::read_quads(*bytes, document, [&](const rdf::Quad& quad) {
    writer.add(quad);
    if (++result.statements % kReportEvery != 0 || !options.report) return;
    LoadProgress progress{document.name, result.statements};
    if (bytes->total() > 0) progress.share = static_cast<double>(bytes->consumed()) / *bytes->total();
    options.report(progress);
  });
}

LoadResult add_files(const Database& database, const std::vector<std::string>& files,
                     const std::string& scratch_folder, const LoadOptions& options) {
  // A misspelt last file should not cost the time of all the others.
  for (const std::string& file : files) {
    if (file != "-" && access(file.c_str(), R_OK) != 0) fail_with_errno("read " + file);
  }
  Transaction transaction(database, Transaction::Mode::kWrite);
  LoadResult result;
  {
    QuadWriter writer(transaction, scratch_folder, options.memory);
    for (const std::string& file : files) read_into(writer, file, options, result);
    result.added = writer.finish([&](double share) {
      check_stop(options.stop);
      if (options.report) options.report({.statements = result.statements, .share = share});
    });
    result.triples = Statistics(transaction).of(kNoId).triples;
  }
  check_stop(options.stop);  // Ctrl-C also ends the writer of a pipe, whose output may then look whole
  transaction.commit();
  return result;
}

// True if it was not there before.
bool make_folder(const std::string& folder) {
  if (mkdir(folder.c_str(), 0777) == 0) return true;
  if (errno != EEXIST) fail_with_errno("make the store " + folder);
  std::error_code unreadable;
  if (std::filesystem::is_directory(folder, unreadable)) return false;
  throw model::UsageError(folder + " is a file, and a store is a folder",
                          "name the store first: semcep kb load STORE FILE...");
}

void check_unused(const std::string& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name == kUnfinishedFile || name == "lost+found" || ScratchFile::is_leftover(entry.path())) continue;
    throw model::UsageError(folder + " is not a store, and holds other files",
                            "name a new or an empty folder");
  }
}

}  // namespace

LoadResult load_store(const std::string& folder, const std::vector<std::string>& files,
                      const LoadOptions& options) {
  bool made_folder = false;
  std::optional<FolderLock> lock;
  do {  // a first load that fails removes the folder
    made_folder = make_folder(folder);
    lock.emplace(folder, options.before_waiting, options.stop);
  } while (!lock->is_current());
  const std::string finished = Database::file_in(folder);
  if (identity_of(finished)) return add_files(*Database::open(folder), files, folder, options);

  check_unused(folder);
  const std::string unfinished = std::filesystem::path(folder) / kUnfinishedFile;
  unlink(unfinished.c_str());
  try {
    const LoadResult result = add_files(*Database::create(unfinished, folder, true), files, folder, options);
    if (std::rename(unfinished.c_str(), finished.c_str()) != 0) fail_with_errno("make the store " + folder);
    Database::reserve_lock_file(folder);  // so that it can be read on a disk that has filled up since
    sync_folder(folder);
    sync_folder(folder + "/..");
    return result;
  } catch (...) {
    unlink(unfinished.c_str());
    if (made_folder) rmdir(folder.c_str());
    throw;
  }
}

std::shared_ptr<Database> load_temporary_store(const std::vector<std::string>& files,
                                               const LoadOptions& options) {
  ScratchFile file(temporary_folder());
  std::shared_ptr<Database> database = Database::create(file.path(), file.path(), false);
  file.drop_name();
  add_files(*database, files, temporary_folder(), options);
  return database;
}

}  // namespace semcep::kb
