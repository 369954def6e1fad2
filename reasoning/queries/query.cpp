// Decides when a query is evaluated, moves its windows, and reports its answers.
#include "reasoning/queries/query.h"

#include <algorithm>
#include <deque>

#include "kb/knowledge.h"
#include "reasoning/queries/answer.h"
#include "reasoning/queries/planner.h"
#include "reasoning/queries/static_graphs.h"

namespace semcep::reasoning {
namespace {

using model::Time;
using model::Value;

// Changes are worked off in portions, of such a size that what they become stays in the processor's cache.
constexpr std::size_t kFirstPortion = 16;
constexpr std::size_t kLargestPortion = 1024;
constexpr std::size_t kRowsInCache = 8192;

bool is_timed(const Window& window) { return window.size().unit == sparql::WindowSize::Unit::kTime; }

class Query final : public Reasoner {
 public:
  Query(const Surroundings& surroundings, const patterns::Reasoner& statement, Output output)
      : surroundings_(surroundings),
        query_(*statement.query),
        output_(std::move(output)),
        account_(surroundings.budget),
        answer_(answer_order(query_, surroundings.terms), query_.reports),
        columns_(answer_order(query_, surroundings.terms).projected),
        readers_(statement.sources.size()),
        intake_{.room = kFirstPortion, .work_off = [this] { work_off(); }} {
    for (const patterns::QueryWindow& spec : query_.windows) {
      Window& window = windows_.emplace_back(spec, statement.sources[spec.source], surroundings, account_);
      readers_[spec.source].push_back(&window);
      if (is_timed(window)) longest_range_ = std::max(longest_range_.value_or(0), spec.size.length);
    }
    plan();
    static_graphs_->require_all(surroundings);
  }

  [[nodiscard]] std::vector<OutlineStep> outline() const override { return dataflow_.outline; }
  void count_rows() override { counts_rows_ = true; }

  void run(const Input& input) override {
    follow_knowledge();
    query_.is_pulled() ? run_pulled(input) : run_pushed(input);
    work_off();
  }

  [[nodiscard]] Time last_deadline() const override {
    std::optional<Time> last;
    for (const Window& window : windows_) {
      if (!query_.is_pulled() || !(is_timed(window) ? window.has_events() : window.has_waiting_events()))
        continue;
      last = std::max(last.value_or(model::kDawn),
                      model::shifted(window.newest(), is_timed(window) ? window.size().length : 0));
    }
    return last ? step_after(*last) : model::kDawn;
  }

  [[nodiscard]] std::size_t memory() const override { return account_.used(); }

  void mark(model::LiveTerms& live) override {
    for (const Window& window : windows_) window.mark(live);
    for (const auto& each : dataflow_.operators) each->mark(live);
    answer_.mark(live);
  }

  void save(model::StateWriter& out) const override {
    out.integer(next_step_);
    for (const Window& window : windows_) window.save(out);
    answer_.save(out);
  }

  void restore(model::StateReader& in) override {
    next_step_ = in.integer();
    for (Window& window : windows_) window.restore(in);
    answer_.restore(in);
    must_replay_ = true;
  }

 private:
  struct Evaluation {
    Time until = 0;  // the steps up to here have the same answer
    Time oldest = 0;
    std::uint64_t cause = 0;
    bool are_windows_empty = false;
  };

  void plan() {
    version_ = surroundings_.knowledge.version();
    dataflow_ = {};
    static_graphs_.emplace(query_, surroundings_.knowledge);
    for (Window& window : windows_) window.begin_plan();
    const StaticSource source{*static_graphs_, surroundings_.knowledge, surroundings_.terms,
                              surroundings_.budget};
    Builder builder(dataflow_, query_.body.variables, surroundings_.program.prologue, source, account_);
    Scans scans(query_, windows_, surroundings_, static_graphs_->default_graph(), builder);
    dataflow_.answer = Planner(builder, scans).answer(query_.body).changes;
    dataflow_.reads_knowledge |=
        !query_.graphs.front().windows.empty() || surroundings_.knowledge.ontology() != nullptr;
  }

  // What follows from the windows is worked out anew, and the next evaluation reports the difference.
  void follow_knowledge() {
    if (dataflow_.reads_knowledge && version_ != surroundings_.knowledge.version()) {
      plan();
      answer_.forget_rows();
      must_replay_ = true;
    }
    if (!std::exchange(must_replay_, false)) return;
    for (Window& window : windows_) window.replay(intake_);
  }

  void run_pushed(const Input& input) {
    bool is_due = false;
    for (const Arrival& arrival : input.arrivals) {
      const Time time = input.batches[arrival.stream].times[arrival.row];
      for (Window* window : readers_[arrival.source]) {
        window->add(input, arrival);
        is_due |= window->size().stride == 1 || window->move_to(time, intake_);
      }
      const Arrival* next = &arrival + 1;
      if (&arrival != &input.arrivals.back() && next->stream == arrival.stream && next->row == arrival.row)
        continue;
      if (!std::exchange(is_due, false)) continue;
      for (Window& window : windows_) window.move_to(time, intake_);
      add_evaluation(time, time, arrival.cause);
    }
  }

  void run_pulled(const Input& input) {
    for (const Arrival& arrival : input.arrivals) {
      const Time time = input.batches[arrival.stream].times[arrival.row];
      if (time >= next_step_) evaluate_until(time);
      for (Window* window : readers_[arrival.source]) {
        // This event is still to come, so the step has a reason to be evaluated.
        if (window->hoards(next_step_)) window->move_to(next_step_, intake_);
        window->add(input, arrival);
      }
    }
    evaluate_until(input.clock == model::kForever ? last_deadline() : input.clock);
  }

