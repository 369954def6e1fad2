#include "connectors/graphs/graph_source.h"

#include <algorithm>
#include <deque>
#include <exception>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "connectors/graphs/assembler.h"
#include "connectors/graphs/statement_stream.h"
#include "connectors/input/reject_reporter.h"
#include "connectors/limits.h"
#include "connectors/order/order.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using model::EventBatch;
using model::Time;
using model::Value;

// Gives the assembler the next statement, or else reads on. False at the end.
bool advance(StatementStream& statements, Assembler& assembler, const rdf::Statement* statement) {
  if (statement != nullptr) {
    assembler.add(*statement, statements.is_line_based());
    if (assembler.pending_record().text.size() <= kLongestRecord) return true;
    throw model::DataError(fmt::format("{}:{}: the graph is longer than {} MiB", statements.name(),
                                       assembler.pending_record().line, kLongestRecord >> 20));
  }
  if (statements.ended()) {
    assembler.finish();
    return false;
  }
  statements.fetch();
  return true;
}

class GraphArrivals final : public InputArrivals, AssemblySink {
 public:
  GraphArrivals(const std::string& location, FilePlace place, const GraphStream& stream,
                SourceOptions options, model::TermTable& terms)
      : options_(std::move(options)),
        terms_(terms),
        statements_(location, stream.base, options_),
        assembler_(stream.time_property, true, *this),
        reporter_(statements_.name(), options_),
        next_number_(place.index),
        number_step_(place.count) {
    held_.columns.resize(stream.columns);
  }

  [[nodiscard]] bool can_be_read_again() const override { return statements_.can_be_read_again(); }

  bool read(EventBatch& events, std::vector<Time>& heartbeats) override {
    heartbeats.clear();
    while (true) {
      for (; !interruptions_.empty() && interruptions_.front().row == given_; interruptions_.pop_front()) {
        interruptions_.front().action(heartbeats);
        if (heartbeats.empty()) continue;
        interruptions_.pop_front();
        events.resize(0);
        return true;
      }
      const std::size_t stop = interruptions_.empty() ? held_.size() : interruptions_.front().row;
      const std::size_t end = std::min(stop, given_ + options_.batch_size);
      events.resize(0);
      events.append(held_, std::exchange(given_, end), end);
      if (events.size() != 0) return true;
      if (finished_) return false;
      assemble();
      if (options_.on_progress) options_.on_progress({statements_.take_progress(), held_.size()});
    }
  }

  void mark(model::LiveTerms& live) override { held_.mark(live); }

 private:
  // What is done once the events before `row` are out, since it may end the run or move the clock.
  struct Deferred {
    std::size_t row;
    std::function<void(std::vector<Time>& heartbeats)> action;
  };

  void defer(auto action) { interruptions_.push_back({held_.size(), std::move(action)}); }

  // Until it has a batch, or has anything and would have to wait for more.
  void assemble() {
    held_.resize(0);
    given_ = 0;
    try {
      for (std::size_t bytes = 0; !finished_ && held_.size() + interruptions_.size() < options_.batch_size;) {
        const rdf::Statement* statement = statements_.take();
        if (statement == nullptr && !statements_.ended() && pauses(bytes)) return;
        if (statement != nullptr) bytes += statement->text.size();
        finished_ = !advance(statements_, assembler_, statement);
      }
    } catch (const model::DataError&) {
      defer([failure = std::current_exception()](auto&) { std::rethrow_exception(failure); });
      finished_ = true;
      return;
    }
    if (finished_) conclude();
  }

  bool pauses(std::size_t bytes) {
    const bool is_dry = statements_.would_wait();
    // Whether or not a graph follows, that time has come.
    if (const auto time = assembler_.pending_time(); is_dry && time) heartbeat(*time);
    return (is_dry || bytes > kLongestRecord) && (held_.size() != 0 || !interruptions_.empty());
  }

  void conclude() {
    if (last_heartbeat_ != model::kDawn) beat(last_heartbeat_);
    if (passed_over_ == 0) return;
    defer([this](auto&) {
      reporter_.notify(first_passed_line_,
                       fmt::format("note: passed over {} of the default graph, starting here: {}",
                                   model::counted(passed_over_, "triple"), first_passed_text_));
    });
  }

