#include "patterns/syntax/rule_grammar.h"

#include <algorithm>
#include <array>

#include "patterns/syntax/rule_reader.h"
#include "sparql/analysis.h"
#include "sparql/functions/tracking.h"

namespace semcep::patterns::syntax {
namespace {

using sparql::Function;
using Effect = patterns::Rule::Effect;
using Op = RuleWindow::Op;

// The longer of two that begin alike comes first.
constexpr std::array<std::pair<std::string_view, Function>, 8> kComparisons{
    {{"<=", Function::kLessOrEqual},
     {">=", Function::kGreaterOrEqual},
     {"!=", Function::kNotEqual},
     {"<>", Function::kNotEqual},
     {"==", Function::kEqual},
     {"<", Function::kLess},
     {">", Function::kGreater},
     {"=", Function::kEqual}}};
constexpr std::array<std::pair<std::string_view, Effect>, 3> kOperations{
    {{"add", Effect::kAdd}, {"remove", Effect::kRemove}, {"update", Effect::kUpdate}}};

class RuleParser {
 public:
  RuleParser(const sparql::ParseContext& context, std::size_t offset, RuleList& list)
      : reader_(context, offset), list_(list) {}

  std::size_t block() {
    reader_.expect("{", "'{' or a clause", "after CLOCK come TAKES, DELAY, ON BUSY, FEEDBACK and FROM");
    while (!reader_.take("}")) statement();
    list_.wording += reader_.wording();
    return reader_.place().offset;
  }

  void whole_text() {
    while (!reader_.at_end()) statement();
    list_.wording += reader_.wording();
  }

 private:
  void statement() { reader_.take("#show") ? list_.shows.push_back(show()) : list_.rules.push_back(rule()); }

  Show show() {
    const std::size_t begin = reader_.next();
    const std::optional<std::string> predicate = reader_.name();
    if (!predicate) reader_.fail("a predicate", "as in #show alarm/1.");
    reader_.expect("/", "'/' and the number of its arguments");
    const sparql::Node arity = reader_.amount();
    if (arity.constant.kind() != model::Kind::kInteger || arity.constant.as_integer() < 0)
      throw model::SyntaxError({arity.span, "this is no number of arguments", "as in #show alarm/1."});
    Show found{*predicate, static_cast<std::size_t>(arity.constant.as_integer()), *predicate,
               reader_.span_from(begin)};
    if (reader_.take("as")) {
      const std::optional<std::string> name = reader_.name();
      if (!name) reader_.fail("a name");
      found.name = *name;
    }
    reader_.expect(".");
    return found;
  }

  Rule rule() {
    Rule found;
    if (!reader_.sees(":-") && !reader_.sees("{") && !reader_.at_end() && !starts_atom()) {
      found.weight = reader_.term().term;
      reader_.expect(
          "~", "'~' after a weight",
          "a head is one atom, such as alarm(X), or {alarm(X)} for a choice; it has no '-' or bounds");
    }
    if (!reader_.sees(":-")) head(found);
    if (reader_.take(":-")) {
      do {
        if (found.literals.size() + found.comparisons.size() + found.tests.size() == kLongestBody)
          reader_.fail("the end of the rule", "a body has at most 100 parts");
        body_part(found);
      } while (reader_.take(","));
      reader_.expect(".", "',' or '.'",
                     reader_.sees(";") ? "join with ',', and give each alternative a rule" : "");
    } else {
      reader_.expect(
          ".", "':-' or '.'",
          reader_.sees(";") || reader_.sees("|") ? "a head is one atom; write p :- not q. q :- not p." : "");
    }
    found.variables = reader_.take_variables();
    return found;
  }

  void head(Rule& rule) {
    if (!rule.weight && reader_.take("{")) rule.effect = Effect::kChoose;
    const RuleReader::Place before = reader_.place();
    for (const auto& [keyword, effect] : kOperations) {
      if (rule.effect != Effect::kConclude || !reader_.take(keyword)) continue;
      if (reader_.take("(")) {
        rule.effect = effect;
        rule.head = atom("the fact to change");
        return reader_.expect(")");
      }
      reader_.go_back(before);
    }
    rule.head = atom("a rule or '}'");
    if (reader_.take("at")) rule.head->time = reader_.term();
    if (rule.effect == Effect::kChoose) reader_.expect("}", "'}'", "a choice has one atom");
  }

