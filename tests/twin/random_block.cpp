#include "tests/twin/random_block.h"

#include <algorithm>
#include <set>

namespace semcep::twin {
namespace {

using Kind = Expression::Kind;

TriplePattern triple(const Expression& subject, const std::string& predicate, const Expression& object) {
  return {subject, constant(predicate), object};
}

Expression random_comparison(std::vector<Expression> operands, Dice& dice) {
  return operation(dice.one_of({"=", "=", "!=", "<", "<=", ">", ">="}), std::move(operands));
}

class BlockMaker {
 public:
  BlockMaker(ComplexEvent& event, std::size_t index, Dice& dice)
      : step_(event.steps[index]), suffix_(std::to_string(index)), dice_(dice) {
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      const Step& other = event.steps[earlier];
      const Pattern::Op op = group_of(event.pattern, earlier, index).op;
      if (other.negated || op == Pattern::Op::kOr || (op != Pattern::Op::kSeq && other.repeated)) continue;
      visible_.push_back(&other);
      if (op == Pattern::Op::kSeq) finished_.push_back(&other);
    }
  }

  void make() {
    if (dice_.chance(50)) add_triples();
    for (int count = dice_.one_of({0, 0, 0, 1, 1, 1, 1, 2}); count > 0; --count) {
      step_.block.filters.push_back(filter());
    }
    if (step_.repeated) list_same();
  }

 private:
  // A name with the step's number is its own; the others join steps.
  Expression own_or_shared(const std::string& stem, int shared_percent) {
    return variable(dice_.chance(shared_percent) ? stem : stem + suffix_);
  }

  void add_triples() {
    std::vector<TriplePattern>& triples = step_.block.triples;
    const Expression company = own_or_shared("company", 20);
    triples.push_back(triple(company, ":ticker", attribute(step_.alias, "symbol")));
    if (dice_.chance(60)) triples.push_back(triple(company, ":sector", own_or_shared("sector", 75)));
    if (dice_.chance(15)) triples.push_back(triple(company, ":sector", constant(":Sector0")));
    if (dice_.chance(25)) {
      const bool may_share = company.name != "company" && dice_.chance(50);
      const Expression customer = variable(may_share ? "company" : "company_supplied" + suffix_);
      triples.push_back(triple(company, ":supplies", customer));
      if (!finished_.empty() && dice_.chance(50)) {
        triples.push_back(triple(customer, ":ticker", attribute(dice_.one_of(finished_)->alias, "symbol")));
      }
    }
    if (dice_.chance(10)) {
      step_.block.alternatives = {triple(company, ":sector", own_or_shared("sector", 75)),
                                  triple(company, ":rating", own_or_shared("rating", 50))};
    }
    if (dice_.chance(35)) {
      (dice_.chance(75) ? step_.block.optional : triples)
          .push_back(triple(company, ":rating", own_or_shared("rating", 50)));
    }
  }

  Expression filter() {
    if (dice_.chance(80)) return test();
    return operation(dice_.one_of({"&&", "||"}), {test(), test()});
  }

  Expression test() {
    if (step_.repeated && step_.most > 1 && dice_.chance(40)) return test_of_previous();
    if (const auto names = visible_variables(); !names.empty() && dice_.chance(25))
      return test_of_variable(names);
    if (!visible_.empty() && dice_.chance(65)) return test_across_steps(*dice_.one_of(visible_));
    if (dice_.chance(25)) return operation("!=", {attribute(step_.alias, "symbol"), constant("A")});
    return random_test_of(own_number(), dice_);
  }

  Expression own_number() { return attribute(step_.alias, dice_.one_of({"price", "volume"})); }

  Expression test_of_previous() {
    Expression previous = function("PREV", {own_number()});
    if (dice_.chance(30)) {
      previous.operands.push_back(finished_.empty() ? constant(2.0)
                                                    : attribute(dice_.one_of(finished_)->alias, "price"));
    }
    return random_comparison({own_number(), previous}, dice_);
  }

  Expression test_across_steps(const Step& other) {
    if (dice_.chance(35)) {
      const std::string name = dice_.one_of({"symbol", "desk"});
      return operation(dice_.one_of({"=", "=", "!=", "<"}),
                       {attribute(step_.alias, name), attribute(other.alias, name)});
    }
    Expression theirs = random_number_of(other, dice_);
    if (dice_.chance(20)) theirs = function("COALESCE", {theirs, constant(2.0)});
    if (dice_.chance(15)) theirs = operation("+", {theirs, constant(1.0)});
    if (dice_.chance(10)) return random_test_of(theirs, dice_);
    return dice_.chance(50) ? random_comparison({own_number(), theirs}, dice_)
                            : random_comparison({theirs, own_number()}, dice_);
  }

