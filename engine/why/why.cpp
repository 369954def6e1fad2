#include "engine/why/why.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/why/choice.h"
#include "engine/why/diagnosis.h"
#include "engine/why/facts.h"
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
};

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
  Inquiry(Runner& runner, std::optional<Event> traced)
      : runner_(runner), program_(runner.job.program), traced_(std::move(traced)) {}

  StatementReport report_on(const ComplexEvent& event, std::uint64_t matches) {
    const Variants variants(program_, event, runner_.job.terms);
    StatementReport report{event.name, program_.files.place(event.span), matches};
    for (std::size_t step = 0; step < event.steps.size(); ++step) {
      const patterns::Step& written = event.steps[step];
      const std::optional<std::size_t> logical = written.source.logical_event;
      StepReport& about =
          report.steps.emplace_back(StepReport{written.alias,
                                               logical ? program_.logical_events[*logical].name
                                                       : program_.streams[written.source.stream].schema.name,
                                               written.negated});
      if (!traced_ || traced_->seen_from(written.source.stream, program_))
        add_events(variants.of_events(step), about);
      add_runs(variants, step, about);
    }
    add_ending(variants.of_matches(), report);
    return report;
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
    if (!traced_ || tallies.back().count == 0U) return;
    // The last variant of each block has all of that block.
    for (std::size_t number = 0; number < variants.size(); ++number) {
      const auto source = [&](std::size_t at) {
        return variants[at].event.steps.front().source.logical_event;
      };
      if (number + 1 < variants.size() && source(number + 1) == source(number)) continue;
      std::ranges::move(facts_of(variants[number].event, *traced_, runner_),
                        std::back_inserter(report.facts));
    }
  }

  void add_runs(const Variants& all, std::size_t step, StepReport& report) {
    const std::vector<Variant> variants = all.of_runs(step);
    std::vector<Tally> tallies(variants.size());
    for (std::size_t number = 0; number < variants.size(); ++number)
      tallies[number] = tally(variants, number, runner_.options.close_windows);
    report.runs = gates_of(variants, tallies);

    const auto window = std::ranges::find(variants, "window", &Variant::kind);
    const std::size_t first = window - variants.begin();
    const bool has_events = report.events.empty() || report.events.back().passed > 0U;
    if (window == variants.end() || !window->limit || tallies[first - 1].count != 0U || !has_events) return;
    const Tally far = tally(all.of_runs(step, kFarStretch), first - 1, runner_.options.close_windows);
    if (far.miss) report.runs[first].notes.push_back(note_on(*far.miss));
  }

  void add_ending(std::vector<Variant> variants, StatementReport& report) {
    const ComplexEvent whole = variants.back().event;
    const bool close_windows = runner_.options.close_windows;
    const bool may_wait = has_deadlines(whole) && !close_windows;
    if (may_wait) variants.push_back({"deadline", "the input goes on past its deadline", whole.span, whole});
    std::vector<Tally> tallies(variants.size());
    for (std::size_t number = 0; number < variants.size(); ++number)
      tallies[number] = tally(variants, number, close_windows || (may_wait && number + 1 < variants.size()));
    report.ending = gates_of(variants, tallies);
    if (may_wait && report.ending.back().fell > 0U)
      report.ending.back().notes.emplace_back("these are pending at the end; --close-windows reports them");
    report.traced_matches = std::move(tallies.back().listed);
  }

  Tally tally(const std::vector<Variant>& variants, std::size_t number, bool close_windows) {
    Tally tally;
    const auto observe = [&](std::size_t, const Match& match) { take(match, variants, number, tally); };
    if (!runner_.run({variants[number].event}, close_windows, observe)) return {.count = std::nullopt};
    return tally;
  }

  [[nodiscard]] bool is_traced(const Match::Member& member, const ComplexEvent& event) const {
    const auto attributes =
        traced_ ? traced_->seen_from(event.steps[member.step].source.stream, program_) : std::nullopt;
    return attributes && std::ranges::equal(*attributes, member.attributes);
  }

  void take(const Match& match, const std::vector<Variant>& variants, std::size_t number, Tally& tally) {
    const ComplexEvent& event = variants[number].event;
    std::vector<std::string> aliases;
    for (const Match::Member& member : match.events) {
      if (is_traced(member, event)) aliases.push_back(event.steps[member.step].alias);
    }
    if (traced_ && aliases.empty()) return;
    ++*tally.count;
    if (traced_ && tally.listed.size() < kMostListed)
      tally.listed.push_back(
          {model::format_time(match.start), model::format_time(match.time), std::move(aliases)});
    if (tally.samples.size() < kMostSamples) tally.samples.push_back(sample_of(match, event));
    if (number + 1 == variants.size() || !variants[number + 1].limit) return;
    const model::Duration by = excess(match, event, *variants[number + 1].limit);
    if (by > 0 && by < tally.miss.value_or(Miss()).by) tally.miss = {by, match.start, match.time};
  }

  Sample sample_of(const Match& match, const ComplexEvent& event) {
    runner_.keep_values();
    Sample sample;
    for (const Match::Member& member : match.events) {
      sample[member.step] = is_traced(member, event)
                                ? *traced_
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
      if (before.miss) gate.notes.push_back(note_on(*before.miss));
    }
    return gates;
  }

  Runner& runner_;
  const patterns::Program& program_;
  std::optional<Event> traced_;
};

TracedEvent describe(const Chosen& chosen, const Job& job) {
  const patterns::Stream& stream = job.program.streams[chosen.event.stream];
  TracedEvent event{stream.schema.name, model::format_time(chosen.time)};
  const std::size_t shown =
      stream.schema.attributes.size() - (stream.rdf ? patterns::GraphInput::kHiddenGraphColumns : 0);
  for (std::size_t attribute = 0; attribute < shown; ++attribute) {
    if (attribute != stream.schema.time_attribute)
      event.attributes.emplace_back(stream.schema.attributes[attribute].name,
                                    value_text(chosen.event.attributes[attribute], job));
  }
  return event;
}

}  // namespace

Report explain_matches(const RunOptions& options, const Choice& choice) {
  Runner runner(options);
  Report report;
  std::optional<Event> traced;
  if (choice.time || choice.line) {
    const Chosen chosen = find_event(choice, runner);
    if (!choice.line && chosen.simultaneous > 1 && options.notify) {
      options.notify(fmt::format("{} have that time; this is the first, and --line picks another",
                                 model::counted(chosen.simultaneous, "event")));
    }
    report.event = describe(chosen, runner.job);
    traced = chosen.event;
  }
  Inquiry inquiry(runner, std::move(traced));
  report.statements.reserve(runner.statements.size());
  for (std::size_t number = 0; number < runner.statements.size(); ++number) {
    report.statements.push_back(
        inquiry.report_on(runner.job.program.complex_events[runner.statements[number]],
                          runner.stats.matches_by_event[number].second));
  }
  return report;
}

}  // namespace semcep::engine::why
