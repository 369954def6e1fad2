// LMDB as the store uses it: a fixed set of tables whose values carry a checksum. docs/stores.md has the
// layout. Failures throw a model::DataError that names the store.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

struct MDB_env;
struct MDB_txn;
struct MDB_cursor;

namespace semcep::kb {

// A store has the first format that can hold its terms.
inline constexpr int kFirstFormat = 1;
inline constexpr int kFormatWithQuotedTriples = 2;
inline constexpr int kLatestFormat = kFormatWithQuotedTriples;
// A new store is written under this name, so that half of one is never taken for a store.
inline constexpr std::string_view kUnfinishedFile = "loading.mdb";

enum class TableName : std::uint8_t { kTerms, kIds, kSpo, kPos, kOsp, kStatistics };

class Database {
 public:
  // The store in `folder`. LMDB's locks allow one handle in a process, so all callers share it.
  static std::shared_ptr<Database> open(const std::string& folder);
  // An empty one in `file`, which no other process may use. `name` is for messages.
  static std::shared_ptr<Database> create(const std::string& file, std::string name, bool durable);
  static std::string file_in(const std::string& folder) { return folder + "/data.mdb"; }
  // LMDB maps its lock file without claiming the space, and would fault on a full disk. False if there is
  // none.
  static bool reserve_lock_file(const std::string& folder);

  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  // The number of the latest commit, by any process.
  [[nodiscard]] std::uint64_t last_commit() const;
  [[nodiscard]] std::uint64_t bytes() const;

  [[noreturn]] void fail_as_damaged(std::string_view evidence) const;

 private:
  friend class Transaction;
  friend class Cursor;
  struct Closer {
    void operator()(MDB_env* environment) const;
  };

  explicit Database(std::string name) : name_(std::move(name)) {}
  static std::unique_ptr<Database> open_unshared(const std::string& folder);
  void map(const std::string& path, unsigned flags);
  void open_tables(bool fresh);
  // Throws unless it is one that can be read.
  int format_of(MDB_txn* transaction) const;
  void set_format(MDB_txn* transaction, int format) const;
  [[nodiscard]] std::uint64_t file_size() const;
  void check_commit_numbers() const;
  void check_length() const;
  [[nodiscard]] bool lacks_only_free_pages() const;
  void trim(std::uint64_t size) const;
  void check(int status) const;
  // Runs an LMDB call under the fault guard. False for MDB_NOTFOUND.
  bool call(auto action) const;

  std::string name_;
  std::unique_ptr<MDB_env, Closer> environment_;
  std::array<unsigned, 6> tables_{};
};

// A reader sees one commit for all its life, and threads may share it. A writer belongs to one thread,
// waits for other writers, and changes nothing unless it commits.
class Transaction {
 public:
  enum class Mode : std::uint8_t { kRead, kWrite };

  Transaction(const Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  [[nodiscard]] const Database& database() const { return database_; }
  [[nodiscard]] std::uint64_t number() const;
  [[nodiscard]] int format() const { return database_.format_of(handle_); }
  // For a writer. It never lowers the format.
  void raise_format(int format) const;
  // All cursors must be gone.
  void commit();

 private:
  friend class Database;
  friend class Cursor;

  const Database& database_;
  MDB_txn* handle_ = nullptr;
  std::optional<std::uint64_t> size_before_;  // of the file, until a writer has committed
  mutable std::mutex mutex_;
};

// For one thread. The moves return false where there is no such entry.
class Cursor {
 public:
  Cursor(const Transaction& transaction, TableName table);
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor();

  bool find(std::string_view key);
  bool seek(std::string_view key);  // to the first key that is not less
  // As `seek`, but checks the entries on both sides, so that a spoilt key is not taken for an absent one.
  bool seek_with_proof(std::string_view key);
  bool next();
  bool last();

  [[nodiscard]] std::string_view key() const { return {key_.data(), key_size_}; }
  [[nodiscard]] std::size_t value_size() const { return stored_.size() - kChecksumSize; }
  // Checked, and valid until the next write.
  [[nodiscard]] std::string_view value() const;

  void put(std::string_view key, std::string_view value);
  void append(std::string_view key, std::string_view value);  // `key` is greater than all others
  void erase(std::string_view key);                           // if it is there

  [[noreturn]] void fail_as_damaged(std::string_view evidence) const {
    transaction_.database_.fail_as_damaged(evidence);
  }

 private:
  static constexpr std::size_t kChecksumSize = 4;

  bool move(int operation, std::string_view key);
  void write(std::string_view key, std::string_view value, unsigned flags);

  const Transaction& transaction_;
  MDB_cursor* handle_ = nullptr;
  std::array<char, 16> key_{};
  std::size_t key_size_ = 0;
  std::string_view stored_;
};

}  // namespace semcep::kb
