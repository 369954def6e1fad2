#include "engine/why/why.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/why/causes.h"
#include "engine/why/choice.h"
#include "engine/why/diagnosis.h"
#include "engine/why/facts.h"
#include "engine/why/reasoners.h"
#include "engine/why/trace.h"
#include "model/text.h"

namespace semcep::engine::why {
namespace {

using patterns::ComplexEvent;

constexpr std::size_t kMostSamples = 100;
constexpr std::size_t kMostListed = 20;
constexpr int kFarStretch = 1000;  // where kStretch finds no candidate

// The closest that a candidate came to a window that it missed.
struct Miss {
  model::Duration by = model::kForever;
  model::Time start = 0;
  model::Time time = 0;
};

// What the matches of one variant come to.
struct Tally {
  Count count = 0;
  std::vector<Sample> samples;
  std::optional<Miss> miss;  // of the window of the next variant
  std::vector<MatchReport> listed;
  std::vector<std::vector<model::Value>> shown;  // of the first matches: time, start, and Variant::shown
};

// Its samples are still candidates, but its miss may not be the nearest.
void give_up(Tally& tally) {
  tally.count.reset();
  tally.miss.reset();
}

std::string note_on(const Miss& miss) {
  return fmt::format("the nearest candidate misses it by {}: its events run from {} to {}",
                     model::format_duration(miss.by), model::format_time(miss.start),
                     model::format_time(miss.time));
}

bool has_deadlines(const ComplexEvent& event) {
  return event.longest || std::ranges::any_of(event.steps, &patterns::Step::negated);
}

class Inquiry {
 public:
  Inquiry(Runner& runner, std::optional<Trace> trace)
      : runner_(runner), program_(runner.job.program), trace_(std::move(trace)) {}

  // Statements must come in order, so that a trace knows the events that they read.
  StatementReport report_on(const ComplexEvent& event, std::optional<std::size_t> stream,
                            std::uint64_t matches) {
    const Variants variants(program_, event, runner_.job.terms);
    StatementReport report{event.name, program_.files.place(event.span), matches};
    bool has_cause = false;  // the later steps would only repeat it
    for (std::size_t step = 0; step < event.steps.size(); ++step) {
      const patterns::Step& written = event.steps[step];
      const std::optional<std::size_t> logical = written.source.logical_event;
      StepReport& about =
          report.steps.emplace_back(StepReport{written.alias,
                                               logical ? program_.logical_events[*logical].name
                                                       : program_.streams[written.source.stream].schema.name,
                                               written.negated});
      if (!trace_ || trace_->reaches(written)) add_events(variants.of_events(step), about);
      const std::vector<Variant> runs = add_runs(variants, step, about);
      if (!has_cause && !runs.empty()) has_cause = add_causes(runs, about.runs);
    }
    add_ending(variants.of_matches(), stream, report);
    return report;
  }

  ReasonerReport report_on(const ReasonerOutline& outline) {
    return report_on_reasoner(outline, trace_ ? &*trace_ : nullptr, runner_);
  }

 private:
  void add_events(const std::vector<Variant>& variants, StepReport& report) {
    std::vector<ComplexEvent> events(variants.size());
    std::ranges::transform(variants, events.begin(), &Variant::event);
    std::vector<Tally> tallies(variants.size());
    runner_.run(
        std::move(events), runner_.options.close_windows,
        [&](std::size_t number, const Match& match) { take(match, variants, number, tallies[number]); });
    report.events = gates_of(variants, tallies);
    if (!trace_ || tallies.back().count == 0U) return;
    // The last variant of each block has all of that block.
    for (std::size_t number = 0; number < variants.size(); ++number) {
      const auto source = [&](std::size_t at) {
        return variants[at].event.steps.front().source.logical_event;
      };
      if (number + 1 < variants.size() && source(number + 1) == source(number)) continue;
      std::ranges::move(facts_of(variants[number].event, tallies.back().samples.front().at(0), runner_),
                        std::back_inserter(report.facts));
    }
  }

