#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "engine/service/feed.h"
#include "engine/service/setup.h"

namespace semcep::engine::service {

// The streams that other nodes may read. Once all are added, any thread may use it.
class Publications {
 public:
  struct Publication {
    std::string program;
    InputStream stream;
    std::shared_ptr<StreamLog> log;
  };
  // A file that a pushed program may read, by its digest.
  struct File {
    std::string name;  // under which it is offered; empty for the default graph
    std::string digest;
    std::string location;
  };

  // It borrows `setup`.
  explicit Publications(const Setup& setup) : setup_(setup) {}

  void add(const std::string& program, const InputStream& stream, const std::filesystem::path& folder);

  [[nodiscard]] const std::vector<Publication>& all() const { return all_; }
  [[nodiscard]] std::vector<std::shared_ptr<StreamLog>> logs_of(const std::string& program) const;
  [[nodiscard]] federation::PushLevel accepts() const { return accepts_; }
  // As they are now.
  [[nodiscard]] std::vector<File> files() const;

  // `request` is what the other node has sent. This must outlive the result. Throws Refusal.
  [[nodiscard]] std::shared_ptr<Feed> subscribe(const std::string& stream, std::string_view request);
  // Ends the feeds, once they have sent what is left.
  void close();

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  [[nodiscard]] std::string digest_of(const std::string& location) const;

  const Setup& setup_;
  federation::PushLevel accepts_ = federation::push_level_named(setup_.options().accept_push).value();
  std::vector<Publication> all_;
  std::atomic<std::size_t> pushes_ = 0;
  std::atomic<bool> is_closed_ = false;
  mutable std::mutex hashing_;
  mutable std::map<std::string, std::pair<Stamp, std::string>> digests_;
};

}  // namespace semcep::engine::service
