#include "tests/twin/random_scenario.h"

#include <algorithm>
#include <set>

#include "tests/twin/random_block.h"

namespace semcep::twin {
namespace {

using Op = Pattern::Op;

Value number(int value) { return static_cast<double>(value); }

// Two companies share the ticker A, and none has D.
std::vector<Fact> random_knowledge(Dice& dice) {
  const std::vector<std::string> tickers = {"A", "B", "C", "A"};
  std::vector<Fact> facts;
  for (std::size_t i = 0; i < tickers.size(); ++i) {
    const std::string company = ":Company" + std::to_string(i);
    facts.push_back({company, ":ticker", tickers[i]});
    for (int other = 0; other < 3; ++other) {
      if (dice.chance(55)) facts.push_back({company, ":sector", ":Sector" + std::to_string(other)});
      if (dice.chance(50)) facts.push_back({company, ":supplies", ":Company" + std::to_string(other)});
      if (dice.chance(25)) facts.push_back({company, ":rating", number(other + 1)});
    }
  }
  return facts;
}

Stream random_stream(Stream stream, int first_id, int length, Dice& dice) {
  Seconds time = 10;
  for (int id = first_id; id < first_id + length; ++id) {
    time += dice.one_of({0, 0, 0, 1, 1, 1, 1, 2, 3});
    stream.records.push_back(
        {time,
         {{"id", number(id)},
          {"symbol", dice.one_of<Value>({"A", "A", "A", "A", "B", "B", "B", "C", "C", "D", {}})},
          {"desk", dice.one_of<Value>({"east", "east", "east", "east", "west", "west", {}})},
          {"price", dice.one_of<Value>({1.0, 1.0, 2.0, 2.0, 2.5, 3.0, 3.0, {}})},
          {"volume", number(dice.between(1, 3))}}});
  }
  if (dice.chance(20)) stream.last_heartbeat = time + dice.between(0, 6);
  return stream;
}

class StatementMaker {
 public:
  StatementMaker(std::string name, std::vector<std::string> sources, Dice& dice)
      : event_{.name = std::move(name)}, sources_(std::move(sources)), dice_(dice) {}

  // A statement that is `read` by a later one gets the attributes of a stream as columns.
  ComplexEvent make(bool read) && {
    event_.policy = dice_.one_of({Policy::kNext, Policy::kNext, Policy::kAll, Policy::kAll, Policy::kStrict});
    event_.counts_events = dice_.chance(12);
    event_.window = event_.counts_events ? dice_.between(2, 6) : dice_.one_of({0, 1, 2, 3, 3, 4, 4, 5, 6});
    event_.pattern = pattern(dice_.one_of({1, 2, 2, 2, 3, 3, 3, 4, 5}));
    for (std::size_t step = 0; step < event_.steps.size(); ++step) add_random_block(event_, step, dice_);
    if (dice_.chance(30)) {
      event_.partition =
          dice_.one_of<std::vector<std::string>>({{"desk"}, {"desk"}, {"symbol"}, {"desk", "volume"}});
    }
    if (read) add_stream_columns();
    if (read || shares_alias_ || dice_.chance(90)) add_columns();
    add_clauses();
    for (Step& step : event_.steps) step.block_apart = !shares_alias_ && dice_.chance(4);
    return std::move(event_);
  }

 private:
  Pattern step(bool negated) {
    const std::size_t index = event_.steps.size();
    Step& step =
        event_.steps.emplace_back(Step{dice_.one_of(sources_), "e" + std::to_string(index), {}, negated});
    if (!negated && dice_.chance(22)) {
      constexpr int kAny = Step::kUnlimited;
      step.repeated = true;
      std::tie(step.least, step.most) = dice_.one_of<std::pair<int, int>>(
          {{1, kAny}, {1, kAny}, {0, kAny}, {0, 1}, {0, 1}, {2, 2}, {1, 2}, {0, 2}, {2, kAny}});
    }
    return {.step = index};
  }

  // Has `size` positive steps.
  Pattern pattern(int size) {
    if (size == 1 && dice_.chance(88)) return step(false);
    Pattern group{
        .op = dice_.one_of({Op::kSeq, Op::kSeq, Op::kSeq, Op::kSeq, Op::kAnd, Op::kAnd, Op::kOr, Op::kSim})};
    if (size == 1) group.op = dice_.one_of({Op::kSeq, Op::kSeq, Op::kAnd});
    for (int left = size; left > 0;) {
      if (dice_.chance(12)) add_negation(group);
      const int part = size > 2 && dice_.chance(40) ? dice_.between(1, std::min(left, size - 1)) : 1;
      add_operand(group, size == 1 ? step(false) : pattern(part));
      left -= part;
      if (event_.counts_events) require_last_operand(group);
    }
    if (!event_.counts_events && (group.operands.size() == 1 || dice_.chance(12))) add_negation(group);
    if (group.op == Op::kOr && dice_.chance(45)) share_alias(group);
    if (group.operands.size() > 1) return group;
    return {.step = group.operands.front().step};
  }

  // Under a count window, a NOT must be followed by an event, since it may need no deadline.
  void add_negation(Pattern& group) {
    const bool allowed = group.op == Op::kSeq || (group.op == Op::kAnd && !event_.counts_events);
    if (allowed) add_operand(group, step(true));
  }

  void require_last_operand(const Pattern& group) {
    const auto is_negated = [&](const Pattern& operand) {
      return operand.op == Op::kStep && event_.steps[operand.step].negated;
    };
    if (std::ranges::none_of(group.operands, is_negated)) return;
    for (std::size_t index = 0; index < event_.steps.size(); ++index) {
      Step& step = event_.steps[index];
      if (contains(group.operands.back(), index)) step.least = std::max(step.least, 1);
    }
  }

