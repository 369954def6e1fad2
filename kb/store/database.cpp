#include "kb/store/database.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <lmdb.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "kb/store/fault_guard.h"
#include "kb/store/files.h"
#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"

namespace semcep::kb {
namespace {

constexpr std::array<const char*, 6> kTableNames{"terms", "ids", "spo", "pos", "osp", "statistics"};
constexpr const char* kMetaTable = "semcep";
constexpr std::string_view kFormatKey = "format";
constexpr unsigned kMaxReaders = 1024;

MDB_val value_of(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }
std::string_view bytes_of(MDB_val value) { return {static_cast<const char*>(value.mv_data), value.mv_size}; }

std::uint32_t checksum_of(std::string_view key, std::string_view value) {
  return XXH3_64bits(value.data(), value.size()) ^ XXH3_64bits(key.data(), key.size());
}

// LMDB can enlarge its map only between transactions, and a load from a pipe cannot be redone. So the map
// is larger than any store from the start. That costs address space alone; the file grows as it is written.
std::size_t largest_map() {
  constexpr std::size_t kTebibyte = std::size_t{1} << 40;
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<std::size_t>(kTebibyte, std::bit_floor(limit.rlim_cur / 2));
}

// Who may not write the lock file reads without telling the writers.
unsigned flags_permitted_in(const std::string& folder) {
  const std::string lock = folder + "/lock.mdb";
  if (access((identity_of(lock) ? lock : folder).c_str(), W_OK) != 0) return MDB_RDONLY | MDB_NOLOCK;
  return access(Database::file_in(folder).c_str(), W_OK) == 0 ? 0 : MDB_RDONLY;
}

int file_of(MDB_env* environment) {
  int file = -1;
  mdb_env_get_fd(environment, &file);
  return file;
}

}  // namespace

void Database::Closer::operator()(MDB_env* environment) const { mdb_env_close(environment); }

bool Database::call(auto action) const {
  int status = 0;
  if (!run_guarded([&] { status = action(); })) fail_as_damaged("a page is missing or malformed");
  if (status != MDB_NOTFOUND) check(status);
  return status != MDB_NOTFOUND;
}

void Database::check(int status) const {
  switch (status) {
    case MDB_SUCCESS: return;
    case MDB_INVALID:
    case MDB_VERSION_MISMATCH: fail_as_damaged("its header is unreadable");
    case MDB_CORRUPTED:
    case MDB_PAGE_NOTFOUND:
    case MDB_INCOMPATIBLE:
    case MDB_CURSOR_FULL:
    case MDB_KEYEXIST:
    case MDB_BAD_TXN: fail_as_damaged("a page is missing or malformed");
    case MDB_MAP_FULL:
    case MDB_MAP_RESIZED:
      throw model::DataError(name_ + ": the store has outgrown the address space", "raise `ulimit -v`");
    case EIO:  // which LMDB also says for a write that was cut short
      status = cause_of_short_write(file_of(environment_.get()));
      if (status == EIO) break;
      [[fallthrough]];
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      throw model::DataError(fmt::format("cannot write the store {}: {}", name_, mdb_strerror(status)),
                             "nothing was changed; make room and try again");
    default: break;
  }
  throw model::DataError(fmt::format("cannot use the store {}: {}", name_, mdb_strerror(status)));
}

void Database::fail_as_damaged(std::string_view evidence) const {
  throw model::DataError(fmt::format("{}: the store is damaged: {}", name_, evidence),
                         "restore it from a copy, or remove it and load its files again");
}

std::shared_ptr<Database> Database::open(const std::string& folder) {
  struct Shared {
    std::unique_ptr<Database> database;
    int users = 0;
  };
  static std::mutex mutex;
  static std::map<FileIdentity, Shared> opened;

  const std::optional<FileIdentity> identity = identity_of(file_in(folder));
  if (!identity) {
    if (errno != ENOENT && errno != ENOTDIR) fail_with_errno("open the store " + folder);
    if (identity_of(std::filesystem::path(folder) / kUnfinishedFile)) {
      throw model::DataError(folder + " is not a store yet: its first load is under way, or was killed",
                             "wait for that load, or repeat it");
    }
    throw model::DataError(folder + " is not a store", "`semcep kb load STORE FILE...` makes one");
  }
  const std::lock_guard lock(mutex);
  if (!opened.contains(*identity)) opened.emplace(*identity, Shared{open_unshared(folder)});
  Shared& shared = opened[*identity];
  ++shared.users;
  return {shared.database.get(), [key = *identity](Database*) {
            const std::lock_guard closing(mutex);
            if (--opened[key].users == 0) opened.erase(key);
          }};
}

std::unique_ptr<Database> Database::open_unshared(const std::string& folder) {
  std::unique_ptr<Database> database(new Database(folder));
  // LMDB would take an empty file for a new database.
  std::error_code unreadable;
  if (std::filesystem::is_empty(file_in(folder), unreadable)) database->fail_as_damaged("its file is empty");
  const unsigned flags = flags_permitted_in(folder);
  if ((flags & MDB_NOLOCK) == 0 && !reserve_lock_file(folder)) fail_with_errno("open the store " + folder);
  database->map(folder, flags);
  database->check_commit_numbers();
  database->open_tables(false);
  return database;
}

bool Database::reserve_lock_file(const std::string& folder) {
  constexpr off_t kSize = off_t{64} * (kMaxReaders + 2);
  const std::string path = folder + "/lock.mdb";
  // Closing it again would drop the locks that this process has on it.
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && status.st_size > 0) return true;
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  const int error = file >= 0 && fallocate(file, 0, 0, kSize) == 0 ? 0 : errno;
  if (file >= 0) close(file);
  errno = error;
  return error != ENOSPC && error != EDQUOT;
}

