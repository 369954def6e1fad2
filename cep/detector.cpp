#include "cep/detector.h"

#include <algorithm>
#include <set>

#include "cep/saving.h"

namespace semcep::cep {
namespace {

using model::SharedTable;
using model::Table;

// Sweeping costs as much as there is state, so it waits until that much has been added.
constexpr std::size_t kLeastToSweep = 48;
// Less will do when all has ended. That keeps a statement that is seldom used within a few cache lines.
constexpr std::size_t kLeastToClear = 3;

}  // namespace

class Detector::Implementation {
 public:
  Implementation(const patterns::ComplexEvent& event, const patterns::Conditions& conditions,
                 model::TermTable& terms, model::Budget& budget, Resolver resolver, Output output)
      : pools_(budget),
        window_(event.window),
        scope_(event, conditions.variables.size(), terms, std::move(resolver)),
        machine_(event, conditions, scope_),
        solver_(machine_, scope_),
        partitions_(pools_.partitions, terms),
        runs_(machine_, scope_, pools_.runs),
        finisher_(machine_, scope_, solver_, pools_.matches, pools_.account, std::move(output)),
        steps_(event.steps.size()) {
    for (std::size_t port = 0; port < machine_.ports.size(); ++port)
      steps_[machine_.ports[port].step].ports.push_back(port);
    for (const Edge& edge : machine_.states.front().edges)
      steps_[machine_.ports[edge.port].step].start = &edge;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      steps_[step].is_negated = event.steps[step].negated;
      steps_[step].needs_no_run = steps_[step].is_negated || steps_[step].start != nullptr;
      steps_[step].shares_alias =
          std::ranges::count(event.steps, event.steps[step].alias, &patterns::Step::alias) > 1;
    }
  }

  [[nodiscard]] bool counts_events() const {
    return window_.counts_events() || machine_.event.policy == patterns::Policy::kStrict;
  }

  [[nodiscard]] bool asks_knowledge() const { return scope_.has_questions(); }

  void push(const Arrivals& arrivals, std::size_t row, std::span<const Offer> offers) {
    const model::Time time = arrivals.batch->times[row];
    advance(time);
    if (is_due_for_sweep(time)) sweep();

    const bool may_be_held = !arrivals.key.empty() && std::ranges::any_of(offers, [&](const Offer& offer) {
      return steps_[offer.step].needs_no_run;
    });
    Partition* partition = partitions_.find(arrivals, row, may_be_held);
    if (partition == nullptr) return;
    ++partition->events;
    ++latest_;
    const AtHand at_hand{arrivals, row, time, *partition};
    for (const Offer& offer : offers) take(at_hand, offer);
    if (!event_) return;
    if (!window_.counts_events()) all_end_by_ = model::shifted(time, window_.span());

    // Only now, so that no run meets the event that it ends with.
    for (Extension& extension : extensions_) settle(extension);
    finisher_.end_moment(latest_);
    extensions_.clear();
    if (!taken_.empty()) taken_.clear();
    event_.reset();
  }

  void advance(model::Time clock) {
    now_ = std::max(now_, clock);
    while (finisher_.has_pending() && (finisher_.next_deadline() < clock || clock == model::kForever)) {
      finisher_.pass_deadline(latest_);
    }
  }

  [[nodiscard]] Finisher& finisher() { return finisher_; }
  [[nodiscard]] std::size_t memory() const { return pools_.account.used(); }

  void mark(model::LiveTerms& live) {
    sweep();
    pools_.mark(live);
    finisher_.mark(live);
  }

  void save(const Wiring& wiring, Snapshot& snapshot) {
    sweep();
    save_holdings(holdings(), wiring, snapshot);
  }

  void restore(const Wiring& wiring, const Snapshot& snapshot, model::Time clock) {
    restore_holdings(holdings(), wiring, snapshot);
    now_ = clock;
    latest_ = snapshot.events.size();
    sweep();
  }

