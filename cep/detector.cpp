#include "cep/detector.h"

#include <algorithm>
#include <set>

#include "cep/finisher.h"
#include "cep/partitions.h"
#include "cep/runs.h"

namespace semcep::cep {
namespace {

using model::SharedTable;
using model::Table;

// Sweeping costs as much as there is state, so it waits until that much has been added.
constexpr std::size_t kLeastToSweep = 1024;

// What pooled objects bring about in vectors and indexes.
constexpr std::size_t kBytesOfAttributes = 8 * sizeof(model::Value);
constexpr std::size_t kBytesOfIndex = 4 * sizeof(Waiting);
constexpr std::size_t kBytesOfListing = 256;

}  // namespace

class Detector::Implementation {
 public:
  Implementation(const patterns::ComplexEvent& event, const patterns::Conditions& conditions,
                 model::TermTable& terms, Budget& budget, Resolver resolver, Output output)
      : account_(budget),
        window_(event.window),
        scope_(event, conditions.variables.size(), terms, std::move(resolver)),
        machine_(event, conditions, scope_),
        solver_(machine_, scope_),
        partitions_(partition_pool_, terms),
        runs_(machine_, scope_, run_pool_),
        finisher_(machine_, scope_, solver_, match_pool_, std::move(output)),
        steps_(event.steps.size()) {
    for (std::size_t port = 0; port < machine_.ports.size(); ++port)
      steps_[machine_.ports[port].step].ports.push_back(port);
    for (const Edge& edge : machine_.states.front().edges)
      steps_[machine_.ports[edge.port].step].start = edge;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      steps_[step].is_negated = event.steps[step].negated;
      steps_[step].shares_alias =
          std::ranges::count(event.steps, event.steps[step].alias, &patterns::Step::alias) > 1;
    }
  }

  [[nodiscard]] bool counts_events() const {
    return window_.counts_events() || machine_.event.policy == patterns::Policy::kStrict;
  }

  [[nodiscard]] bool asks_knowledge() const { return scope_.has_questions(); }

  void push(const Arrivals& arrivals, std::size_t row, std::span<const Offer> offers) {
    const model::EventBatch& batch = *arrivals.batch;
    advance(batch.times[row]);
    if (entries_ + partitions_.size() > sweep_at_) sweep();

    key_.clear();
    for (const std::size_t attribute : arrivals.key) key_.push_back(batch.columns[attribute][row]);
    Partition* partition = partitions_.find_or_add(key_);
    if (partition == nullptr) return;
    ++partition->events;
    if (std::ranges::none_of(offers, [&](const Offer& offer) { return may_matter(offer.step); })) return;

    const Ref<Event> event = make_event(batch, row, *partition);
    event->stream = arrivals.stream;
    event->number = arrivals.first_number + static_cast<std::int64_t>(row);
    for (const Offer& offer : offers) {
      if (may_matter(offer.step)) take(event, offer);
    }
    // Only now, so that no run meets the event that it ends with.
    for (Extension& extension : extensions_) settle(extension);
    extensions_.clear();
    taken_.clear();
    finisher_.end_moment(latest_);
  }

  void advance(model::Time clock) {
    now_ = std::max(now_, clock);
    while (finisher_.has_pending() && (finisher_.next_deadline() < clock || clock == model::kForever)) {
      finisher_.pass_deadline(latest_);
    }
  }

  [[nodiscard]] Finisher& finisher() { return finisher_; }
  [[nodiscard]] std::size_t memory() const { return account_.used(); }

  void mark(model::LiveTerms& live) {
    sweep();
    partition_pool_.for_each_in_use([&](const Partition& partition) { live.keep(partition.key); });
    event_pool_.for_each_in_use([&](const Event& event) { live.keep(event.attributes); });
    node_pool_.for_each_in_use([&](const Node& node) { live.keep(model::rows_of(node.solutions).cells()); });
    run_pool_.for_each_in_use([&](const Run& run) { live.keep(model::rows_of(run.solutions).cells()); });
    match_pool_.for_each_in_use([&](const Match& match) { live.keep(match.solutions.cells()); });
    finisher_.mark(live);
  }

 private:
  struct StepUse {
    std::vector<std::size_t> ports;
    std::optional<Edge> start;
    bool is_negated = false;
    bool shares_alias = false;
  };
  struct Extension {
    Ref<Node> head;
    SharedTable solutions;
    std::size_t state = 0;
  };

  [[nodiscard]] bool may_matter(std::size_t step) const {
    const StepUse& use = steps_[step];
    return use.start || use.is_negated ||
           std::ranges::any_of(use.ports, [&](std::size_t port) { return runs_.any_wait_at(port); });
  }

