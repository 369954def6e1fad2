#include "cep/reporter.h"

#include <algorithm>

namespace semcep::cep {

Reporter::Reporter(const patterns::ComplexEvent& event, Scope& scope, const sparql::Slots& variables,
                   Output output)
    : event_(event), output_(std::move(output)), columns_(event, scope, variables) {
  if (event.suppress) suppressor_.emplace(event.suppress->duration, scope.terms());
}

void Reporter::report(std::vector<Ref<Match>>& matches, Occasion occasion, Sequence latest) {
  std::erase_if(matches, [&](const Ref<Match>& match) { return !columns_.passes_having(*match); });
  if (matches.size() == 1 && !event_.longest) {
    write(*matches.front(), occasion, latest);
  } else {
    list(matches);
    if (event_.longest) keep_longest();
    std::ranges::sort(listed_, [](const Listed& left, const Listed& right) {
      const auto by_events = std::lexicographical_compare_three_way(left.events.begin(), left.events.end(),
                                                                    right.events.begin(), right.events.end());
      return std::is_neq(by_events) ? std::is_lt(by_events)
                                    : std::ranges::lexicographical_compare(left.steps, right.steps);
    });
    for (const Listed& each : listed_) write(*each.match, occasion, latest);
  }
  matches.clear();
}

void Reporter::list(const std::vector<Ref<Match>>& matches) {
  std::size_t total = 0;
  for (const Ref<Match>& match : matches) total += 2 * std::size_t{match->path->length};
  numbers_.resize(total);
  listed_.clear();
  std::uint64_t* events = numbers_.data();
  for (const Ref<Match>& match : matches) {
    const std::size_t length = match->path->length;
    std::uint64_t* steps = events + length;
    for (const Node* node = match->path.get(); node != nullptr; node = node->parent.get()) {
      events[node->length - 1] = node->event->sequence;
      steps[node->length - 1] = node->step;
    }
    listed_.push_back({match.get(), {events, length}, {steps, length}});
    events = steps + length;
  }
}

// A match with more events starts no later, so its deadline is now or has passed.
void Reporter::keep_longest() {
  std::ranges::sort(listed_, std::greater(), [](const Listed& each) { return each.events.size(); });
  std::size_t kept = 0;
  for (const Listed& each : listed_) {
    const Event& last = *each.match->path->event;
    std::vector<Partition::KeptMatch>& rivals = last.partition->longest;
    const model::Time start = first_event(*each.match->path).time;
    std::erase_if(rivals, [&](const Partition::KeptMatch& rival) { return rival.end < start; });
    const bool is_outdone = std::ranges::any_of(rivals, [&](const Partition::KeptMatch& rival) {
      return rival.events.size() > each.events.size() && std::ranges::includes(rival.events, each.events);
    });
    if (is_outdone) continue;
    rivals.push_back({last.time, {each.events.begin(), each.events.end()}});
    listed_[kept++] = each;
  }
  listed_.resize(kept);
}

void Reporter::write(const Match& match, Occasion occasion, Sequence latest) {
  if (event_.consume) {
    const Event& last = *match.path->event;
    if (last.sequence <= last.partition->consumed) return;
    last.partition->consumed = latest;
  }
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