  // A word is a term if an operator follows it.
  bool starts_atom() {
    const RuleReader::Place before = reader_.place();
    bool is_atom = reader_.qualifier().has_value();
    if (const std::optional<std::string> name = is_atom ? std::nullopt : reader_.name()) {
      const auto sees = [this](std::string_view mark) { return reader_.sees(mark); };
      is_atom = sees("(") ? !sparql::is_tracking_function(*name) || !call_is_operand() : !sees_operator();
    }
    reader_.go_back(before);
    return is_atom;
  }

  bool sees_operator() {
    return std::ranges::any_of(std::array{"<", ">", "=", "!=", "+", "-", "*", "/", "\\", "~", ".."},
                               [this](std::string_view mark) { return reader_.sees(mark); });
  }

  bool call_is_operand() {
    arguments();
    return sees_operator();
  }

  std::vector<RuleTerm> arguments() {
    std::vector<RuleTerm> found;
    if (!reader_.take("(")) return found;
    while (!reader_.take(")")) {
      if (!found.empty()) reader_.expect(",", "',' or ')'");
      found.push_back(reader_.term());
    }
    return found;
  }

  RuleAtom atom(std::string_view what) {
    const std::size_t begin = reader_.next();
    RuleAtom found{.other = reader_.qualifier().value_or(sparql::Node())};
    const std::optional<std::string> name = reader_.name();
    if (!name) reader_.fail(what);
    found.name = *name;
    found.arguments = arguments();
    found.span = reader_.span_from(begin);
    return found;
  }

  void body_part(Rule& rule) {
    if (reader_.take("FILTER")) {
      reader_.expect("(");
      rule.tests.push_back({Test::Kind::kFilter, {reader_.sparql_expression()}});
      return reader_.expect(")");
    }
    if (reader_.take("BIND")) {
      reader_.expect("(");
      rule.tests.push_back({Test::Kind::kBind, {reader_.sparql_expression()}});
      reader_.expect("AS");
      rule.tests.back().target = reader_.variable();
      return reader_.expect(")");
    }
    const bool negated = reader_.take("not");
    if (reader_.sees("not")) reader_.fail("an atom", "give the inner negation a rule of its own");
    starts_atom() ? rule.literals.push_back(literal(negated))
                  : rule.comparisons.push_back(comparison(negated));
  }

  RuleLiteral literal(bool negated) {
    RuleLiteral found{atom("an atom"), negated};
    if (reader_.take("at")) {
      found.op = Op::kAt;
      found.atom.time = reader_.term();
    } else if (reader_.take("always")) {
      found.op = Op::kAlways;
    } else if (reader_.take("in") || reader_.sees("[")) {
      found.op = Op::kSometime;
    } else {
      return found;
    }
    reader_.expect("[", "a window such as [3 sec]");
    found.length = reader_.amount();
    found.counts_events = reader_.take_count_mark();
    reader_.expect("]", "']'", "the units are ms, sec, min, h and d, and # counts events");
    return found;
  }

  Comparison comparison(bool negated) {
    Comparison found{reader_.term()};
    const auto* const spelled =
        std::ranges::find_if(kComparisons, [this](const auto& each) { return reader_.take(each.first); });
    if (spelled == kComparisons.end())
      reader_.fail("a comparison", "an atom starts with the name of its predicate");
    found.op = negated ? opposite(spelled->second) : spelled->second;
    found.right = reader_.term();
    return found;
  }

  static Function opposite(Function op) {
    switch (op) {
      case Function::kEqual: return Function::kNotEqual;
      case Function::kNotEqual: return Function::kEqual;
      case Function::kLess: return Function::kGreaterOrEqual;
      case Function::kLessOrEqual: return Function::kGreater;
      case Function::kGreater: return Function::kLessOrEqual;
      default: return Function::kLess;
    }
  }

  RuleReader reader_;
  RuleList& list_;
};

}  // namespace

RuleList parse_rule_block(const sparql::ParseContext& context, std::size_t& offset) {
  RuleList list{.begin = offset};
  offset = RuleParser(context, offset, list).block();
  return list;
}

void parse_rules(const sparql::ParseContext& context, RuleList& list) {
  RuleParser(context, 0, list).whole_text();
}

}  // namespace semcep::patterns::syntax
