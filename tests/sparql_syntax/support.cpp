#include "tests/sparql_syntax/support.h"

#include <algorithm>
#include <array>

#include <catch2/catch.hpp>

#include "model/vocabulary.h"
#include "sparql/analysis.h"
#include "sparql/printer.h"
#include "sparql/syntax/functions.h"

namespace semcep::tests {
namespace {

using namespace sparql;

struct Outliner {
  const Variables& variables;
  const model::TermTable& terms;
  bool with_names;
  std::map<Slot, std::size_t> numbers;
  std::string out;

  void word(std::string_view text) { out.append(" ").append(text); }
  void all(const auto& items) {
    for (const auto& item : items) add(item);
  }
  void list(std::string_view head, const auto&... parts) {
    out.append(" (").append(head);
    (all(parts), ...);
    out += ')';
  }

  void add(model::Value value) {
    std::string text = value.is_bound() ? terms.to_ntriples(value) : "UNDEF";
    if (value.kind() == model::Kind::kInteger) text = terms.lexical_form(value);
    for (const auto& [prefix, start] : usual_prologue().prefixes) {
      const std::size_t at = text.find('<' + start);
      if (at == std::string::npos || text.back() != '>') continue;
      text.replace(at, start.size() + 1, prefix + ':').pop_back();
    }
    word(text);
  }

  void add(Slot slot) {
    const Variable& variable = variables[slot];
    if (variable.role == Variable::Role::kParameter) return word('@' + variable.name);
    if (variable.role == Variable::Role::kNamed && with_names) return word('?' + variable.name);
    word('_' + std::to_string(numbers.try_emplace(slot, numbers.size()).first->second));
  }

  void add(const Node& node) { node.is_variable() ? add(node.slot) : add(node.constant); }

  void add(const Path& path) {
    constexpr std::array kNames{"", "^", "/", "|", "*", "+", "?", "!"};
    if (path.op == Path::Op::kLink) return add(path.iri);
    list(kNames[static_cast<int>(path.op)], path.parts);
  }

  void add(const TriplePattern& triple) {
    add(triple.subject);
    triple.path ? add(*triple.path) : add(triple.predicate);
    add(triple.object);
    word(".");
  }

  void add(const Expression& expression) {
    if (expression.op == Expression::Op::kConstant) return add(expression.constant);
    if (expression.op == Expression::Op::kVariable) return add(expression.slot);
    std::string head = expression.op == Expression::Op::kExists ? "exists" : "call";
    for (const auto& each : syntax::functions()) {
      if (head == "call" && expression.op == Expression::Op::kCall && each.function == expression.function)
        head = each.name;
    }
    for (const auto& each : syntax::aggregates()) {
      if (expression.op == Expression::Op::kAggregate && each.aggregate == expression.aggregate)
        head = each.name;
    }
    list(head + (expression.distinct ? " distinct" : ""),
         std::span(&expression.constant, expression.constant.is_bound() ? 1 : 0), expression.arguments,
         expression.pattern);
  }

  void add(const Assignment& assignment) {
    if (!assignment.expression) return add(assignment.slot);
    list("as", std::span(&*assignment.expression, 1),
         std::span(&assignment.slot, assignment.slot != kNoSlot ? 1 : 0));
  }

  void add(const OrderKey& key) { list(key.descending ? "desc" : "asc", std::span(&key.expression, 1)); }

  void add(const Select& select) {
    if (select.distinct) word("distinct");
    all(select.projection);
    add(select.where);
    if (select.grouped) list("group", select.group_by);
    if (!select.having.empty()) list("having", select.having);
    all(select.order_by);
    if (select.limit) word("limit " + std::to_string(*select.limit));
    if (select.offset > 0) word("offset " + std::to_string(select.offset));
    if (select.values) add(*select.values);
  }

  void add(const Pattern& pattern) {
    constexpr std::array kNames{"bgp",    "join",   "leftjoin", "filter",  "union", "minus",
                                "extend", "values", "graph",    "service", "select"};
    const bool has_name = pattern.op == Pattern::Op::kGraph || pattern.op == Pattern::Op::kService;
    list(std::string(kNames[static_cast<int>(pattern.op)]) + (pattern.silent ? " silent" : ""),
         std::span(&pattern.name, has_name ? 1 : 0), pattern.triples, pattern.children, pattern.slots,
         pattern.expressions, pattern.rows.cells(), pattern.select);
  }
};

// Drops the column that the printer gives to a SELECT with none.
void drop_unused_columns(Pattern& pattern, const Variables& variables) {
  walk(pattern, {.pattern = [&](Pattern& inner) {
         for (Select& select : inner.select) {
           std::erase_if(select.projection, [&](const Assignment& column) {
             return variables[column.slot].name == "_never_bound";
           });
         }
       }});
}

}  // namespace

const Prologue& usual_prologue() {
  static const Prologue kPrologue{.prefixes = {{"", "http://example.org/"},
                                               {"xsd", std::string(model::xsd::kPrefix)},
                                               {"rdf", std::string(model::iri::kRdf)},
                                               {"math", std::string(model::iri::kMath)}}};
  return kPrologue;
}

std::string outline(const Pattern& pattern, const Variables& variables, const model::TermTable& terms,
                    bool with_names) {
  Outliner outliner{variables, terms, with_names};
  outliner.add(pattern);
  return outliner.out.substr(1);
}

Pattern as_subquery(const Query& query) { return {.op = Pattern::Op::kSelect, .select = {query.select}}; }

void check_round_trip(const Query& query, model::TermTable& terms) {
  Prologue prologue = usual_prologue();
  Pattern pattern = as_subquery(query);
  // Printed text takes the base of IRI() from its reader.
  walk(pattern, {.expression = [&](Expression& call) {
         if (call.function == Function::kIri && call.constant.is_bound())
           prologue.base = terms.text(call.constant);
       }});
  for (const Prologue* shortening : std::array<const Prologue*, 2>{nullptr, &prologue}) {
    const std::string text = to_sparql(pattern, {terms, written_names(query.variables), shortening});
    INFO(text);
    CHECK(text.find('\n') == std::string::npos);
    Query again = parse_query("ASK " + text, 0, terms, prologue);
    drop_unused_columns(again.select.where, again.variables);
    CHECK(outline(again.select.where, again.variables, terms, false) ==
          outline(pattern, query.variables, terms, false));
  }
}

Pattern Statement::group(std::string_view text) {
  offset = 0;
  Block block = parse_block(context(text), offset);
  return make_filter(std::move(block.body), std::move(block.filters));
}

}  // namespace semcep::tests