  void event(Time time, model::GraphPacker& graph, const Record& record) override {
    if (tolerance() != model::kForever && time < model::shifted(newest_, -tolerance())) {
      defer([this, line = record.line, text = std::string(record.text), time, newest = newest_](auto&) {
        reporter_.report_late(line, text, time, newest);
      });
      return;
    }
    newest_ = std::max(newest_, time);
    graph.finish(std::exchange(next_number_, next_number_ + number_step_));
    held_.times.push_back(time);
    held_.lines.push_back(record.line);
    for (auto& column : held_.columns) column.emplace_back();
    held_.columns.front().back() = Value::date_time(time);
    held_.columns[model::kShapeColumn].back() = terms_.string(graph.shape());
    held_.columns[model::kVaryingTermsColumn].back() = terms_.string(graph.varying_terms());
  }

  void heartbeat(Time time) override {
    if (defers_heartbeats()) {
      last_heartbeat_ = std::max(last_heartbeat_, time);
    } else if (time > newest_) {
      newest_ = time;
      beat(time);
    }
  }

  void beat(Time time) {
    defer([time](std::vector<Time>& heartbeats) { heartbeats.push_back(time); });
  }

  void reject(const Record& record, const std::string& reason, const std::string& hint) override {
    Interruption interruption{{.reason = reason, .hint = hint}};
    interruption.line = record.line;
    defer([this, interruption, text = std::string(record.text)](auto&) {
      reporter_.report(interruption, text);
    });
  }

  void pass_over(const Record& record) override {
    if (passed_over_++ != 0) return;
    first_passed_line_ = record.line;
    first_passed_text_ = model::printable(record.text);
  }

  SourceOptions options_;
  model::TermTable& terms_;
  StatementStream statements_;
  Assembler assembler_;
  RejectReporter reporter_;
  std::uint64_t next_number_;
  std::uint64_t number_step_;

  EventBatch held_;
  std::size_t given_ = 0;
  std::deque<Deferred> interruptions_;
  Time newest_ = model::kDawn;
  Time last_heartbeat_ = model::kDawn;
  bool finished_ = false;

  std::uint64_t passed_over_ = 0;
  std::uint64_t first_passed_line_ = 0;
  std::string first_passed_text_;
};

class OrderCheck final : public AssemblySink {
 public:
  [[nodiscard]] bool holds() const { return holds_; }
  // Of the events since the last call.
  std::uint64_t take_count() { return std::exchange(count_, 0); }

  void event(Time time, model::GraphPacker& /*graph*/, const Record& /*record*/) override {
    if (std::exchange(newest_, time) > time) holds_ = false;
    ++count_;
  }
  void heartbeat(Time /*time*/) override {}
  void reject(const Record& /*record*/, const std::string& /*reason*/, const std::string& /*hint*/) override {
  }
  void pass_over(const Record& /*record*/) override {}

 private:
  Time newest_ = model::kDawn;
  std::uint64_t count_ = 0;
  bool holds_ = true;
};

// A failure ends the scan: the reading proper reports it, in its turn.
bool is_in_time_order(const std::string& location, const GraphStream& stream, const SourceOptions& options) {
  OrderCheck order;
  try {
    StatementStream statements(location, stream.base, options);
    Assembler assembler(stream.time_property, false, order);
    while (order.holds() && advance(statements, assembler, statements.take())) {
      const std::uint64_t bytes = statements.take_progress();
      if (bytes != 0 && options.on_progress) options.on_progress({bytes, order.take_count(), true});
    }
  } catch (const model::DataError&) {
  }
  return order.holds();
}

}  // namespace

std::unique_ptr<InputArrivals> open_graph_arrivals(const std::string& location, FilePlace place,
                                                   const GraphStream& stream, const SourceOptions& options,
                                                   model::TermTable& terms) {
  return std::make_unique<GraphArrivals>(location, place, stream, options, terms);
}

std::unique_ptr<EventSource> open_graph_source(const std::string& location, FilePlace place,
                                               const GraphStream& stream, SourceOptions options,
                                               model::TermTable& terms) {
  // The sort counts the columns alone, and the packed terms take about three times as much again.
  options.sort_memory /= 4;
  return in_time_order(
      open_graph_arrivals(location, place, stream, options, terms),
      [&] { return is_in_time_order(location, stream, options); }, options, terms);
}

}  // namespace semcep::connectors