  Ref<Event> make_event(const model::EventBatch& batch, std::size_t row, Partition& partition) {
    Ref<Event> event = event_pool_.take();
    event->time = batch.times[row];
    event->sequence = ++latest_;
    event->ordinal = partition.events;
    event->place = window_.place(event->time, partition);
    event->partition = Ref<Partition>(&partition);
    event->attributes.resize(batch.columns.size());
    for (std::size_t column = 0; column < batch.columns.size(); ++column)
      event->attributes[column] = batch.columns[column][row];
    return event;
  }

  void take(const Ref<Event>& event, const Offer& offer) {
    const StepUse& use = steps_[offer.step];
    const Ref<Node> alone = make_node(node_pool_, event, offer);
    if (use.is_negated) {
      finisher_.remember(alone);
      ++entries_;
      return;
    }
    for (const std::size_t port : use.ports) {
      if (!runs_.any_wait_at(port)) continue;
      runs_.for_each_candidate(port, *alone, [&](Run& run, std::size_t target) {
        extend(run, copy_after(run.head, *alone), {port, target});
      });
    }
    if (use.start) extend(no_run_, alone, *use.start);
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
    const bool keeps_run = columns == machine_.states[run.state].columns.all;
    const bool keeps_event = columns == machine_.conditions.steps[head.step].outputs;
    if (!port.reads_variables && (keeps_run || keeps_event || columns.empty())) {
      if (!columns.empty()) solutions = keeps_run ? run.solutions : head.solutions;
      return std::ranges::all_of(port.filters, [&](const Formula* filter) {
        scope_.load(*filter, head);
        return scope_.holds(*filter);
      });
    }
    joined_.reset(columns.size());
    port.join.append_joined(head, head, model::rows_of(run.solutions), port.filters, columns, joined_);
    if (joined_.empty() || columns.empty()) return !joined_.empty();
    joined_.remove_duplicates();
    solutions = keeps_run && joined_ == *run.solutions ? run.solutions : share(joined_);
    return true;
  }

  SharedTable share(const Table& rows) {
    struct Charged {
      Table table;
      Account& account;
      Charged(const Table& rows, Account& owner) : table(rows), account(owner) {
        account.charge(table.memory());
      }
      Charged(const Charged&) = delete;
      ~Charged() { account.refund(table.memory()); }
    };
    auto charged = std::make_shared<Charged>(rows, account_);
    return {charged, &charged->table};
  }

  void settle(Extension& extension) {
    const State& state = machine_.states[extension.state];
    if (state.complete && machine_.merges) {
      const Event& last = *extension.head->event;
      unfold(*extension.head, window_.earliest(last.time, *last.partition), trail_, paths_);
      for (Ref<Node>& path : paths_) finisher_.complete(std::move(path), state);
      paths_.clear();
    } else if (state.complete) {
      finisher_.complete(extension.head, state);
    }
    if (!state.edges.empty())
      entries_ += runs_.add(extension.head, std::move(extension.solutions), extension.state);
  }

  void sweep() {
    entries_ = runs_.sweep(now_) + finisher_.sweep(now_);
    partitions_.sweep();
    sweep_at_ = 2 * (entries_ + partitions_.size()) + kLeastToSweep;
  }

  // Each pool's objects refer only to those of the pools before it.
  Account account_;
  Pool<Partition> partition_pool_{account_, kBytesOfAttributes};
  Pool<Event> event_pool_{account_, kBytesOfAttributes};
  Pool<Node> node_pool_{account_, sizeof(Extension)};
  Pool<Run> run_pool_{account_, kBytesOfIndex};
  Pool<Match> match_pool_{account_, kBytesOfListing};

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
  Sequence latest_ = 0;
  std::size_t entries_ = 0;
  std::size_t sweep_at_ = kLeastToSweep;

  // About the event at hand.
  std::vector<model::Value> key_;
  std::vector<Extension> extensions_;
  std::set<std::pair<const Run*, std::string_view>> taken_;  // by which shared alias
  Table joined_;
  std::vector<const Node*> trail_;
  std::vector<Ref<Node>> paths_;
};

std::uint64_t partition_hash(const Arrivals& arrivals, std::size_t row, const model::TermTable& terms) {
  std::uint64_t hash = 0;
  for (const std::size_t attribute : arrivals.key) {
    const model::Value value = arrivals.batch->columns[attribute][row];
    if (value.is_bound()) hash = model::mix(hash, hash_for_equality(value, terms));
  }
  return hash;
}

Detector::Detector(const patterns::ComplexEvent& event, const patterns::Conditions& conditions,
                   model::TermTable& terms, Budget& budget, Resolver resolver, Output output)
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

}  // namespace semcep::cep