  // Returns the variants that it has counted, without the policy.
  std::vector<Variant> add_runs(const Variants& all, std::size_t step, StepReport& report) {
    std::vector<Variant> variants = all.of_runs(step);
    if (variants.empty()) return {};
    const ComplexEvent whole = variants.back().event;
    const auto is_reached = [&](const patterns::Step& each) { return trace_->reaches(each); };
    if (trace_ && std::ranges::none_of(whole.steps, is_reached)) return {};
    std::vector<Tally> tallies(variants.size());
    for (std::size_t number = 0; number < variants.size(); ++number)
      tallies[number] = tally_runs(variants, number);

    const bool has_policy = trace_ && whole.policy == patterns::Policy::kNext &&
                            (whole.steps.size() > 1 || whole.steps.front().most > 1);
    if (has_policy) {
      variants.push_back({"policy", "NEXT", whole.steps.back().span, whole});
      tallies.push_back(tally(variants, variants.size() - 1, runner_.options.close_windows));
    }
    report.runs = gates_of(variants, tallies);
    if (has_policy) {
      if (report.runs.back().fell > 0U) report.runs.back().notes.emplace_back(kTakenByNext);
      variants.pop_back();
    }

    const auto window = std::ranges::find(variants, "window", &Variant::kind);
    const std::size_t first = window - variants.begin();
    const bool has_events = trace_ || report.events.back().passed > 0U;
    if (window == variants.end() || !window->limit || tallies[first - 1].count != 0U || !has_events)
      return variants;
    const Tally far = tally_runs(all.of_runs(step, kFarStretch), first - 1);
    if (far.miss) report.runs[first].notes.push_back(note_on(*far.miss));
    return variants;
  }

  // False if there are runs, or if no cause is found for their lack.
  bool add_causes(const std::vector<Variant>& variants, std::vector<Gate>& gates) {
    if (gates[variants.size() - 1].passed != 0U) return false;
    const auto culprit = std::ranges::find(gates, Count(0), &Gate::passed);
    const Search search = std::bind_front(&Inquiry::search_runs, this);
    const std::vector<std::string> causes = culprit == gates.begin()
                                                ? causes_of_shape(variants.front().event, search, program_)
                                                : causes_of_runs(variants.back().event, search);
    culprit->notes.insert(culprit->notes.end(), causes.begin(), causes.end());
    return !causes.empty();
  }

  bool search_runs(const ComplexEvent& event, const Trace::Visit& visit) {
    if (trace_) return trace_->offer(event, runner_, visit);
    return runner_.run({event}, runner_.options.close_windows,
                       [&](std::size_t, const Match& match) { visit(match); });
  }

  Tally tally_runs(const std::vector<Variant>& variants, std::size_t number) {
    Tally tally;
    if (!search_runs(variants[number].event,
                     [&](const Match& match) { take(match, variants, number, tally); }))
      give_up(tally);
    return tally;
  }

  // Closing the windows to count what is pending also makes earlier statements and clocks go on. The events
  // that they then give are not in the input.
  void ignore_events_past_the_end(std::vector<Variant>& variants) {
    const std::vector<patterns::Step>& steps = variants.back().event.steps;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const std::size_t stream = steps[step].source.stream;
      if (!program_.streams[stream].producer && !program_.streams[stream].every) continue;
      model::Time last = model::kDawn;
      runner_.run({every_event_of(stream)}, false,
                  [&](std::size_t, const Match& match) { last = match.time; });
      for (Variant& variant : variants) confine(variant.event, step, model::kDawn, last);
    }
  }

