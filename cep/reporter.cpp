#include "cep/reporter.h"

#include <algorithm>
#include <numeric>

namespace semcep::cep {

Reporter::Reporter(const Machine& machine, Scope& scope, const sparql::Slots& variables, Output output)
    : event_(machine.event),
      output_(std::move(output)),
      columns_(event_, scope, variables),
      list_(std::ranges::any_of(machine.states, [](const State& state) { return state.edges.size() > 1; })) {
  if (event_.suppress) suppressor_.emplace(event_.suppress->duration, scope.terms());
}

bool Reporter::takes_trails() const {
  // The trail of a long repetition would take longer to list than to report.
  return !event_.having && !event_.longest && !event_.suppress && columns_.read_only_attributes() &&
         std::ranges::none_of(event_.steps, &patterns::Step::repeated);
}

void Reporter::report(std::vector<Ref<Match>>& matches, Occasion occasion, Sequence latest) {
  std::erase_if(matches, [&](const Ref<Match>& match) { return !columns_.passes_having(*match); });
  if (matches.size() == 1 && !event_.longest) {
    write(*matches.front(), occasion, latest);
  } else {
    for (const Ref<Match>& match : matches) {
      list_nodes(*match->path, nodes_);
      list_.add(nodes_);
    }
    number_all();
    if (event_.longest) keep_longest();
    list_.sort(order_);
    for (const std::uint32_t match : order_) write(*matches[match], occasion, latest);
    list_.clear();
  }
  matches.clear();
}

void Reporter::report_trails(Sequence latest) {
  number_all();
  if (order_.size() > 1) list_.sort(order_);
  for (const std::uint32_t match : order_) {
    const Trail trail = list_[match];
    const Event& last = *trail.back()->event;
    if (!may_take(last, latest)) break;
    output_({last.time, trail.front()->event->time, columns_.cells(trail)},
            {false, last.stream, last.number});
  }
  list_.clear();
}

// Paths are listed from their latest events back, so in reverse they are in order but for their first.
void Reporter::number_all() {
  order_.resize(list_.size());
  std::iota(order_.rbegin(), order_.rend(), 0);
}

// A match with more events starts no later, so its deadline is now or has passed.
void Reporter::keep_longest() {
  std::ranges::sort(order_, std::greater(), [&](std::uint32_t match) { return list_[match].size(); });
  std::size_t kept = 0;
  std::vector<Sequence> events;
  for (const std::uint32_t match : order_) {
    const Trail trail = list_[match];
    events.clear();
    for (const Node* node : trail) events.push_back(node->event->sequence);
    const Event& last = *trail.back()->event;
    std::vector<Partition::KeptMatch>& rivals = last.partition->longest;
    const model::Time start = trail.front()->event->time;
    std::erase_if(rivals, [&](const Partition::KeptMatch& rival) { return rival.end < start; });
    const bool is_outdone = std::ranges::any_of(rivals, [&](const Partition::KeptMatch& rival) {
      return rival.events.size() > events.size() && std::ranges::includes(rival.events, events);
    });
    if (is_outdone) continue;
    rivals.push_back({last.time, events});
    order_[kept++] = match;
  }
  order_.resize(kept);
}

// Under CONSUME, the first match to ask takes all that its partition holds.
bool Reporter::may_take(const Event& last, Sequence latest) const {
  if (!event_.consume) return true;
  if (last.sequence <= last.partition->consumed) return false;
  last.partition->consumed = latest;
  return true;
}

void Reporter::write(const Match& match, Occasion occasion, Sequence latest) {
  if (!may_take(*match.path->event, latest)) return;
  ++reported_;
  const Event& first = first_event(*match.path);
  const bool is_deadline = occasion == Occasion::kDeadline;
  const Event& placing = is_deadline ? first : *match.path->event;
  const std::size_t rows = columns_.split_into_rows(match);
  for (std::size_t row = 0; row < rows; ++row) {
    if (suppressor_ && !suppressor_->admits(columns_.suppression_key(row), match.time, reported_)) continue;
    output_({match.time, first.time, columns_.cells(row)}, {is_deadline, placing.stream, placing.number});
  }
}

void Reporter::mark(model::LiveTerms& live) const {
  if (suppressor_) suppressor_->mark(live);
}

}  // namespace semcep::cep
