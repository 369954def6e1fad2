#include "kb/endpoint/question.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "kb/endpoint/filters.h"
#include "model/lexical.h"
#include "sparql/printer.h"

namespace semcep::kb::endpoint {
namespace {

using model::Kind;
using model::Value;
using sparql::Node;
using sparql::Slot;

constexpr std::size_t kMaxSpellingsOfKey = 1024;
constexpr std::size_t kFewTriples = 3;

// Puts each triple after one that binds its subject or, failing that, its object. False if one has neither.
bool order_from(sparql::Slots reached, std::vector<sparql::TriplePattern>& triples) {
  for (auto next = triples.begin(); next != triples.end(); ++next) {
    const auto first_with_known = [&](Node sparql::TriplePattern::*end) {
      return std::find_if(next, triples.end(),
                          [&](const auto& triple) { return sparql::contains(reached, (triple.*end).slot); });
    };
    auto chosen = first_with_known(&sparql::TriplePattern::subject);
    if (chosen == triples.end()) chosen = first_with_known(&sparql::TriplePattern::object);
    if (chosen == triples.end()) return false;
    std::rotate(next, chosen, chosen + 1);
    reached = sparql::united(reached, sparql::mentioned(*next));
  }
  return true;
}

// In a triple, Virtuoso takes 1, 1.0 and true for one term.
bool is_matched_by_value(Value value) { return value.is_number() || value.kind() == Kind::kBoolean; }

bool confirms(Value witness, Value expected, const model::TermTable& terms) {
  if (!is_matched_by_value(expected)) return true;
  // A double may have been rounded on its way back.
  return expected.kind() == Kind::kDouble ? terms.datatype(witness) == terms.datatype(expected)
                                          : witness == expected;
}

// Whether every server sends `term` back as it was given.
bool is_echoed_intact(Value term, const model::TermTable& terms) {
  const auto is_safe = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return term.kind() == Kind::kString && std::ranges::all_of(terms.text(term), is_safe);
}

std::size_t number_in(Value cell, std::size_t first, std::size_t last) {
  if (cell.kind() != Kind::kInteger || std::cmp_less(cell.as_integer(), first) ||
      std::cmp_greater_equal(cell.as_integer(), last))
    throw MalformedResults("a row answers what was not asked");
  return static_cast<std::size_t>(cell.as_integer());
}

}  // namespace

Question::Question(const std::vector<Branch>& branches, sparql::Slots inputs, const model::Table& keys,
                   model::TermTable& terms)
    : inputs_(std::move(inputs)), keys_(keys), terms_(terms) {
  if (keys.width() == 1 &&
      std::ranges::all_of(keys.cells(), [&](Value key) { return is_echoed_intact(key, terms); })) {
    echoed_.emplace(1);
    for (const Value key : keys.cells()) echoed_->add(key);
  }
  for (Branch branch : branches) {
    is_in_order_ =
        branches.size() == 1 && branch.triples.size() > kFewTriples && order_from(inputs_, branch.triples);
    const Written& written = branches_.emplace_back(write(branch));
    width_ = std::max(width_, written.wanted + written.witnessed.size());
  }
}

std::size_t Question::column_of(Slot input) const {
  return std::ranges::find(inputs_, input) - inputs_.begin();
}

bool Question::needs_witness(const Node& object) const {
  if (!object.is_variable()) return is_matched_by_value(object.constant);
  for (std::size_t key = 0; sparql::contains(inputs_, object.slot) && key < keys_.size(); ++key) {
    if (is_matched_by_value(keys_[key][column_of(object.slot)])) return true;
  }
  return false;
}

// Inputs are ?k0..., the columns ?c0..., and what stays inside the branch has other names.
Question::Written Question::write(const Branch& branch) const {
  const sparql::Slots bound = sparql::mentioned(sparql::Pattern{.triples = branch.triples});
  const auto name = [&](Slot slot) {
    if (sparql::contains(inputs_, slot)) return fmt::format("?k{}", column_of(slot));
    const auto wanted = std::ranges::find(branch.wanted, slot);
    if (wanted != branch.wanted.end()) return fmt::format("?c{}", wanted - branch.wanted.begin());
    return fmt::format("?b{}v{}", branches_.size(), slot);
  };
  const sparql::PrintStyle style{terms_, name};
  const auto spell = [&](const Node& node) {
    return node.is_variable() ? name(node.slot) : sparql::to_sparql(node.constant, style);
  };

  Written written{.wanted = branch.wanted.size()};
  std::string filters;
  for (const sparql::TriplePattern& triple : branch.triples) {
    const std::string start = spell(triple.subject) + ' ' + spell(triple.predicate);
    std::string object = spell(triple.object);
    if (!triple.object.is_variable() && triple.object.constant.kind() == Kind::kString) {
      object = fmt::format("?b{}s{}", branches_.size(), &triple - branch.triples.data());
      filters += fmt::format("FILTER({} IN ({})) ", object,
                             fmt::join(spellings(triple.object.constant, terms_), ", "));
    }
    written.text += fmt::format("{} {} . ", start, object);
    if (needs_witness(triple.object)) {
      written.text += fmt::format("{} ?c{} . ", start, written.wanted + written.witnessed.size());
      written.witnessed.push_back(triple.object);
    }
  }
  const auto visible = [&](Slot slot) {
    return sparql::contains(bound, slot) && !sparql::contains(inputs_, slot) ? name(slot) : "";
  };
  for (const sparql::Expression& filter : branch.filters) {
    if (const auto test = relaxed_filter(filter, visible, terms_)) filters += "FILTER(" + *test + ") ";
  }
  if (branch.graph.is_variable() || branch.graph.constant.is_bound())
    written.text = fmt::format("GRAPH {} {{ {}}} ", spell(branch.graph), written.text);
  written.text += filters;
  return written;
}

Value Question::key_number(Value cell) const {
  if (!echoed_) return cell;
  const auto number = echoed_->find(cell);
  return number ? Value::integer(static_cast<std::int64_t>(*number)) : Value();
}

// Keys are numbered, because a server need not spell a term as it was sent. Plain strings go without, as a
// second column beside them makes Virtuoso nine times slower.
std::string Question::values(std::size_t first, std::size_t last) const {
  if (echoed_) {
    std::string text = "VALUES ?k0 { ";
    for (const Value key : keys_.cells().subspan(first, last - first))
      text += fmt::format("{} ", fmt::join(spellings(key, terms_), " "));
    return text + "} ";
  }
  std::string text = "VALUES (?key";
  for (std::size_t column = 0; column < inputs_.size(); ++column) text += fmt::format(" ?k{}", column);
  text += ") { ";
  for (std::size_t key = first; key < last; ++key) {
    std::vector<std::string> rows{std::to_string(key)};
    for (const Value term : keys_[key]) {
      std::vector<std::string> longer;
      for (const std::string& spelling : spellings(term, terms_)) {
        for (const std::string& row : rows) longer.push_back(fmt::format("{} {}", row, spelling));
      }
      rows = std::move(longer);
      if (rows.size() > kMaxSpellingsOfKey)
        throw model::DataError("a pattern joins more than 10 strings at once to an endpoint's triples");
    }
    text += fmt::format("({}) ", fmt::join(rows, ") ("));
  }
  return text + "} ";
}

QueryText Question::text(std::size_t first, std::size_t last, bool with_digits) const {
  QueryText query{.text = "SELECT DISTINCT", .is_in_order = is_in_order_};
  const auto project = [&](const std::string& column, const std::string& expression = {}) {
    query.text += expression.empty() ? " ?" + column : fmt::format(" ({} AS ?{})", expression, column);
    query.columns.push_back(column);
  };
  for (std::size_t column = 0; column < width_; ++column) project(fmt::format("c{}", column));
  if (!inputs_.empty()) project(echoed_ ? "k0" : "key");
  if (has_tag()) project("branch");
  // Of every value: an IF that picks out the numbers can hang Virtuoso.
  for (std::size_t column = 0; with_digits && column < width_; ++column)
    project(fmt::format("d{}", column), fmt::format("STR(?c{})", column));

  query.text += " WHERE { " + (inputs_.empty() ? "" : values(first, last));
  for (std::size_t number = 0; number < branches_.size(); ++number) {
    const std::string& text = branches_[number].text;
    query.text +=
        has_tag() ? fmt::format("{}{{ {}BIND({} AS ?branch) }} ", number > 0 ? "UNION " : "", text, number)
                  : text;
  }
  query.text += '}';
  return query;
}

bool Question::is_exact() const {
  return std::ranges::all_of(branches_, [](const Written& branch) { return branch.witnessed.empty(); });
}

std::optional<Question::Solution> Question::read(std::span<Value> row, std::size_t first,
                                                 std::size_t last) const {
  Solution solution;
  std::size_t next = width_;
  if (!inputs_.empty()) solution.key = number_in(key_number(row[next++]), first, last);
  if (has_tag()) solution.branch = number_in(row[next++], 0, branches_.size());
  const Written& branch = branches_[solution.branch];
  const std::span<const Value> digits = row.subspan(next);
  for (std::size_t column = 0; column < branch.wanted + branch.witnessed.size(); ++column) {
    if (!row[column].is_bound()) throw MalformedResults("a row lacks a value");
    if (digits.empty() || row[column].kind() != Kind::kDouble || !digits[column].is_bound()) continue;
    if (const auto exact = model::parse_double(terms_.lexical_form(digits[column])))
      row[column] = Value::real(*exact);
  }
  for (std::size_t i = 0; i < branch.witnessed.size(); ++i) {
    const Node& object = branch.witnessed[i];
    const Value expected =
        object.is_variable() ? keys_[solution.key][column_of(object.slot)] : object.constant;
    if (!confirms(row[branch.wanted + i], expected, terms_)) return std::nullopt;
  }
  solution.values = row.first(branch.wanted);
  return solution;
}

}  // namespace semcep::kb::endpoint