  void add_ending(std::vector<Variant> variants, std::optional<std::size_t> stream, StatementReport& report) {
    const ComplexEvent whole = variants.back().event;
    const bool close_windows = runner_.options.close_windows;
    const bool may_wait = has_deadlines(whole) && !close_windows;
    if (may_wait) {
      ignore_events_past_the_end(variants);
      variants.push_back({"deadline", "the input goes on past its deadline", whole.span, whole});
    }
    const bool is_followed = trace_ && stream;
    for (std::size_t column = 0; is_followed && column < whole.columns.size(); ++column) {
      if (whole.result.columns[column].shape == model::ResultColumn::Shape::kSingle)
        variants.back().shown.push_back(whole.columns[column].expression);
    }
    std::vector<Tally> tallies(variants.size());
    for (std::size_t number = 0; number < variants.size(); ++number)
      tallies[number] = tally(variants, number, close_windows || (may_wait && number + 1 < variants.size()));
    report.ending = gates_of(variants, tallies);
    if (may_wait && report.ending.back().fell > 0U)
      report.ending.back().notes.emplace_back("these are pending at the end; --close-windows reports them");
    report.traced_matches = std::move(tallies.back().listed);
    if (!is_followed) return;
    for (std::vector<model::Value>& attributes : tallies.back().shown)
      trace_->add({*stream, std::move(attributes)});
    if (tallies.back().count > kMostListed) {
      report.ending.back().notes.push_back(fmt::format(
          "the trace follows the first {} into later statements; --stream {} --at TIME traces another",
          kMostListed, whole.name));
    }
  }

  Tally tally(const std::vector<Variant>& variants, std::size_t number, bool close_windows) {
    Tally tally;
    const auto observe = [&](std::size_t, const Match& match) { take(match, variants, number, tally); };
    if (!runner_.run({variants[number].event}, close_windows, observe, variants[number].shown))
      give_up(tally);
    return tally;
  }

  [[nodiscard]] const Event* traced(const Match::Member& member, const ComplexEvent& event) const {
    return trace_ ? trace_->find(member, event) : nullptr;
  }

  [[nodiscard]] MatchReport report_on(const Match& match, const ComplexEvent& event) const {
    MatchReport report{model::format_time(match.start), model::format_time(match.time)};
    const auto add = [](std::vector<std::string>& names, const std::string& name) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    };
    for (const Match::Member& member : match.events) {
      const Event* found = traced(member, event);
      if (found == nullptr) continue;
      add(report.aliases, event.steps[member.step].alias);
      if (trace_->is_derived(*found)) add(report.through, program_.streams[found->stream].schema.name);
    }
    return report;
  }

  void take(const Match& match, const std::vector<Variant>& variants, std::size_t number, Tally& tally) {
    const ComplexEvent& event = variants[number].event;
    const auto is_traced = [&](const Match::Member& member) { return traced(member, event) != nullptr; };
    if (trace_ && std::ranges::none_of(match.events, is_traced)) return;
    if (++*tally.count <= kMostListed) {
      if (trace_) tally.listed.push_back(report_on(match, event));
      auto& shown = tally.shown.emplace_back(
          std::vector{model::Value::date_time(match.time), model::Value::date_time(match.start)});
      shown.insert(shown.end(), match.shown.begin(), match.shown.end());
    }
    if (tally.samples.size() < kMostSamples) tally.samples.push_back(sample_of(match, event));
    if (number + 1 == variants.size() || !variants[number + 1].limit) return;
    const model::Duration by = excess(match, event, *variants[number + 1].limit);
    if (by > 0 && by < tally.miss.value_or(Miss()).by) tally.miss = {by, match.start, match.time};
  }

  Sample sample_of(const Match& match, const ComplexEvent& event) {
    runner_.keep_values();
    Sample sample;
    for (const Match::Member& member : match.events) {
      const Event* found = traced(member, event);
      sample[member.step] = found != nullptr ? *found
                                             : Event{event.steps[member.step].source.stream,
                                                     {member.attributes.begin(), member.attributes.end()}};
    }
    return sample;
  }