 private:
  struct StepUse {
    std::vector<std::size_t> ports;
    const Edge* start = nullptr;
    bool is_negated = false;
    bool needs_no_run = false;
    bool shares_alias = false;
  };
  struct Extension {
    Ref<Node> head;
    SharedTable solutions;
    std::size_t state = 0;
  };

  struct AtHand {
    const Arrivals& arrivals;
    std::size_t row;
    model::Time time;
    Partition& partition;
  };

  Holdings holdings() { return {machine_, scope_.terms(), pools_, partitions_, runs_, finisher_}; }

  void make_event(const AtHand& at_hand) {
    event_ = pools_.events.take();
    Event& event = *event_;
    event.time = at_hand.time;
    event.sequence = latest_;
    event.stream = at_hand.arrivals.stream;
    event.number = at_hand.arrivals.first_number + static_cast<std::int64_t>(at_hand.row);
    event.ordinal = at_hand.partition.events;
    event.place = window_.place(at_hand.time, at_hand.partition);
    event.partition = Ref<Partition>(&at_hand.partition);
    const std::vector<std::vector<model::Value>>& columns = at_hand.arrivals.batch->columns;
    event.attributes.resize(columns.size());
    for (const std::size_t column : at_hand.arrivals.read)
      event.attributes[column] = columns[column][at_hand.row];
  }

  Ref<Node> node_for(const AtHand& at_hand, const Offer& offer) {
    if (!event_) make_event(at_hand);
    return make_node(pools_.nodes, event_, offer);
  }

  void take(const AtHand& at_hand, const Offer& offer) {
    const StepUse& use = steps_[offer.step];
    for (const std::size_t port : use.ports) {
      if (runs_.any_wait_at(port, at_hand.time)) extend_waiting(at_hand, offer, port);
    }
    if (!use.needs_no_run) return;
    if (use.is_negated) {
      finisher_.remember(node_for(at_hand, offer));
      ++entries_;
    } else {
      extend(no_run_, node_for(at_hand, offer), *use.start);
    }
  }

  void extend_waiting(const AtHand& at_hand, const Offer& offer, std::size_t port) {
    const JoinKey& key = machine_.ports[port].key;
    if (key.reads_sightings()) {
      key.of_event(Sighting{*at_hand.arrivals.batch, at_hand.row, offer, at_hand.partition}, keys_);
    } else {
      key.of_event(*node_for(at_hand, offer), keys_);
    }
    runs_.for_each_candidate(
        port, keys_, at_hand.partition, at_hand.time, latest_,
        [&](Run& run, const Edge& edge) { extend(run, after(run.head, node_for(at_hand, offer)), edge); });
  }

  void extend(Run& run, Ref<Node> head, const Edge& edge) {
    const std::size_t step = head->step;
    if (steps_[step].shares_alias && taken_.contains({&run, machine_.event.steps[step].alias})) return;
    if (const std::optional<Question>& body = machine_.correlated[step]) {
      head->solutions = scope_.answer(*body, *head);
      if (head->solutions->empty()) return;
    }
    SharedTable solutions;
    if (!join(run, *head, edge, solutions)) return;
    if (machine_.states[edge.target].needs_replay) {
      solver_.solve(*head, edge.target, joined_);
      if (joined_.empty()) return;
    }
    run.extended_by = latest_;
    if (steps_[step].shares_alias) taken_.emplace(&run, machine_.event.steps[step].alias);
    extensions_.push_back({std::move(head), std::move(solutions), edge.target});
  }