  Expression test_of_variable(const std::vector<std::string>& names) {
    const Expression chosen = variable(dice_.one_of(names));
    if (chosen.name.starts_with("rating")) {
      const Expression bound = function("BOUND", {chosen});
      if (dice_.chance(40)) return dice_.chance(50) ? bound : function("!", {bound});
      return random_comparison({chosen, own_number()}, dice_);
    }
    const bool is_sector = chosen.name.starts_with("sector");
    if (!is_sector && dice_.chance(40)) return test_of_existence(chosen, names);
    std::vector<Expression> peers = {constant(is_sector ? ":Sector1" : ":Company1")};
    for (const std::string& name : names) {
      if (name != chosen.name && name.starts_with(is_sector ? "sector" : "company"))
        peers.push_back(variable(name));
    }
    return operation(dice_.one_of({"=", "!=", "!="}), {chosen, dice_.one_of(peers)});
  }

  Expression test_of_existence(const Expression& company, const std::vector<std::string>& names) {
    std::vector<TriplePattern> choices = {triple(company, ":sector", constant(":Sector1")),
                                          triple(company, ":rating", attribute(step_.alias, "volume"))};
    for (const Step* other : visible_)
      choices.push_back(triple(company, ":ticker", attribute(other->alias, "symbol")));
    for (const std::string& name : names) {
      if (name.starts_with("sector")) choices.push_back(triple(company, ":sector", variable(name)));
    }
    const TriplePattern chosen = dice_.one_of(choices);
    const Expression exists = function("EXISTS", {chosen.begin(), chosen.end()});
    return dice_.chance(50) ? exists : function("!", {exists});
  }

  [[nodiscard]] std::vector<std::string> visible_variables() const {
    std::vector<std::string> names = variables_of(step_.block);
    for (const Step* other : visible_) {
      for (const std::string& name : variables_of(other->block)) {
        if (!is_fresh(*other, name)) names.push_back(name);
      }
    }
    return names;
  }

  // Only a variable listed after SAME may occur in another block.
  void list_same() {
    std::set<std::string> same;
    for (const std::string& name : variables_of(step_.block)) {
      if (!name.ends_with(suffix_) || dice_.chance(20)) same.insert(name);
    }
    for (const Expression& filter : step_.block.filters) {
      for (const Expression* part : parts_of(filter)) {
        if (part->kind == Kind::kVariable && !binds(step_.block, part->name)) same.insert(part->name);
      }
    }
    step_.same.assign(same.begin(), same.end());
  }

  Step& step_;
  std::string suffix_;
  Dice& dice_;
  std::vector<const Step*> visible_;   // to a filter
  std::vector<const Step*> finished_;  // before this step begins, so visible to all of its block
};

}  // namespace

Expression constant(Value value) { return {.constant = std::move(value)}; }

Expression variable(const std::string& name) { return {.kind = Kind::kVariable, .name = name}; }

Expression attribute(const std::string& alias, const std::string& name) {
  return {.kind = Kind::kAttribute, .name = alias, .attribute = name};
}

Expression function(const std::string& name, std::vector<Expression> operands) {
  return {.kind = Kind::kFunction, .name = name, .operands = std::move(operands)};
}

Expression operation(const std::string& name, std::vector<Expression> operands) {
  return {.kind = Kind::kOperator, .name = name, .operands = std::move(operands)};
}

// Sums and extremes read `volume`, which every event has.
Expression random_number_of(const Step& step, Dice& dice) {
  Expression last = attribute(step.alias, dice.one_of({"price", "volume"}));
  if (!step.repeated || dice.chance(25)) return last;
  if (dice.chance(25)) return function("COUNT", {{.kind = Kind::kAlias, .name = step.alias}});
  if (dice.chance(30)) return function(dice.one_of({"FIRST", "LAST"}), {last});
  return function(dice.one_of({"SUM", "AVG", "MIN", "MAX"}), {attribute(step.alias, "volume")});
}

Expression random_test_of(const Expression& number, Dice& dice) {
  const std::string op = dice.one_of({"=", "!=", "<=", ">=", ">="});
  return operation(op, {number, constant(static_cast<double>(dice.between(1, 3)))});
}

void add_random_block(ComplexEvent& event, std::size_t step, Dice& dice) {
  BlockMaker(event, step, dice).make();
}

}  // namespace semcep::twin