  // By how much the match is too long for the window; not positive if it fits.
  [[nodiscard]] model::Duration excess(const Match& match, const ComplexEvent& event,
                                       const Variant::Limit& limit) const {
    model::Time first = model::kForever;
    model::Time last = model::kDawn;
    model::Time last_before = model::kDawn;
    for (const Match::Member& member : match.events) {
      const auto attribute = program_.streams[event.steps[member.step].source.stream].schema.time_attribute;
      if (!attribute) return 0;
      const model::Time time = member.attributes[*attribute].as_time();
      if (limit.after && limit.after->has(member.step)) last_before = std::max(last_before, time);
      if (!limit.steps.has(member.step)) continue;
      first = std::min(first, time);
      last = std::max(last, time);
    }
    if (last < first || (limit.after && last_before == model::kDawn)) return 0;
    return (limit.after ? first - last_before : last - first) - limit.length;
  }

  [[nodiscard]] std::string note_on_values(const Variant& variant,
                                           std::span<const model::Value> values) const {
    const Printer print{program_, runner_.job.terms, variant.event.variables};
    values = values.last(variant.shown.size());
    std::vector<std::string> parts(values.size());
    for (std::size_t at = 0; at < values.size(); ++at)
      parts[at] = fmt::format("{} = {}", print(variant.shown[at]), value_text(values[at], runner_.job));
    return fmt::format("the first candidate has {}", fmt::join(parts, "; "));
  }

  std::vector<Gate> gates_of(const std::vector<Variant>& variants, const std::vector<Tally>& tallies) {
    std::vector<Gate> gates;
    gates.reserve(variants.size());
    for (std::size_t number = 0; number < variants.size(); ++number) {
      const Variant& variant = variants[number];
      const Count passed = tallies[number].count;
      Gate& gate =
          gates.emplace_back(Gate{variant.kind, variant.text, program_.files.place(variant.span), passed});
      if (!passed) gate.notes.emplace_back("not counted: without the conditions below there are too many");
      if (number == 0 || !passed) continue;
      const Tally& before = tallies[number - 1];
      if (before.count >= passed) gate.fell = *before.count - *passed;
      if (*passed == 0 && !before.samples.empty()) gate.notes = diagnose(variant, before.samples, runner_);
      if (*passed == 0 && !before.shown.empty() && !variants[number - 1].shown.empty())
        gate.notes.push_back(note_on_values(variants[number - 1], before.shown.front()));
      if (before.miss) gate.notes.push_back(note_on(*before.miss));
    }
    return gates;
  }

  Runner& runner_;
  const patterns::Program& program_;
  std::optional<Trace> trace_;
};

}  // namespace

Report explain_matches(const RunOptions& options, const Choice& choice) {
  Runner runner(options);
  Report report;
  std::optional<Trace> trace;
  if (choice.time || choice.line) {
    const Chosen chosen = find_event(choice, runner);
    if (!choice.line && chosen.simultaneous > 1 && options.notify) {
      options.notify(fmt::format("{} have that time; this is the first, and --line picks another",
                                 model::counted(chosen.simultaneous, "event")));
    }
    report.event = describe(chosen, runner.job);
    trace.emplace(runner.job.program, chosen.event);
  }
  Inquiry inquiry(runner, std::move(trace));
  report.statements.reserve(runner.statements.size());
  for (std::size_t number = 0; number < runner.statements.size(); ++number) {
    const patterns::Producer& producer = runner.job.program.producers[runner.statements[number]];
    const std::size_t next = report.reasoners.size();
    if (producer.kind == patterns::Producer::Kind::kComplexEvent) {
      report.statements.push_back(inquiry.report_on(runner.job.program.complex_events[producer.index],
                                                    producer.stream,
                                                    runner.stats.matches_by_event[number].second));
    } else if (next < runner.reasoners.size() && runner.reasoners[next].reasoner == producer.index) {
      report.reasoners.push_back(inquiry.report_on(runner.reasoners[next]));
      report.reasoners.back().statements_before = report.statements.size();
    }
  }
  return report;
}

}  // namespace semcep::engine::why
