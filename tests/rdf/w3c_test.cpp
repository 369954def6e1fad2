// The W3C syntax suites, run from their manifests.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <catch2/catch.hpp>

#include "model/diagnostic.h"
#include "model/quoted_triple.h"
#include "rdf/reader.h"
#include "tests/support/files.h"

namespace semcep::rdf {
namespace {

using Statement = std::array<std::string, 4>;
using Statements = std::set<Statement>;
using Renaming = std::map<std::string, std::string>;

Statements statements_of(const std::string& path, const std::string& base) {
  Document document = document_at(path);
  document.base = base;
  Statements statements;
  read_quads(*model::open_bytes(path), document, [&](const Quad& quad) {
    Statement statement;
    model::append_ntriples(statement[0], quad.subject);
    model::append_ntriples(statement[1], quad.predicate);
    model::append_ntriples(statement[2], quad.object);
    if (quad.graph) model::append_ntriples(statement[3], *quad.graph);
    statements.insert(statement);
  });
  return statements;
}

bool extend(Renaming& renaming, const std::string& from, const std::string& to) {
  if (from.starts_with("<< ") && to.starts_with("<< ")) {
    const model::QuotedParts ours(from);
    const model::QuotedParts theirs(to);
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int place) {
      std::array<std::string, 2> parts;
      model::append_ntriples(parts[0], ours[place]);
      model::append_ntriples(parts[1], theirs[place]);
      return extend(renaming, parts[0], parts[1]);
    });
  }
  if (!from.starts_with("_:") || !to.starts_with("_:")) return from == to;
  if (renaming.contains(from)) return renaming[from] == to;
  if (std::ranges::any_of(renaming, [&](const auto& pair) { return pair.second == to; })) return false;
  renaming[from] = to;
  return true;
}

// Tries first the statement that has most of its blank nodes renamed already.
bool embeds(Statements rest, const Statements& into, const Renaming& renaming) {
  if (rest.empty()) return true;
  const auto open_blanks = [&](const Statement& statement) {
    return std::ranges::count_if(statement, [&](const std::string& term) {
      return term.starts_with("_:") && !renaming.contains(term);
    });
  };
  const Statement next = rest.extract(std::ranges::min_element(rest, {}, open_blanks)).value();
  return std::ranges::any_of(into, [&](const Statement& candidate) {
    Renaming wider = renaming;
    const auto fits = [&](const std::string& from, const std::string& to) { return extend(wider, from, to); };
    return std::ranges::equal(next, candidate, fits) && embeds(rest, into, wider);
  });
}

// Each subject's values, by the local name of the property.
using Manifest = std::map<std::string, std::map<std::string, std::string>>;

Manifest read_manifest(const std::string& path) {
  Manifest manifest;
  read_file(path, [&](const Quad& quad) {
    const std::string_view property = quad.predicate.text.substr(quad.predicate.text.rfind('#') + 1);
    manifest[std::string(quad.subject.text)][std::string(property)] = quad.object.text;
  });
  return manifest;
}

void run_entry(std::map<std::string, std::string>& entry, const std::string& folder,
               const std::string& base) {
  const auto read = [&](const std::string& iri) {
    const std::string name = iri.substr(iri.rfind('/') + 1);
    return statements_of(folder + name, base + name);
  };
  INFO(entry["action"]);
  if (entry["type"].find("Negative") != std::string::npos) {
    CHECK_THROWS_AS(read(entry["action"]), model::DataError);
    return;
  }
  Statements actual;
  CHECK_NOTHROW(actual = read(entry["action"]));
  if (!entry.contains("result")) return;
  const Statements expected = read(entry["result"]);
  CHECK(actual.size() == expected.size());
  CHECK(embeds(actual, expected, {}));
}

TEST_CASE("the W3C syntax suites pass") {
  const auto [suite, size] =
      GENERATE(table<std::string, int>({{"turtle", 313}, {"trig", 356}, {"n-triples", 70}, {"n-quads", 87}}));
  const auto archive = tests::public_data("w3c/rdf11-" + suite + ".tar.gz");
  if (!archive) return;
  const tests::ScratchFolder scratch;
  REQUIRE(std::system(("tar -xzf '" + *archive + "' -C '" + scratch.path() + "'").c_str()) == 0);

  const std::string folder = scratch.path("rdf-" + suite + "/");
  int entries = 0;
  for (auto& [name, entry] : read_manifest(folder + "manifest.ttl")) {
    if (!entry.contains("action")) continue;
    run_entry(entry, folder, "https://w3c.github.io/rdf-tests/rdf/rdf11/rdf-" + suite + "/");
    ++entries;
  }
  CHECK(entries == size);
}

TEST_CASE("the RDF-star syntax and evaluation suites pass") {
  const auto archive = tests::public_data("w3c/rdf-star-turtle.tar.gz");
  if (!archive) return;
  const tests::ScratchFolder scratch;
  REQUIRE(std::system(("tar -xzf '" + *archive + "' -C '" + scratch.path() + "'").c_str()) == 0);

  int entries = 0;
  for (const std::string suite : {"nt/syntax", "turtle/syntax", "turtle/eval", "trig/syntax", "trig/eval"}) {
    const std::string folder = scratch.path("rdf-star/" + suite + "/");
    for (auto& [name, entry] : read_manifest(folder + "manifest.ttl")) {
      if (!entry.contains("action")) continue;
      run_entry(entry, folder, "https://w3c.github.io/rdf-star/tests/" + suite + "/");
      ++entries;
    }
  }
  CHECK(entries == 98);
}

// Each blank node is replaced by what surrounds it, a few times over. Large graphs are too much for `embeds`.
std::multiset<Statement> without_labels(const Statements& statements) {
  std::map<std::string, std::size_t> colours;
  const auto coloured = [&](Statement statement) {
    for (std::string& term : statement) {
      if (term.starts_with("_:")) term = "_:" + std::to_string(colours[term]);
    }
    return statement;
  };
  for (int round = 0; round < 5; ++round) {
    std::map<std::string, std::size_t> next;
    for (const Statement& statement : statements) {
      const Statement seen = coloured(statement);
      next[statement[0]] += std::hash<std::string>()(seen[1] + seen[2]);
      next[statement[2]] += std::hash<std::string>()(seen[0] + seen[1]);
    }
    colours = next;
  }
  std::multiset<Statement> all;
  for (const Statement& statement : statements) all.insert(coloured(statement));
  return all;
}

TEST_CASE("published ontologies are the same in RDF/XML and in Turtle") {
  const std::string name = GENERATE("pizza/pizza", "lubm/univ-bench", "lubm/University0_0");
  const auto folder = tests::public_data("ontologies/");
  if (!folder) return;
  const std::string base =
      "http://www.lehigh.edu/~zhp2/2004/0401/" + name.substr(name.find('/') + 1) + ".owl";
  const auto from_xml = without_labels(statements_of(*folder + name + ".owl", base));
  const auto from_turtle = without_labels(statements_of(*folder + name + ".ttl", base));
  std::vector<Statement> differing;
  std::ranges::set_symmetric_difference(from_xml, from_turtle, std::back_inserter(differing));
  CHECK(from_xml.size() > 200);
  CHECK(differing == std::vector<Statement>{});
}

}  // namespace
}  // namespace semcep::rdf
