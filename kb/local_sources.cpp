#include <chrono>
#include <filesystem>

#include "kb/source.h"
#include "kb/store/files.h"
#include "kb/store/load.h"
#include "kb/store/snapshot.h"

namespace semcep::kb {
namespace {

class StoreSource final : public Source {
 public:
  StoreSource(std::string folder, SourceContext& context) : folder_(std::move(folder)), context_(context) {
    open(identity_of(Database::file_in(folder_)));
  }

  [[nodiscard]] std::shared_ptr<const sparql::Dataset> dataset() const override { return snapshot_; }

  // A store that was removed stays readable, until another has taken its place.
  void refresh() override {
    const auto identity = identity_of(Database::file_in(folder_));
    if (identity && identity != identity_) {
      open(identity);
    } else if (!snapshot_->is_latest()) {
      snapshot_ = std::make_shared<Snapshot>(database_, context_, blank_prefix_);
    }
  }

 private:
  void open(const std::optional<FileIdentity>& identity) {
    std::shared_ptr<Database> database = Database::open(folder_);
    std::string blank_prefix = context_.new_blank_prefix();
    snapshot_ = std::make_shared<Snapshot>(database, context_, blank_prefix);
    database_ = std::move(database);
    blank_prefix_ = std::move(blank_prefix);
    identity_ = identity;
  }

  std::string folder_;
  SourceContext& context_;
  std::optional<FileIdentity> identity_;
  std::shared_ptr<Database> database_;
  std::string blank_prefix_;
  std::shared_ptr<Snapshot> snapshot_;
};

class DumpSource final : public Source {
 public:
  DumpSource(std::vector<std::string> files, std::optional<model::Duration> period, SourceContext& context)
      : files_(std::move(files)), period_(period), context_(context) {
    read(stamps());
  }

  [[nodiscard]] std::shared_ptr<const sparql::Dataset> dataset() const override { return snapshot_; }

  void refresh() override {
    if (!period_ || Clock::now() - checked_ < std::chrono::nanoseconds(*period_)) return;
    if (std::vector<Stamp> now = stamps(); now != stamps_) read(std::move(now));
    checked_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Stamp = std::tuple<std::optional<FileIdentity>, std::filesystem::file_time_type, std::uintmax_t>;

  // Empty if one is a pipe, which cannot be read twice.
  [[nodiscard]] std::vector<Stamp> stamps() const {
    std::vector<Stamp> all;
    for (const std::string& file : files_) {
      std::error_code missing;  // the load reports it
      if (file == "-" || std::filesystem::is_other(file, missing)) return {};
      all.emplace_back(identity_of(file), std::filesystem::last_write_time(file, missing),
                       std::filesystem::file_size(file, missing));
    }
    return all;
  }

  void read(std::vector<Stamp> stamps) {
    const auto& on_load = context_.options.on_load;
    LoadOptions options{.stop = context_.options.stop};
    if (on_load && !snapshot_) options.report = [&](const LoadProgress& progress) { on_load(&progress); };
    snapshot_ = std::make_shared<Snapshot>(load_temporary_store(files_, options), context_,
                                           context_.new_blank_prefix());
    if (options.report) on_load(nullptr);
    stamps_ = std::move(stamps);
  }

  std::vector<std::string> files_;
  std::optional<model::Duration> period_;
  SourceContext& context_;
  std::vector<Stamp> stamps_;
  Clock::time_point checked_ = Clock::now();
  std::shared_ptr<Snapshot> snapshot_;
};

}  // namespace

std::unique_ptr<Source> open_store(const std::string& folder, SourceContext& context) {
  return std::make_unique<StoreSource>(folder, context);
}

std::unique_ptr<Source> open_dumps(std::vector<std::string> files, std::optional<model::Duration> period,
                                   SourceContext& context) {
  return std::make_unique<DumpSource>(std::move(files), period, context);
}

}  // namespace semcep::kb
