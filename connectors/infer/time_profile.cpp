#include "connectors/infer/time_profile.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "model/text.h"

namespace semcep::connectors {
namespace {

// Without a FORMAT, such dates read as if the year came last.
constexpr std::string_view kYearFirst = "%y/%m/%d";

constexpr std::array<std::string_view, 15> kFormats{
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %m %Y", "%m %d %Y",    "%d/%m/%y", "%m/%d/%y",
    kYearFirst, "%y-%m-%d", "%d-%m-%y", "%m-%d-%y", "%H:%M:%S", "%H:%M:%S %p", "%H:%M %p"};

// Headings may come before the first time.
constexpr std::uint64_t kPatience = 20;

// True if the text gives its own offset from UTC.
bool has_offset(std::string_view text) {
  Convention order(Choice::kDayFirst);
  const auto civil = read_civil_time(text, order, 0);
  return civil.problem == nullptr && civil.value.offset;
}

bool settle(Convention& convention) {
  if (convention.evidence() != Choice::kOpen) convention = Convention(convention.evidence());
  return convention.settled() != Choice::kOpen;
}

}  // namespace

bool is_time_or_clock(std::string_view text) {
  Convention order;
  const Problem* problem = read_civil_time(text, order, 0).problem;
  return problem == nullptr || problem->ambiguous ||
         (text.find(':') != std::string_view::npos && read_formatted_time(" " + std::string(text), ""));
}

TimeProfile::Candidate::Candidate(std::string format)
    : reader(model::Attribute{.format = format}), found{.format = std::move(format)} {
  if (found.format.starts_with("%H")) found.spelling = Spelling::kClock;
}

void TimeProfile::Candidate::count(model::Time time) {
  found.first = found.times == 0 ? time : std::min(found.first, time);
  found.last = found.times == 0 ? time : std::max(found.last, time);
  ++found.times;
  found.has_clock |= time % model::kDay != 0;
  found.rises &= std::exchange(previous, time) <= time;
}

TimeProfile::TimeProfile() {
  for (const std::string_view format : kFormats) formatted_.emplace_back(std::string(format));
}

bool TimeProfile::add_without_format(std::string_view text) {
  if (cells_ > 2 * (plain_.found.times + unclear_) + kPatience) return false;
  model::Time time = 0;
  if (!plain_.reader.is_in_last_minute(text, time)) {
    const Reading<model::Time> reading = plain_.reader.read(text, order_, digits_, 0);
    settle(digits_);
    if (settle(order_)) {
      std::erase_if(formatted_, [](const Candidate& one) {
        return one.found.format != kYearFirst && !one.found.format.ends_with("/%y");
      });
    }
    if (reading.problem != nullptr) {
      unclear_ += reading.problem->ambiguous ? 1 : 0;
      return reading.problem->ambiguous;
    }
    time = reading.value;
  }
  if (plain_.found.times == 0) plain_.found.has_offset = has_offset(text);
  plain_.count(time);
  return true;
}

bool TimeProfile::add(std::string_view text) {
  ++cells_;
  bool read = add_without_format(text);
  for (Candidate& candidate : formatted_) {
    const Reading<model::Time> reading = candidate.reader.read(text, order_, digits_, 0);
    if (reading.problem != nullptr) continue;
    candidate.count(reading.value);
    read = true;
  }
  std::erase_if(formatted_,
                [this](const Candidate& one) { return cells_ > 2 * one.found.times + kPatience; });
  return read;
}

std::optional<TimeProfile::Verdict> TimeProfile::verdict(bool prefers_day_first) const {
  Verdict best = plain_.found;
  best.order = order_.settled();
  if (best.order != Choice::kOpen) best.times += unclear_;
  if (digits_.settled() != Choice::kOpen)
    best.spelling = digits_.settled() == Choice::kEpoch ? Spelling::kEpoch : Spelling::kDigits;

  const bool year_may_lead = best.times != 0 && std::ranges::any_of(formatted_, [&](const Candidate& one) {
                               return one.found.format == kYearFirst && one.found.times >= best.times;
                             });
  std::vector<Verdict> better;
  for (const Candidate& candidate : formatted_) {
    if (candidate.found.times + (year_may_lead ? 1 : 0) > best.times) better.push_back(candidate.found);
  }
  std::ranges::stable_sort(better, std::greater(), [&](const Verdict& one) {
    // The month is often first between slashes, and rarely between anything else.
    const bool day_first = prefers_day_first || one.format.find('/') == std::string::npos;
    const bool usual = one.format.starts_with("%y") || one.format.starts_with("%d") == day_first;
    return std::tuple(one.times, one.first / model::kDay - one.last / model::kDay, one.format != kYearFirst,
                      usual);
  });
  if (!better.empty()) best = better.front();
  if (better.size() > 1 && better[1].times == best.times && best.spelling != Spelling::kClock)
    best.other_format = better[1].format;
  return best.times == 0 ? std::nullopt : std::optional(best);
}

}  // namespace semcep::connectors
