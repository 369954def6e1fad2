#include <limits>

#include <fmt/core.h>

#include "model/text.h"
#include "sparql/syntax/translator.h"

namespace semcep::sparql::syntax {
namespace {

using model::Value;
using Scope = WrittenWindow::Scope;
using Unit = WindowSize::Unit;

bool spells(const Tree& tree, std::string_view keyword) {
  return model::equal_ignoring_case(tree.text, keyword);
}

StreamOperator operator_of(const Tree& keyword) {
  if (spells(keyword, "RSTREAM")) return StreamOperator::kRelation;
  return spells(keyword, "ISTREAM") ? StreamOperator::kInsertions : StreamOperator::kDeletions;
}

model::Duration as_duration(Value amount, const Tree& written) {
  if (amount.kind() != model::Kind::kDuration) {
    fail(written.span, "this needs a duration",
         "give it a unit, as in 500ms, 30s or PT5M; a count is written [TRIPLES 10] or [EVENTS 10]");
  }
  if (amount.as_duration() < 0) fail(written.span, "this duration is negative", "leave out the sign");
  return amount.as_duration();
}

std::int64_t as_count(Value amount, const Tree& written) {
  if (amount.kind() != model::Kind::kInteger || amount.as_integer() < 1)
    fail(written.span, "this needs a count", "write a whole number from 1 up");
  return amount.as_integer();
}

}  // namespace

WindowedQuery Translator::windowed_query(const Tree& form) {
  if (form.kind == Kind::kDescribe)
    fail(form.span, "DESCRIBE cannot be a continuous query", "write SELECT, CONSTRUCT or ASK");
  WindowedQuery windowed{.span = form.span};
  const Scoped inside(windowed_, &windowed);
  for (const Tree& clause : form.children) {
    if (clause.kind == Kind::kReports) windowed.reports = operator_of(clause);
    if (clause.kind == Kind::kFromWindow) windowed.windows.push_back(window_of(clause));
    if (clause.kind == Kind::kFrom) windowed.from.push_back(term(clause.children.front()));
  }
  windowed.query = query(form);
  return windowed;
}

Pattern Translator::in_window(const Tree& tree) {
  Pattern located{.op = Pattern::Op::kGraph, .span = tree.span};
  if (tree.kind == Kind::kWindow) {
    located.name = windowed_->window_names.emplace_back(term(tree.children.front()));
  } else {
    const auto number = static_cast<std::int64_t>(windowed_->windows.size());
    located.name = {.constant = Value::integer(number), .span = tree.children.front().span};
    windowed_->windows.push_back(window_of(tree));
  }
  located.children.push_back(group(tree.children.back()));
  return located;
}

WrittenWindow Translator::window_of(const Tree& clause) {
  const Tree& stream = clause.find(Kind::kStream)->children.front();
  WrittenWindow window{.span = clause.span};
  window.stream = stream.kind == Kind::kName ? Node{kNoSlot, context_.terms.string(stream.text), stream.span}
                                             : term(stream);
  if (!window.stream.constant.is_interned())
    fail(stream.span, "a stream is a name or an IRI",
         "a PARAM that stands for one is declared before its use");
  if (const Tree* extent = clause.find(Kind::kExtent)) window.size = window_size(*extent);
  if (const Tree* timed = clause.find(Kind::kTimed)) window.time = term(timed->children.front());
  if (clause.kind == Kind::kStreamGroup) window.scope = Scope::kGroup;
  if (const Tree* name = clause.find(Kind::kWindowName)) {
    window.scope = Scope::kNamedGraph;
    window.name = name->children.empty() ? window.stream : term(name->children.front());
  }
  return window;
}

WindowSize Translator::window_size(const Tree& extent) {
  const Tree& unit = extent.children.front();
  WindowSize size;
  if (spells(unit, "ALL")) {
    size = {Unit::kEvents, std::numeric_limits<std::int64_t>::max()};
  } else if (spells(unit, "TRIPLES") || spells(unit, "EVENTS")) {
    size = {spells(unit, "TRIPLES") ? Unit::kTriples : Unit::kEvents,
            as_count(amount(extent.children[1]), extent.children[1])};
  } else if (!spells(unit, "NOW")) {
    const Tree& range = unit.kind == Kind::kDuration ? unit : extent.children[1];
    size.length = as_duration(amount(range), range);
  }

  const Tree* step = extent.find(Kind::kStep);
  if (step == nullptr) return size;
  const bool tumbles = step->children.empty();
  if (tumbles && spells(unit, "ALL"))
    fail(step->span, "a window without an end cannot tumble", "write a STEP");
  const Value given = tumbles ? Value() : amount(step->children.front());
  if (size.unit != Unit::kTime && given.kind() != model::Kind::kDuration) {
    size.stride = tumbles ? size.length : as_count(given, *step);
    return size;
  }
  size.step = tumbles ? size.length : as_duration(given, *step);
  if (size.step == 0) fail(step->span, "this step is empty", "write a duration longer than 0, such as 1s");
  return size;
}

Value Translator::amount(const Tree& tree) {
  const Node node = term(tree);
  if (node.is_variable()) {
    fail(tree.span, "the size of a window cannot be a variable",
         fmt::format("to set it from outside, declare PARAM {0} = ... and write ${0}",
                     model::printable(tree.text)));
  }
  return context_.terms.denoted(node.constant);
}

}  // namespace semcep::sparql::syntax
