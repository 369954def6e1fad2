// An id is a hash of the match's JSON and of how many equal ones came before it at that time. So it does not
// depend on where a run started, nor on what else it reports.
#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <xxhash.h>

#include "connectors/output/json_rows.h"
#include "connectors/sink.h"
#include "model/state.h"

namespace semcep::connectors {
namespace {

class OutletSink final : public Sink {
 public:
  OutletSink(std::unique_ptr<Outlet> outlet, std::string name, std::vector<model::ResultSchema> schemas,
             const model::TermTable& terms)
      : outlet_(std::move(outlet)),
        name_(std::move(name)),
        schemas_(std::move(schemas)),
        rows_(schemas_, terms, text_) {}

  void write(std::size_t schema, const model::ResultRow& row) override {
    constexpr std::string_view kBeforeId = R"({"@id":")";
    constexpr std::size_t kIdLength = 32;
    rows_.write(schema, row);
    const std::string_view json = text_.take();
    if (std::exchange(time_, row.time) != row.time) seen_.clear();
    const XXH128_hash_t id =
        XXH3_128bits_withSeed(json.data(), json.size(), seen_[XXH3_64bits(json.data(), json.size())]++);
    if (++total_ <= committed_.value_or(0)) return;

    message_.clear();
    fmt::format_to(std::back_inserter(message_), R"({}{:016x}{:016x}",{})", kBeforeId, id.high64, id.low64,
                   json.substr(1));
    const std::string_view message = message_;
    outlet_->send({message, message.substr(kBeforeId.size(), kIdLength), schemas_[schema].event, row.time});
  }

  void flush() override { outlet_->flush(); }
  void finish() override {
    outlet_->confirm();
    if (has_resumed_) commit();
  }
  void abandon(bool /*has_begun*/) override { outlet_->confirm(); }

  bool has_delivered(std::string_view saved) override {
    ask_outlet();
    if (saved.empty() || !committed_) return true;
    model::StateReader in(saved);
    return in.text() != name_ || in.number() <= *committed_;
  }

  // Matches that were committed after this state are found again, and passed over.
  void resume(std::string_view saved) override {
    ask_outlet();
    model::StateReader in(saved);
    if (!saved.empty() && in.text() == name_) {
      total_ = in.number();
      time_ = in.integer();
      for (std::size_t left = in.count(); left > 0; --left) seen_.insert({in.number(), in.number()});
    } else if (!saved.empty()) {
      total_ = committed_.value_or(0);
    }
    has_resumed_ = true;
    if (!committed_) commit();
  }

  std::string save() override {
    outlet_->confirm();
    model::StateWriter out;
    out.text(name_);
    out.number(total_);
    out.integer(time_);
    out.number(seen_.size());
    for (const auto& [hash, count] : seen_) {
      out.number(hash);
      out.number(count);
    }
    return out.take();
  }

  void commit() override {
    // Even a total that has not grown, since a destination may forget it otherwise.
    committed_ = std::max(total_, committed_.value_or(0));
    outlet_->commit(*committed_);
  }

 private:
  void ask_outlet() {
    if (!std::exchange(has_asked_, true)) committed_ = outlet_->committed();
  }

  std::unique_ptr<Outlet> outlet_;
  std::string name_;
  std::vector<model::ResultSchema> schemas_;
  model::TextBuffer text_;
  JsonRows rows_;
  std::string message_;

  model::Time time_ = model::kDawn;
  std::map<std::uint64_t, std::uint64_t> seen_;  // how often each text came at that time, by its hash
  std::uint64_t total_ = 0;
  std::optional<std::uint64_t> committed_;
  bool has_asked_ = false;
  bool has_resumed_ = false;
};

}  // namespace

std::unique_ptr<Sink> sink_into(std::unique_ptr<Outlet> outlet, std::string name,
                                std::vector<model::ResultSchema> schemas, const model::TermTable& terms) {
  return std::make_unique<OutletSink>(std::move(outlet), std::move(name), std::move(schemas), terms);
}

}  // namespace semcep::connectors
