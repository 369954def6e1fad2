#include "tests/twin/answer.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "tests/twin/matcher.h"
#include "tests/twin/text.h"

namespace semcep::twin {
namespace {

constexpr std::size_t kMostEvents = 150;

std::string json_object(const Event& event) {
  std::vector<std::string> members;
  members.reserve(event.attributes.size());
  for (const auto& [name, value] : event.attributes)
    members.push_back(fmt::format(R"("{}":{})", name, json(value)));
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

std::string json_array(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

// What a match shows without SELECT. No alias is shared there.
std::string aliases_as_json(const ComplexEvent& statement, const Picks& picks) {
  std::string text;
  for (std::size_t index = 0; index < statement.steps.size(); ++index) {
    const Step& step = statement.steps[index];
    if (step.negated) continue;
    std::vector<std::string> objects;
    for (const Pick& pick : picks) {
      if (pick.step == index) objects.push_back(json_object(*pick.event));
    }
    const std::string single = objects.empty() ? "null" : objects.front();
    text += fmt::format(R"(,"{}":{})", step.alias, step.repeated ? json_array(objects) : single);
  }
  return text;
}

std::map<std::vector<Value>, Solutions> rows_of(const ComplexEvent& statement, const Match& match) {
  std::map<std::vector<Value>, Solutions> rows;
  for (const Solution& solution : match.solutions) {
    std::vector<Value> key;
    key.reserve(statement.for_each.size());
    for (const std::string& variable : statement.for_each) key.push_back(solution.at(variable));
    rows[key].push_back(solution);
  }
  return rows;
}

class Replay {
 public:
  explicit Replay(const Scenario& scenario) : scenario_(scenario) {
    int input = 0;  // equal times go by stream, then by arrival
    for (const Stream& stream : scenario.streams) {
      for (const Record& record : stream.records) {
        Event event{{record.time, input++}, {stream.name}, {{"time", time_text(record.time)}}};
        for (const std::string& name : stream.attributes)
          event.attributes.emplace_back(name, record.attributes.at(name));
        add(event);
        clock_ = std::max(clock_, record.time);
      }
      clock_ = std::max(clock_, stream.last_heartbeat.value_or(0));
    }
  }

  std::string answer() && {
    for (int index = 0; index < std::ssize(scenario_.complex_events); ++index) detect(index);
    std::string text;
    for (const auto& [place, line] : lines_) text += line;
    return text;
  }

 private:
  void add(Event event) {
    for (const auto& [name, step] : scenario_.logical_events) {
      if (!event.sources.contains(step.source)) continue;
      const ComplexEvent one_step{.steps = {step}};
      const Picks picks = {{.event = &event}};
      if (!Conditions(one_step, scenario_.knowledge, picks).of_match().empty()) event.sources.insert(name);
    }
    events_.push_back(std::move(event));
  }

  void detect(int index) {
    if (events_.size() > kMostEvents) throw TooLarge();
    std::ranges::sort(events_, {}, &Event::place);
    const std::vector<Event> events = events_;
    const ComplexEvent& statement = scenario_.complex_events[index];
    for (const Match& match : find_matches(scenario_, index, events)) {
      if (match.has_deadline && match.moment.time >= clock_ && !scenario_.close_windows) continue;
      for (const auto& [key, solutions] : rows_of(statement, match)) report(index, match, solutions);
    }
  }

  // A row is a line of the output and an event for later statements.
  void report(int index, const Match& match, const Solutions& solutions) {
    const ComplexEvent& statement = scenario_.complex_events[index];
    const std::string time = time_text(match.moment.time);
    const std::string start = time_text(match.picks.front().time());
    const Place place{match.moment.time, match.moment.input, index, static_cast<int>(lines_.size())};
    Event event{place, {statement.name}, {{"time", time}, {"start", start}}};
    std::string line = fmt::format(R"({{"event":"{}","time":"{}","start":"{}")", statement.name, time, start);
    const auto add_single = [&](const std::string& name, const Value& value) {
      event.attributes.emplace_back(name, value);
      line += fmt::format(R"(,"{}":{})", name, json(value));
    };
    for (const auto& [name, expression] : statement.columns) {
      if (expression.kind != Expression::Kind::kVariable) {
        add_single(name,
                   Conditions(statement, scenario_.knowledge, match.picks).value_of(expression, solutions));
      } else if (std::ranges::count(statement.for_each, name) > 0) {
        add_single(name, solutions.front().at(name));
      } else {
        std::vector<std::string> items;
        for (const Value& value : values_of(name, solutions)) items.push_back(json(value));
        line += fmt::format(R"(,"{}":{})", name, json_array(items));
      }
    }
    if (statement.columns.empty()) line += aliases_as_json(statement, match.picks);
    lines_[place] = line + "}\n";
    add(event);
  }

  const Scenario& scenario_;
  std::vector<Event> events_;
  Seconds clock_ = 0;
  std::map<Place, std::string> lines_;
};

}  // namespace

std::optional<std::string> answer_of(const Scenario& scenario) {
  try {
    return Replay(scenario).answer();
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace semcep::twin