  void add_operand(Pattern& group, Pattern operand) {
    const bool has_anchor = !group.operands.empty() && !may_be_empty(group, event_.steps);
    if (group.op == Op::kSeq && has_anchor && dice_.chance(18)) operand.link = dice_.between(0, 3);
    const bool may_span = operand.op != Op::kStep || event_.steps[operand.step].most > 1;
    if (may_span && dice_.chance(25)) operand.window = dice_.between(0, 3);
    group.operands.push_back(std::move(operand));
  }

  void share_alias(const Pattern& choice) {
    const Step* first = nullptr;
    for (const Pattern& operand : choice.operands) {
      if (operand.op != Op::kStep || operand.window) continue;
      Step& step = event_.steps[operand.step];
      if (first == nullptr) first = &step;
      if (step.repeated == first->repeated) step.alias = first->alias;
    }
    shares_alias_ = true;
  }

  // One for each alias.
  [[nodiscard]] std::vector<Step> positive_steps() const {
    std::vector<Step> steps;
    for (const Step& step : event_.steps) {
      if (!step.negated && std::ranges::count(steps, step.alias, &Step::alias) == 0) steps.push_back(step);
    }
    return steps;
  }

  [[nodiscard]] std::set<std::string> positive_variables() const {
    std::set<std::string> names;
    for (const Step& step : event_.steps) {
      if (step.negated) continue;
      for (const std::string& name : variables_of(step.block)) names.insert(name);
    }
    return names;
  }

  // Some step that every match uses binds it, once and outside OPTIONAL.
  [[nodiscard]] bool is_always_bound(const std::string& name) const {
    std::vector<Step> steps = event_.steps;
    for (Step& step : steps) {
      if (is_fresh(step, name) || !binds({.triples = step.block.triples}, name)) step.least = 0;
    }
    return !may_be_empty(event_.pattern, steps);
  }

  void add_stream_columns() {
    for (const char* name : {"id", "symbol", "desk", "price", "volume"}) {
      Expression first_bound = function("COALESCE", {});
      for (const Step& step : positive_steps()) first_bound.operands.push_back(attribute(step.alias, name));
      event_.columns.push_back({name, first_bound});
    }
  }

  void add_columns() {
    for (const Step& step : positive_steps()) {
      const Expression id = attribute(step.alias, "id");
      event_.columns.push_back({step.alias + "_id", id});
      if (step.repeated) event_.columns.push_back({step.alias + "_ids", function("SUM", {id})});
      if (dice_.chance(30)) event_.columns.push_back({step.alias + "_number", random_number_of(step, dice_)});
    }
    for (const std::string& name : positive_variables()) {
      if (dice_.chance(15)) {
        event_.columns.push_back(
            {name + "_one", function(dice_.one_of({"COUNT", "MIN", "MAX"}), {variable(name)})});
      }
      if (dice_.chance(35)) continue;
      event_.columns.push_back({name, variable(name)});
      if (is_always_bound(name) && dice_.chance(20)) event_.for_each.push_back(name);
    }
  }

  void add_clauses() {
    const std::set<std::string> names = positive_variables();
    if (dice_.chance(12)) {
      event_.having = random_test_of(random_number_of(dice_.one_of(positive_steps()), dice_), dice_);
    } else if (!names.empty() && event_.for_each.empty() && dice_.chance(6)) {
      event_.having = random_test_of(function("COUNT", {variable(*names.rbegin())}), dice_);
    }
    event_.longest = !event_.counts_events && dice_.chance(12);
    event_.consume = !event_.longest && dice_.chance(14);
    if (dice_.chance(12)) {
      event_.suppress = dice_.between(0, 3);
      if (dice_.chance(50))
        event_.suppress_by.push_back(attribute(dice_.one_of(positive_steps()).alias, "symbol"));
    }
  }

  ComplexEvent event_;
  std::vector<std::string> sources_;
  Dice& dice_;
  bool shares_alias_ = false;
};

LogicalEvent random_logical_event(const std::string& name, const std::string& source, Dice& dice) {
  ComplexEvent one_step{.steps = {{source, "t"}}};
  add_random_block(one_step, 0, dice);
  return {name, one_step.steps.front()};
}

}  // namespace

Scenario random_scenario(std::uint64_t seed) {
  Dice dice(seed);
  Scenario scenario{.knowledge = random_knowledge(dice), .close_windows = dice.chance(50)};
  std::vector<std::string> sources = {"ticks", "ticks"};
  const int length = dice.chance(12) ? dice.between(30, 60) : dice.between(8, 18);
  scenario.streams.push_back(
      random_stream({"ticks", {"id", "symbol", "desk", "price", "volume"}}, 1, length, dice));
  if (dice.chance(30)) {
    scenario.streams.push_back(
        random_stream({"news", {"volume", "desk", "id", "price", "symbol"}}, 101, dice.between(3, 9), dice));
    sources.emplace_back("news");
  }
  for (int statement = 0, count = dice.one_of({1, 1, 1, 1, 2, 2, 3}); statement < count; ++statement) {
    while (dice.chance(25)) {
      const std::string name = "Some" + std::to_string(scenario.logical_events.size());
      scenario.logical_events.push_back(random_logical_event(name, dice.one_of(sources), dice));
      sources.push_back(name);
    }
    const std::string name = "Found" + std::to_string(statement);
    const bool read = statement + 1 < count && dice.chance(75);
    scenario.complex_events.push_back(StatementMaker(name, sources, dice).make(read));
    if (read) sources.insert(sources.end(), 3, name);
  }
  return scenario;
}

}  // namespace semcep::twin
