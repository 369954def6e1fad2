#include "kb/endpoint/estimates.h"

#include <algorithm>

#include <fmt/format.h>

#include "kb/endpoint/filters.h"

namespace semcep::kb::endpoint {
namespace {

using model::Value;

constexpr int kSampled = 20'000;
constexpr int kCounted = 10'000'000;
constexpr int kMaxFailures = 2;
// Guesses. Large, so that nobody fetches everything on their strength.
constexpr double kManyTriples = 1e7;
constexpr double kTriplesOfTerm = 1e5;

Value constant_of(const sparql::Node& node) { return node.is_variable() ? Value() : node.constant; }

}  // namespace

std::optional<std::vector<double>> Estimates::numbers(const QueryText& query) {
  if (failures_ >= kMaxFailures) return std::nullopt;
  const auto rows = client_.try_once(query);
  std::vector<double> found;
  for (const Value cell : rows && rows->size() == 1 ? (*rows)[0] : std::span<const Value>()) {
    const Value count = client_.context().terms.denoted(cell);
    if (count.kind() == model::Kind::kInteger && count.as_integer() >= 0) found.push_back(count.to_double());
  }
  if (rows && found.size() == rows->width()) return found;
  ++failures_;
  return std::nullopt;
}

std::optional<Estimates::Counts> Estimates::measure(const std::string& pattern) {
  const auto sample =
      numbers({fmt::format("SELECT (COUNT(*) AS ?n) (COUNT(DISTINCT ?s) AS ?ns) "
                           "(COUNT(DISTINCT ?o) AS ?no) WHERE {{ SELECT ?s ?o WHERE {{ {} }} LIMIT {} }}",
                           pattern, kSampled),
               {"n", "ns", "no"}});
  if (!sample) return std::nullopt;
  const Counts counts{(*sample)[0], (*sample)[1], (*sample)[2]};
  if (counts.triples < kSampled) return counts;
  const auto all =
      numbers({fmt::format("SELECT (COUNT(*) AS ?n) WHERE {{ SELECT ?s WHERE {{ {} }} LIMIT {} }}", pattern,
                           kCounted),
               {"n"}});
  const double scale = std::max(1.0, (all ? all->front() : kManyTriples) / counts.triples);
  return Counts{counts.triples * scale, counts.subjects * scale, counts.objects * scale};
}

Estimates::Counts Estimates::counts(Value subject, Value predicate, Value object) {
  // Not every server can be asked about these.
  if (subject.kind() == model::Kind::kTriple || object.kind() == model::Kind::kTriple)
    return {kTriplesOfTerm, kTriplesOfTerm, kTriplesOfTerm};
  const auto is_iri_or_free = [](Value term) { return !term.is_bound() || term.kind() == model::Kind::kIri; };
  if (!is_iri_or_free(subject) || !is_iri_or_free(predicate) || object.kind() == model::Kind::kBlank)
    return {};
  const model::TermTable& terms = client_.context().terms;
  const auto spell = [&](Value term, const char* variable) {
    return term.is_bound() ? spellings(term, terms).front() : variable;
  };
  const bool is_string = object.kind() == model::Kind::kString;
  std::string pattern = fmt::format("{} {} {}", spell(subject, "?s"), spell(predicate, "?p"),
                                    is_string ? "?o" : spell(object, "?o"));
  if (is_string) pattern += fmt::format(" FILTER(?o IN ({}))", fmt::join(spellings(object, terms), ", "));

  const std::lock_guard lock(mutex_);
  if (const auto found = known_.find(pattern); found != known_.end()) return found->second;
  const double guess = subject.is_bound() || object.is_bound() ? kTriplesOfTerm : kManyTriples;
  return known_[pattern] = measure(pattern).value_or(Counts{guess, guess, guess});
}

double Estimates::of(const sparql::TriplePattern& triple, bool subject_known, bool object_known) {
  const Value predicate = constant_of(triple.predicate);
  double rows = counts(constant_of(triple.subject), predicate, constant_of(triple.object)).triples;
  if (subject_known && triple.subject.is_variable())
    rows /= std::max(1.0, counts({}, predicate, {}).subjects);
  if (object_known && triple.object.is_variable()) rows /= std::max(1.0, counts({}, predicate, {}).objects);
  return rows;
}

}  // namespace semcep::kb::endpoint