  bool join(const Run& run, const Node& head, const Edge& edge, SharedTable& solutions) {
    const Port& port = machine_.ports[edge.port];
    const sparql::Slots& columns = machine_.states[edge.target].columns.all;
    if (!port.reads_variables && (edge.keeps_run || edge.keeps_event || columns.empty())) {
      if (!columns.empty()) solutions = edge.keeps_run ? run.solutions : head.solutions;
      return std::ranges::all_of(port.filters, [&](const Formula* filter) {
        scope_.load(*filter, head);
        return scope_.holds(*filter);
      });
    }
    joined_.reset(columns.size());
    port.join.append_joined(head, head, model::rows_of(run.solutions), port.filters, columns, joined_);
    if (joined_.empty() || columns.empty()) return !joined_.empty();
    joined_.remove_duplicates();
    if (edge.keeps_event && joined_ == *head.solutions) {
      solutions = head.solutions;
    } else {
      solutions = edge.keeps_run && joined_ == *run.solutions ? run.solutions : share(joined_);
    }
    return true;
  }

  SharedTable share(const Table& rows) {
    struct Charged {
      Table table;
      model::Account& account;
      Charged(const Table& rows, model::Account& owner) : table(rows), account(owner) {
        account.charge(table.memory());
      }
      Charged(const Charged&) = delete;
      ~Charged() { account.refund(table.memory()); }
    };
    auto charged = std::make_shared<Charged>(rows, pools_.account);
    return {charged, &charged->table};
  }

  void settle(Extension& extension) {
    const State& state = machine_.states[extension.state];
    if (state.complete)
      finisher_.complete(extension.head, state, window_.earliest(event_->time, *event_->partition));
    if (!state.edges.empty())
      entries_ += runs_.add(extension.head, std::move(extension.solutions), extension.state);
  }

  [[nodiscard]] bool is_due_for_sweep(model::Time now) const {
    const bool all_has_ended = now > all_end_by_;
    return entries_ + partitions_.size() > (all_has_ended ? kLeastToClear : sweep_at_);
  }

  void sweep() {
    entries_ = runs_.sweep(now_) + finisher_.sweep(now_);
    partitions_.sweep();
    all_end_by_ = model::kForever;
    sweep_at_ = 2 * (entries_ + partitions_.size()) + kLeastToSweep;
  }

  Pools pools_;
  OuterWindow window_;
  Scope scope_;
  Machine machine_;
  Solver solver_;
  Partitions partitions_;
  Runs runs_;
  Finisher finisher_;
  std::vector<StepUse> steps_;
  Run no_run_;  // what every event may extend

  model::Time now_ = model::kDawn;
  model::Time all_end_by_ = model::kForever;  // the runs and negated events, if any came since the last sweep
  Sequence latest_ = 0;
  std::size_t entries_ = 0;
  std::size_t sweep_at_ = kLeastToSweep;

  // About the event at hand.
  Ref<Event> event_;  // null until it is needed
  Keys keys_;
  std::vector<Extension> extensions_;
  std::set<std::pair<const Run*, std::string_view>> taken_;  // by which shared alias
  Table joined_;
};

Detector::Detector(const patterns::ComplexEvent& event, const patterns::Conditions& conditions,
                   model::TermTable& terms, model::Budget& budget, Resolver resolver, Output output)
    : implementation_(std::make_unique<Implementation>(event, conditions, terms, budget, std::move(resolver),
                                                       std::move(output))) {}
Detector::Detector(Detector&& other) noexcept = default;
Detector::~Detector() = default;

bool Detector::counts_events() const { return implementation_->counts_events(); }
bool Detector::asks_knowledge() const { return implementation_->asks_knowledge(); }

void Detector::push(const Arrivals& arrivals, std::size_t row, std::span<const Offer> offers) {
  implementation_->push(arrivals, row, offers);
}

void Detector::advance(model::Time clock) { implementation_->advance(clock); }

Pending Detector::pending() { return implementation_->finisher().pending(); }
std::size_t Detector::memory() const { return implementation_->memory(); }
void Detector::mark(model::LiveTerms& live) { implementation_->mark(live); }

void Detector::save(const Wiring& wiring, Snapshot& snapshot) { implementation_->save(wiring, snapshot); }

void Detector::restore(const Wiring& wiring, const Snapshot& snapshot, model::Time clock) {
  implementation_->restore(wiring, snapshot, clock);
}

}  // namespace semcep::cep
