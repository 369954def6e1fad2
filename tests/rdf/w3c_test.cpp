// The W3C syntax suites, run from their manifests.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <catch2/catch.hpp>

#include "model/diagnostic.h"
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

}  // namespace
}  // namespace semcep::rdf
