// The W3C query evaluation suites of SPARQL 1.0, 1.1 and SPARQL-star, run from their manifests, on graphs in
// memory and in stores. The updates of SPARQL-star run on a store.
#include <set>

#include <catch2/catch.hpp>

#include "kb/store/dump.h"
#include "kb/store/load.h"
#include "kb/store/update.h"
#include "model/text.h"
#include "rdf/quad_printer.h"
#include "sparql/evaluate.h"
#include "sparql/operators.h"
#include "sparql/parser.h"
#include "sparql/results.h"
#include "tests/support/files.h"
#include "tests/w3c/datasets.h"
#include "tests/w3c/documents.h"

namespace semcep::tests {
namespace {

using model::Kind;
using model::TermTable;
using model::Value;
using sparql::Query;

// The tests that are known to fail, each with the reason.
using Exceptions = std::map<std::string, std::string>;

// Compares solutions up to a renaming of blank nodes. The suites spell computed numbers in no one way,
// so a number that is not in the data is compared by its datatype and value.
class Comparison {
 public:
  Comparison(const TermTable& terms, const Query& query)
      : terms_(terms), ordered_(query.form == Query::Form::kSelect && !query.select.order_by.empty()) {
    for (const sparql::Assignment& column : query.select.projection) {
      if (column.expression) computed_.insert(query.variables[column.slot].name);
    }
  }

  [[nodiscard]] bool same(const Solutions& actual, const Solutions& expected) const {
    return actual.size() == expected.size() && embeds(actual, expected, {});
  }

 private:
  using Renaming = std::map<model::TermId, model::TermId>;

  bool same(const Solution::value_type& actual, const Solution::value_type& expected,
            Renaming& renaming) const {
    const Value left = actual.second;
    const Value right = expected.second;
    if (actual.first != expected.first) return false;
    if (left.kind() == Kind::kTriple && right.kind() == Kind::kTriple) {
      return std::ranges::equal(terms_.parts(left), terms_.parts(right), [&](Value ours, Value theirs) {
        return same({"", ours}, {"", theirs}, renaming);
      });
    }
    if (left.kind() == Kind::kBlank && right.kind() == Kind::kBlank) {
      if (renaming.contains(left.id())) return renaming[left.id()] == right.id();
      const bool is_taken = std::ranges::count(renaming, right.id(), &Renaming::value_type::second) > 0;
      return !is_taken && renaming.emplace(left.id(), right.id()).second;
    }
    return left == right || (computed_.contains(actual.first) && terms_.denoted(left).is_number() &&
                             terms_.datatype(left) == terms_.datatype(right) &&
                             sparql::compare(sparql::Function::kEqual, left, right, terms_).as_boolean());
  }

  [[nodiscard]] bool embeds(std::span<const Solution> actual, const Solutions& expected,
                            const Renaming& renaming) const {
    if (actual.empty()) return true;
    for (std::size_t i = 0; i < (ordered_ ? 1 : expected.size()); ++i) {
      Renaming wider = renaming;
      if (!std::ranges::equal(actual.front(), expected[i],
                              [&](const auto& a, const auto& b) { return same(a, b, wider); }))
        continue;
      Solutions rest = expected;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
      if (embeds(actual.subspan(1), rest, wider)) return true;
      if (wider == renaming) return false;  // any other partner would do no better
    }
    return false;
  }