  // Steps at which no window moves cost nothing.
  void evaluate_until(Time now) {
    while (next_step_ <= now && next_step_ != model::kForever) {
      Time until = now;
      if (std::ranges::any_of(windows_, &Window::has_events)) {
        for (Window& window : windows_) {
          window.move_to(next_step_, intake_);
          if (is_timed(window) && window.has_events())
            until = std::min(until, model::shifted(window.oldest(), window.size().length));
        }
        if (dataflow_.reads_time) until = next_step_;
        add_evaluation(next_step_, until, model::kBeforeEvents);
      }
      next_step_ = step_after(until);
    }
  }

  [[nodiscard]] Time step_after(Time time) const {
    Time next = model::kForever;
    for (const model::Duration step : query_.steps) {
      const model::Duration past = time % step;
      next = std::min(next, model::shifted(time, past < 0 ? -past : step - past));
    }
    return next;
  }

  void add_evaluation(Time time, Time until, std::uint64_t cause) {
    Evaluation evaluation{until, time, cause, true};
    for (const Window& window : windows_) {
      if (window.is_empty()) continue;
      evaluation.are_windows_empty = false;
      evaluation.oldest = std::min(evaluation.oldest, window.oldest());
    }
    times_.push_back(time);
    evaluations_.push_back(evaluation);
    ++intake_.step;
    intake_.count_one();
  }

  void work_off() {
    surroundings_.heed_stop();
    std::size_t most_rows = 1;
    for (const auto& each : dataflow_.operators) {
      each->out.clear();
      each->run(times_);
      most_rows = std::max(most_rows, each->out.size());
    }
    if (counts_rows_) add_to_counts();
    const Delta& rows = *dataflow_.answer;
    answer_.prefetch(rows);
    by_steps(
        rows, times_, [&](std::size_t index) { answer_.change(rows.row(index), rows.change(index).weight); },
        [this](std::uint32_t step) { report(times_[step], evaluations_[step]); });
    times_.clear();
    evaluations_.clear();
    for (Window& window : windows_) window.clear_changes();
    settle_account();

    const std::size_t taken = std::max<std::size_t>(portion_ - intake_.room, 1);
    portion_ =
        std::clamp<std::size_t>(taken * kRowsInCache / most_rows, 1, std::min(2 * portion_, kLargestPortion));
    intake_.room = portion_;
    intake_.step = 0;
  }

  void add_to_counts() {
    for (std::size_t step = 0; step < dataflow_.outline.size(); ++step) {
      const Delta& changes = *dataflow_.outlined[step];
      for (std::size_t index = 0; index < changes.size(); ++index)
        dataflow_.outline[step].rows += std::max<std::int64_t>(changes.change(index).weight, 0);
    }
  }

  void settle_account() {
    std::size_t bytes = answer_.memory();
    for (const Window& window : windows_) bytes += window.memory();
    for (const auto& each : dataflow_.operators) bytes += each->memory() + each->out.memory();
    account_.refund(account_.used());
    account_.charge(bytes);
  }

  void report(Time time, const Evaluation& evaluation) {
    const std::vector<Answer::Reported>& rows = answer_.close(evaluation.are_windows_empty);
    if (rows.empty()) return;
    report_at(time, evaluation, rows);
    if (query_.reports != sparql::StreamOperator::kRelation || time == evaluation.until) return;
    while ((time = step_after(time)) <= evaluation.until && time != model::kForever) {
      surroundings_.heed_stop();
      report_at(time, evaluation, rows);
    }
  }

  void report_at(Time time, const Evaluation& evaluation, const std::vector<Answer::Reported>& rows) {
    const Time start = longest_range_ ? model::shifted(time, -*longest_range_) : evaluation.oldest;
    if (query_.body.form == sparql::Query::Form::kConstruct) {
      graph_.assign(1, Value::integer(std::ssize(rows)));
      for (const Answer::Reported& triple : rows)
        graph_.insert(graph_.end(), triple.row, triple.row + columns_);
      return output_(0, {time, start, graph_}, evaluation.cause);
    }
    for (const auto& [row, copies] : rows) {
      for (std::int64_t copy = 0; copy < copies; ++copy) {
        if (copy > 0) surroundings_.heed_stop();
        output_(0, {time, start, {row, columns_}}, evaluation.cause);
      }
    }
  }

  Surroundings surroundings_;
  const patterns::Query& query_;
  Output output_;
  model::Account account_;
  Answer answer_;
  std::size_t columns_;
  std::deque<Window> windows_;
  std::vector<std::vector<Window*>> readers_;  // by source
  std::optional<model::Duration> longest_range_;
  Time next_step_ = model::kDawn;

  std::optional<StaticGraphs> static_graphs_;
  Dataflow dataflow_;
  std::uint64_t version_ = 0;  // of the knowledge that it was planned for
  bool must_replay_ = false;
  bool counts_rows_ = false;

  // What waits to be worked off.
  Intake intake_;
  std::size_t portion_ = kFirstPortion;
  std::vector<Time> times_;
  std::vector<Evaluation> evaluations_;
  std::vector<Value> graph_;
};

}  // namespace

std::unique_ptr<Reasoner> make_query(const Surroundings& surroundings, const patterns::Reasoner& statement,
                                     Output output) {
  return std::make_unique<Query>(surroundings, statement, std::move(output));
}

}  // namespace semcep::reasoning