std::shared_ptr<Database> Database::create(const std::string& file, std::string name, bool durable) {
  std::shared_ptr<Database> database(new Database(std::move(name)));
  database->map(file, MDB_NOSUBDIR | MDB_NOLOCK | (durable ? 0 : MDB_NOSYNC));
  database->open_tables(true);
  return database;
}

void Database::map(const std::string& path, unsigned flags) {
  constexpr std::size_t kSmallestMap = std::size_t{1} << 20;
  install_fault_guard();
  int status = ENOMEM;
  for (std::size_t size = largest_map(); status == ENOMEM && size >= kSmallestMap; size /= 4) {
    MDB_env* environment = nullptr;
    check(mdb_env_create(&environment));
    environment_.reset(environment);
    check(mdb_env_set_assert(environment, [](MDB_env*, const char*) { abandon_guarded(); }));
    check(mdb_env_set_maxdbs(environment, kTableNames.size() + 1));
    check(mdb_env_set_maxreaders(environment, kMaxReaders));
    check(mdb_env_set_mapsize(environment, size));
    if (!run_guarded([&] { status = mdb_env_open(environment, path.c_str(), flags | MDB_NOTLS, 0666); })) {
      status = MDB_INVALID;
    }
  }
  check(status);
  check(mdb_reader_check(environment_.get(), nullptr));  // frees what killed readers hold
}

void Database::open_tables(bool fresh) {
  Transaction transaction(*this, fresh ? Transaction::Mode::kWrite : Transaction::Mode::kRead);
  if (fresh) set_format(transaction.handle_, kFirstFormat);
  format_of(transaction.handle_);
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    const unsigned flags = fresh ? MDB_CREATE : 0;
    if (!call(
            [&] { return mdb_dbi_open(transaction.handle_, kTableNames[table], flags, &tables_[table]); })) {
      fail_as_damaged("a table is missing");
    }
  }
  transaction.commit();
}

void Database::set_format(MDB_txn* transaction, int format) const {
  const std::string version = std::to_string(format);
  call([&] {
    MDB_dbi meta = 0;
    MDB_val key = value_of(kFormatKey);
    MDB_val value = value_of(version);
    const int status = mdb_dbi_open(transaction, kMetaTable, MDB_CREATE, &meta);
    return status == MDB_SUCCESS ? mdb_put(transaction, meta, &key, &value, 0) : status;
  });
}

int Database::format_of(MDB_txn* transaction) const {
  std::optional<std::int64_t> version;
  call([&] {
    MDB_dbi meta = 0;
    MDB_val key = value_of(kFormatKey);
    MDB_val value{};
    int status = mdb_dbi_open(transaction, kMetaTable, 0, &meta);
    if (status == MDB_SUCCESS) status = mdb_get(transaction, meta, &key, &value);
    if (status == MDB_SUCCESS) version = model::parse_integer(bytes_of(value));
    return status;
  });
  if (!version || *version < kFirstFormat) {
    throw model::DataError(name_ + " has no format version: it is damaged, or not a semcep store");
  }
  if (*version > kLatestFormat) {
    throw model::DataError(fmt::format("{}: the store has format {}, and this semcep reads up to format {}",
                                       name_, *version, kLatestFormat),
                           "use a newer semcep, or load the files into a new store");
  }
  return static_cast<int>(*version);
}

std::uint64_t Database::last_commit() const {
  MDB_envinfo info{};
  call([&] { return mdb_env_info(environment_.get(), &info); });
  return info.me_last_txnid;
}