  const TermTable& terms_;
  bool ordered_;
  std::set<std::string> computed_;
};

Solutions solutions_of(const sparql::QueryResult& result) {
  const std::vector<std::string> names =
      result.form == Query::Form::kSelect ? result.columns : std::vector<std::string>{"s", "p", "o"};
  Solutions solutions(result.rows.size());
  for (std::size_t row = 0; row < solutions.size(); ++row) {
    for (std::size_t column = 0; column < result.rows.width(); ++column) {
      if (result.rows[row][column].is_bound()) solutions[row][names[column]] = result.rows[row][column];
    }
  }
  return solutions;
}

Solutions expected_of(const std::string& path, const Query& query, TermTable& terms) {
  if (query.form != Query::Form::kConstruct) return read_solutions(path, terms);
  const Description graph(path, terms);
  Solutions solutions;
  for (const auto& [s, p, o] : graph.triples()) solutions.push_back({{"s", s}, {"p", p}, {"o", o}});
  return solutions;
}

Solutions without_duplicates(const Solutions& solutions) {
  Solutions distinct;
  for (const Solution& solution : solutions) {
    if (std::ranges::count(distinct, solution) == 0) distinct.push_back(solution);
  }
  return distinct;
}

std::string listing(const Solutions& solutions, const TermTable& terms) {
  std::string text;
  for (const Solution& solution : solutions) {
    for (const auto& [name, value] : solution) text += " ?" + name + "=" + terms.to_ntriples(value);
    text += " .\n";
  }
  return text;
}

std::string written(const sparql::QueryResult& result, sparql::ResultFormat format, const TermTable& terms) {
  std::ostringstream out;
  sparql::write_results(result, format, terms, out);
  return out.str();
}

// The files differ from ours in line ends, in the labels of blank nodes, and in the case of an exponent's E.
std::string plain_table(std::string text) {
  std::erase(text, '\r');
  for (std::size_t at = 0; (at = text.find("_:", at)) != std::string::npos; at += 2) {
    text.erase(at + 2, text.find_first_of(",\t\n", at) - (at + 2));
  }
  return model::lowered(text);
}

std::string compare_tables(const sparql::QueryResult& result, const std::string& path,
                           const TermTable& terms) {
  const auto format = path.ends_with(".csv") ? sparql::ResultFormat::kCsv : sparql::ResultFormat::kTsv;
  const std::string actual = written(result, format, terms);
  return plain_table(actual) == plain_table(contents_of(path)) ? "" : "got\n" + actual;
}

// Where JSON is expected, the result goes through our JSON.
Solutions actual_of(const sparql::QueryResult& result, const std::string& expected_path, TermTable& terms) {
  if (!expected_path.ends_with(".srj")) return solutions_of(result);
  const ScratchFolder folder;
  return read_solutions(folder.write("actual.srj", written(result, sparql::ResultFormat::kJson, terms)),
                        terms);
}

// What went wrong; empty if the test passes.
std::string run_test(const Description& manifest, Value test, OpenDataset open, TermTable& terms) try {
  const Value action = manifest.one(test, "action");
  const Value query_file = manifest.one(action, "query");
  const Query query = sparql::parse_query(contents_of(path_of(query_file, terms)), 0, terms,
                                          {.base = terms.lexical_form(query_file)});
  GraphFiles files{.unnamed = manifest.all(action, "data")};
  for (const auto& names : {manifest.all(action, "graphData"), query.from, query.from_named}) {
    for (const Value name : names) {
      if (std::ranges::count(files.named, name) == 0) files.named.push_back(name);
    }
  }
  const sparql::QueryResult result = sparql::evaluate(query, *open(files, terms), terms);
  const std::string path = path_of(manifest.one(test, "result"), terms);
  if (path.ends_with(".csv") || path.ends_with(".tsv")) return compare_tables(result, path, terms);
  Solutions actual = actual_of(result, path, terms);
  Solutions expected = expected_of(path, query, terms);
  if (manifest.one(test, "resultCardinality").is_bound()) {  // REDUCED
    actual = without_duplicates(actual);
    expected = without_duplicates(expected);
  }
  if (Comparison(terms, query).same(actual, expected)) return {};
  return "got\n" + listing(actual, terms) + "expected\n" + listing(expected, terms);
} catch (const std::runtime_error& error) {
  return error.what();
}

Solutions quads_in(const std::string& path, TermTable& terms) {
  const Description file(path, terms);
  Solutions quads;
  for (const auto& [s, p, o] : file.triples()) {
    const Value graph = file.graphs()[quads.size()];
    quads.push_back({{"s", s}, {"p", p}, {"o", o}});
    if (graph.is_bound()) quads.back()["g"] = graph;
  }
  return quads;
}

std::string run_update(const Description& manifest, Value test, TermTable& terms) {
  const Value action = manifest.one(test, "action");
  const ScratchFolder folder;
  const std::string store = folder.path("store");
  kb::load_store(store, {path_of(manifest.one(action, "data"), terms)});
  const std::string request = contents_of(path_of(manifest.one(action, "request"), terms));
  kb::update_store(store, sparql::parse_update(request, 0, terms), terms);
  std::string dump;
  rdf::QuadPrinter printer(rdf::Syntax::kNQuads);
  kb::dump_store(store, kb::Graphs::kKept, [&](const rdf::Quad& quad) { printer.append(dump, quad); });
  const Solutions expected =
      quads_in(path_of(manifest.one(manifest.one(test, "result"), "data"), terms), terms);
  return Comparison(terms, {}).same(quads_in(folder.write("actual.nq", dump), terms), expected)
             ? ""
             : "got\n" + dump;
}

// The outcome of each evaluation test, by its folder and name.
void run_manifest(const std::filesystem::path& path, OpenDataset open,
                  std::map<std::string, std::string>& outcomes) {
  TermTable terms;
  const Description manifest(path, terms);
  for (const Value included : manifest.list(manifest.one({}, "include")))
    run_manifest(path_of(included, terms), open, outcomes);
  for (const Value test : manifest.list(manifest.one({}, "entries"))) {
    const std::string type = terms.lexical_form(manifest.one(test, "type"));
    const bool is_update = type.ends_with("#UpdateEvaluationTest");
    if (!is_update && !type.ends_with("#QueryEvaluationTest") && !type.ends_with("#CSVResultFormatTest"))
      continue;
    const std::string iri = terms.lexical_form(test);
    outcomes[path.parent_path().filename() / iri.substr(iri.rfind('#') + 1)] =
        is_update ? run_update(manifest, test, terms) : run_test(manifest, test, open, terms);
  }
}

void run_suite(const std::string& archive, const std::vector<std::string>& manifests,
               const Exceptions& exceptions, std::size_t fewest = 201) {
  const OpenDataset open = GENERATE(&in_memory, &in_stores);
  const char* const place = open == &in_memory ? " in memory" : " in stores";
  const auto path = public_data("w3c/" + archive);
  if (!path) return;
  const ScratchFolder folder;
  REQUIRE(std::system(("tar -xzf '" + *path + "' -C '" + folder.path() + "'").c_str()) == 0);
  std::map<std::string, std::string> outcomes;
  for (const std::string& manifest : manifests) run_manifest(folder.path(manifest), open, outcomes);

  for (const auto& [name, problem] : outcomes) {
    INFO(name << place << ": " << (problem.empty() ? "passes, so it is no exception" : problem));
    CHECK(problem.empty() != exceptions.contains(name));
  }
  for (const auto& [name, reason] : exceptions) CHECK(outcomes.contains(name));
  std::cout << archive << place << ": " << outcomes.size() << " evaluation tests, " << exceptions.size()
            << " exceptions\n";
  CHECK(outcomes.size() >= fewest);
  CHECK(exceptions.size() * 50 <= outcomes.size());
}

TEST_CASE("the SPARQL 1.0 evaluation suite") {
  run_suite(
      "sparql10.tar.gz", {"sparql10/manifest-evaluation.ttl", "sparql10/extended-manifest-evaluation.ttl"},
      {{"open-world/date-1", "a date without a zone is in UTC here, so it equals the same date with Z"},
       {"sort/dawg-sort-11", "it tells a simple literal from an xsd:string, as RDF 1.1 no longer does"}});
}

TEST_CASE("the SPARQL 1.1 evaluation suite") {
  run_suite("sparql11-query.tar.gz",
            {"sparql11/manifest-sparql11-query.ttl", "sparql11/manifest-sparql11-results.ttl"},
            {{"cast/cast-decimal", "it expects the terms of the data respelled: 0E1 as 0.0"}});
}

TEST_CASE("the SPARQL-star evaluation suite") {
  run_suite("rdf-star-sparql.tar.gz", {"rdf-star/sparql/eval/manifest.ttl"}, {}, 34);
}

}  // namespace
}  // namespace semcep::tests