std::uint64_t Database::bytes() const {
  MDB_envinfo info{};
  MDB_stat pages{};
  call([&] { return mdb_env_info(environment_.get(), &info); });
  call([&] { return mdb_env_stat(environment_.get(), &pages); });
  return (info.me_last_pgno + 1) * pages.ms_psize;
}

std::uint64_t Database::file_size() const {
  struct stat status {};
  if (fstat(file_of(environment_.get()), &status) != 0) fail_with_errno("use the store " + name_);
  return status.st_size;
}

// The first two pages describe the last two commits. LMDB reads the one with the greater number, so a spoilt
// number would silently undo a commit.
void Database::check_commit_numbers() const {
  static_assert(sizeof(std::size_t) == 8);
  constexpr off_t kNumberInPage = 144;
  MDB_stat pages{};
  call([&] { return mdb_env_stat(environment_.get(), &pages); });
  std::optional<std::array<std::uint64_t, 2>> before;
  while (true) {
    std::array<std::uint64_t, 2> numbers{};
    for (const off_t page : {0, 1}) {
      if (pread(file_of(environment_.get()), &numbers[page], 8, page * pages.ms_psize + kNumberInPage) != 8)
        fail_as_damaged("its header is unreadable");
    }
    if (numbers[0] + 1 == numbers[1] || numbers[1] + 1 == numbers[0]) return;
    // A writer may have come between the two reads.
    if (std::exchange(before, numbers) == numbers)
      fail_as_damaged("its commit numbers do not follow each other");
  }
}

void Database::check_length() const {
  const std::uint64_t expected = bytes();
  const std::uint64_t size = file_size();
  if (size >= expected || lacks_only_free_pages()) return;
  fail_as_damaged(fmt::format("its file is cut short, to {} of {} bytes", model::with_thousands(size),
                              model::with_thousands(expected)));
}

// LMDB does not write the last pages if it has freed them again, so a whole file can look cut short.
bool Database::lacks_only_free_pages() const {
  constexpr MDB_dbi kFreeList = 0;
  MDB_txn* reader = nullptr;
  call([&] { return mdb_txn_begin(environment_.get(), nullptr, MDB_RDONLY, &reader); });
  const std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)> end_reader(reader, mdb_txn_abort);
  MDB_envinfo info{};
  MDB_stat pages{};
  call([&] { return mdb_env_info(environment_.get(), &info); });
  call([&] { return mdb_env_stat(environment_.get(), &pages); });
  // A writer has just committed, and has checked the file before.
  if (info.me_last_txnid != mdb_txn_id(reader)) return true;
  const std::size_t first_missing = file_size() / pages.ms_psize;
  if (first_missing > info.me_last_pgno) return true;

  MDB_cursor* cursor = nullptr;
  call([&] { return mdb_cursor_open(reader, kFreeList, &cursor); });
  const std::unique_ptr<MDB_cursor, decltype(&mdb_cursor_close)> end_cursor(cursor, mdb_cursor_close);
  std::size_t free = 0;
  const bool is_read = run_guarded([&] {
    MDB_val key{};
    MDB_val list{};  // a count, and then page numbers
    for (std::size_t left = first_missing; left > 0 && mdb_cursor_get(cursor, &key, &list, MDB_NEXT) == 0;
         --left) {
      std::size_t count = 0;
      std::memcpy(&count, list.mv_data, sizeof count);
      for (std::size_t at = 1; at <= count && at < list.mv_size / sizeof count; ++at) {
        std::size_t page = 0;
        std::memcpy(&page, bytes_of(list).data() + at * sizeof page, sizeof page);
        if (page >= first_missing) ++free;
      }
    }
  });
  return is_read && free == info.me_last_pgno + 1 - first_missing;
}

// Gives back what a failed writer has added to the file, which may be all that the disk had left.
void Database::trim(std::uint64_t size) const {
  MDB_env* environment = environment_.get();
  struct stat status {};
  if (fstat(file_of(environment), &status) != 0 || std::cmp_less_equal(status.st_size, size)) return;
  run_guarded([&] {
    MDB_txn* writer = nullptr;  // keeps others from adding pages meanwhile
    if (mdb_txn_begin(environment, nullptr, 0, &writer) != MDB_SUCCESS) return;
    MDB_envinfo info{};
    MDB_stat pages{};
    if (mdb_env_info(environment, &info) == MDB_SUCCESS && mdb_env_stat(environment, &pages) == MDB_SUCCESS) {
      const std::uint64_t kept = std::max<std::uint64_t>(size, (info.me_last_pgno + 1) * pages.ms_psize);
      std::ignore = ftruncate(file_of(environment), static_cast<off_t>(kept));
    }
    mdb_txn_abort(writer);
  });
}

Transaction::Transaction(const Database& database, Mode mode) : database_(database) {
  database.check_length();
  if (mode == Mode::kWrite) size_before_ = database.file_size();
  const unsigned flags = mode == Mode::kRead ? MDB_RDONLY : 0;
  database.call([&] { return mdb_txn_begin(database.environment_.get(), nullptr, flags, &handle_); });
}

Transaction::~Transaction() {
  if (handle_ != nullptr) mdb_txn_abort(handle_);
  if (size_before_) database_.trim(*size_before_);
}

std::uint64_t Transaction::number() const { return mdb_txn_id(handle_); }

void Transaction::raise_format(int format) const {
  if (this->format() < format) database_.set_format(handle_, format);
}

void Transaction::commit() {
  database_.call([&] {
    const int status = mdb_txn_commit(handle_);
    handle_ = nullptr;
    return status;
  });
  size_before_.reset();
}

Cursor::Cursor(const Transaction& transaction, TableName table) : transaction_(transaction) {
  const Database& database = transaction.database_;
  const std::lock_guard lock(transaction.mutex_);
  const MDB_dbi number = database.tables_[static_cast<std::size_t>(table)];
  if (!database.call([&] { return mdb_cursor_open(transaction.handle_, number, &handle_); })) {
    fail_as_damaged("a table is missing");
  }
}

Cursor::~Cursor() { mdb_cursor_close(handle_); }

bool Cursor::find(std::string_view key) { return move(MDB_SET_KEY, key); }
bool Cursor::seek(std::string_view key) { return move(MDB_SET_RANGE, key); }
bool Cursor::next() { return move(MDB_NEXT, {}); }
bool Cursor::last() { return move(MDB_LAST, {}); }

bool Cursor::seek_with_proof(std::string_view wanted) {
  const bool found = seek(wanted);
  if (found) std::ignore = value();
  if (move(found ? MDB_PREV : MDB_LAST, {})) {
    std::ignore = value();
    if (key() >= wanted) fail_as_damaged("its keys are out of order");
  }
  return found && seek(wanted);
}

bool Cursor::move(int operation, std::string_view wanted) {
  const std::lock_guard lock(transaction_.mutex_);
  const auto earlier_key = key_;
  const bool found = transaction_.database_.call([&] {
    MDB_val key = value_of(wanted);
    MDB_val value{};
    const int status = mdb_cursor_get(handle_, &key, &value, static_cast<MDB_cursor_op>(operation));
    if (status != MDB_SUCCESS) return status;
    if (key.mv_size > key_.size() || value.mv_size < kChecksumSize) return MDB_CORRUPTED;
    key_size_ = bytes_of(key).copy(key_.data(), key.mv_size);
    stored_ = bytes_of(value);
    return status;
  });
  // Callers loop on the keys growing.
  const bool backwards =
      operation == MDB_NEXT ? key() <= std::string_view(earlier_key.data(), key_size_) : key() < wanted;
  if (found && backwards) fail_as_damaged("its keys are out of order");
  return found;
}

std::string_view Cursor::value() const {
  const std::string_view value = stored_.substr(0, value_size());
  bool intact = false;
  run_guarded([&] {
    const std::uint32_t checksum = checksum_of(key(), value);
    intact = std::memcmp(&checksum, value.end(), kChecksumSize) == 0;
  });
  if (!intact) fail_as_damaged("a checksum is wrong");
  return value;
}

void Cursor::put(std::string_view key, std::string_view value) { write(key, value, 0); }
void Cursor::append(std::string_view key, std::string_view value) { write(key, value, MDB_APPEND); }

void Cursor::erase(std::string_view key) {
  if (find(key)) transaction_.database_.call([&] { return mdb_cursor_del(handle_, 0); });
}

void Cursor::write(std::string_view key, std::string_view value, unsigned flags) {
  MDB_val stored_key = value_of(key);
  MDB_val room{value.size() + kChecksumSize, nullptr};
  if (!transaction_.database_.call(
          [&] { return mdb_cursor_put(handle_, &stored_key, &room, flags | MDB_RESERVE); })) {
    fail_as_damaged("a page is missing or malformed");
  }
  char* const out = static_cast<char*>(room.mv_data);
  const std::uint32_t checksum = checksum_of(key, value);
  std::memcpy(out + value.copy(out, value.size()), &checksum, kChecksumSize);
}

}  // namespace semcep::kb
