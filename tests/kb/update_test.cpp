// Random updates on a store and on a set of quads.
#include "kb/store/update.h"

#include <random>
#include <set>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "kb/store/dump.h"
#include "kb/store/load.h"
#include "kb/store/snapshot.h"
#include "kb/store/summary.h"
#include "rdf/quad_printer.h"
#include "tests/kb/contents.h"
#include "tests/support/files.h"

namespace semcep::kb {
namespace {

using Quad = std::array<std::string, 4>;  // the unnamed graph is ""
using Quads = std::set<Quad>;

class Twin {
 public:
  explicit Twin(unsigned seed) : random_(seed) {}

  Quads quads;

  // Applies an operation, and returns it as SPARQL.
  std::string step() {
    const std::string graph = any_graph();
    switch (pick(10)) {
      case 0: return clear(graph);
      case 1: return transfer(graph, any_graph());
      case 2: return erase_where(graph, 0, term("s", 60));
      case 3: return erase_where(graph, 1, term("p", 4));
      case 4: return data(graph, false);
      case 5: return pick(3) == 0 ? clear_named() : data(graph, false);
      default: return data(graph, true);
    }
  }

 private:
  unsigned pick(unsigned count) { return random_() % count; }
  std::string term(const char* kind, unsigned count) { return fmt::format("x:{}{}", kind, pick(count)); }
  std::string any_graph() { return pick(2) == 0 ? "" : term("g", 2); }
  static std::string named(const std::string& graph) {
    return graph.empty() ? "DEFAULT" : "GRAPH <" + graph + ">";
  }
  static std::string within(const std::string& graph, const std::string& triples) {
    return graph.empty() ? "{" + triples + "}" : "{" + named(graph) + "{" + triples + "}}";
  }

  std::string data(const std::string& graph, bool inserts) {
    std::string triples;
    for (unsigned count = pick(2) == 0 ? 3 : 900; count > 0; --count) {
      const Quad quad{term("s", 60), term("p", 4), term("s", 12), graph};
      triples += fmt::format("<{}> <{}> <{}> .", quad[0], quad[1], quad[2]);
      if (inserts) quads.insert(quad);
      for (const std::string other : {"", "x:g0", "x:g1"}) {
        if (!inserts && (graph.empty() || other == graph)) quads.erase({quad[0], quad[1], quad[2], other});
      }
    }
    return (inserts ? "INSERT DATA " : "DELETE DATA ") + within(graph, triples);
  }

  std::string erase_where(const std::string& graph, std::size_t place, const std::string& value) {
    std::erase_if(
        quads, [&](const Quad& quad) { return quad[place] == value && (graph.empty() || quad[3] == graph); });
    return "DELETE WHERE " + within(graph, place == 0 ? "<" + value + "> ?p ?o" : "?s <" + value + "> ?o");
  }

  std::string clear(const std::string& graph) {
    std::erase_if(quads, [&](const Quad& quad) { return quad[3] == graph; });
    return "DROP " + named(graph);
  }

  std::string clear_named() {
    const bool all = pick(2) == 0;
    std::erase_if(quads, [&](const Quad& quad) { return all || !quad[3].empty(); });
    return all ? "CLEAR ALL" : "CLEAR NAMED";
  }

  std::string transfer(const std::string& from, const std::string& to) {
    const std::string verb = std::array{"ADD", "COPY", "MOVE"}[pick(3)];
    Quads copies;
    for (const Quad& quad : quads) {
      if (quad[3] == from) copies.insert({quad[0], quad[1], quad[2], to});
    }
    if (from != to && (from.empty() || !copies.empty())) {
      if (verb != "ADD") clear(to);
      if (verb == "MOVE") clear(from);
      quads.merge(copies);
    }
    return verb + " SILENT " + named(from) + " TO " + named(to);
  }

  std::mt19937 random_;
};

Quads dumped(const std::string& store, Graphs graphs) {
  Quads quads;
  dump_store(store, graphs, [&](const rdf::Quad& quad) {
    quads.insert({std::string(quad.subject.text), std::string(quad.predicate.text),
                  std::string(quad.object.text), quad.graph ? std::string(quad.graph->text) : ""});
  });
  return quads;
}

// Of the triples with that predicate, or of all.
Counts counts_of(const Quads& triples, const std::string& predicate = "") {
  Counts counts;
  std::set<std::string> subjects;
  std::set<std::string> objects;
  for (const Quad& triple : triples) {
    if (!predicate.empty() && triple[1] != predicate) continue;
    ++counts.triples;
    subjects.insert(triple[0]);
    objects.insert(triple[2]);
  }
  return {counts.triples, subjects.size(), objects.size()};
}

// How many triples the index finds that starts with `place`.
std::size_t found_by(const std::string& store, std::size_t place) {
  model::TermTable terms;
  SourceContext context{.terms = terms};
  const Snapshot snapshot(Database::open(store), context, "b");
  model::Table keys(3);
  for (int number = 0; number < 12; ++number) {
    keys.add_row()[place] = terms.iri(fmt::format("x:{}{}", place == 1 ? "p" : "s", number));
  }
  const sparql::TriplePattern anything{{.slot = 0}, {.slot = 1}, {.slot = 2}};
  return snapshot.default_graph().join({&anything, 1}, keys).size();
}

void check_store(const std::string& store, const Quads& quads) {
  Quads triples;
  for (const Quad& quad : quads) triples.insert({quad[0], quad[1], quad[2], ""});
  REQUIRE((dumped(store, Graphs::kKept) == quads));
  REQUIRE((dumped(store, Graphs::kMerged) == triples));
  REQUIRE(found_by(store, 1) == triples.size());
  REQUIRE(found_by(store, 2) == triples.size());
  const StoreSummary summary = summarize_store(store);
  REQUIRE(summary.counts == counts_of(triples));
  for (const auto& predicate : summary.predicates) {
    REQUIRE(predicate.counts.triples > 0);
    REQUIRE(predicate.counts == counts_of(triples, predicate.name));
  }
}

TEST_CASE("updates do to a store what they do to a set") {
  const tests::ScratchFolder folder;
  const std::string store = folder.path("store");
  load_store(store, {folder.write("empty.nt", "")});
  Twin twin(GENERATE(1, 2, 3));
  for (int request = 0; request < 30; ++request) {
    const std::size_t before = twin.quads.size();
    std::string text = twin.step();
    if (request % 2 == 0) text += ";\n" + twin.step();
    INFO(request << ": " << text.substr(0, 100));
    model::TermTable terms;
    const UpdateResult result = update_store(store, sparql::parse_update(text, 0, terms), terms);
    check_store(store, twin.quads);
    REQUIRE(before + result.inserted - result.deleted == twin.quads.size());
  }
}

TEST_CASE("a quoted triple is not the string that spells it, and the first one raises the format") {
  const tests::ScratchFolder folder;
  const std::string store = folder.path("store");
  load_store(store, {folder.write("kb.nt", R"(<x:s> <x:p> "<< <x:a> <x:b> <x:c> >>" .)")});
  model::TermTable terms;
  const auto apply = [&](const std::string& verb) {
    const std::string text = verb + " DATA { <x:s> <x:p> << <x:a> <x:b> <x:c> >> }";
    return update_store(store, sparql::parse_update(text, 0, terms), terms);
  };
  CHECK(apply("DELETE").deleted == 0);
  const std::string spoilt = "<x:s> <x:p> 1 {| <x:q> 2 |} .\n" + numbered_triples(100) + "stray";
  CHECK_THROWS(load_store(store, {folder.write("bad.ttl", spoilt)}));
  CHECK(summarize_store(store).format == 1);
  CHECK(apply("INSERT").inserted == 1);
  CHECK(summarize_store(store).format == 2);
  CHECK(apply("DELETE").deleted == 1);
  CHECK(summarize_store(store).counts.triples == 1);
}

TEST_CASE("a blank node is the same inside and outside a quoted triple, and belongs to its file or update") {
  const tests::ScratchFolder folder;
  const std::string file = folder.write("kb.ttl", "_:a <x:p> 1 {| <x:by> << _:a <x:q> [] >> |} .");
  std::string store = folder.path("store");
  load_store(store, {file, file});
  model::TermTable terms;
  const auto apply = [&](const std::string& text) {
    return update_store(store, sparql::parse_update(text, 0, terms), terms);
  };
  CHECK(apply("INSERT DATA { _:a <x:p> 1 {| <x:by> << _:a <x:q> [] >> |} }").triples == 6);
  if (GENERATE(false, true)) {
    std::string dump;
    rdf::QuadPrinter printer(rdf::Syntax::kNQuads);
    dump_store(store, Graphs::kMerged, [&](const rdf::Quad& quad) { printer.append(dump, quad); });
    load_store(store = folder.path("copy"), {folder.write("dump.nq", dump)});
  }
  CHECK(apply("INSERT { << ?s <x:r> ?o >> <x:by> 2 } WHERE { ?s <x:p> 1 {| <x:by> << ?s <x:q> ?o >> |} }")
            .inserted == 3);
  CHECK(apply("DELETE { << ?s <x:p> 1 >> ?p ?o } WHERE { ?s <x:p> 1 BIND (<< ?s <x:p> 1 >> AS ?t) ?t ?p ?o }")
            .deleted == 3);
  CHECK(apply("DELETE WHERE { ?s <x:p> 1 . << ?s <x:r> ?o >> <x:by> 2 }").triples == 0);
  CHECK_THROWS_WITH(apply("INSERT DATA { << 1 <x:p> [] >> <x:p> 1 }"),
                    Catch::Contains("has a literal as its subject"));
}

TEST_CASE("a reader moves on to what an update has committed") {
  const tests::ScratchFolder folder;
  const std::string store = folder.path("store");
  load_store(store, {folder.write("kb.nt", "<x:s> <x:p> <x:o> .")});
  model::TermTable terms;
  Knowledge reader({{.location = store}}, terms);
  const sparql::Query query = sparql::parse_query("SELECT ?o { ?s ?p ?o }", 0, terms);
  update_store(store, sparql::parse_update("CLEAR ALL ; INSERT DATA { <x:s> <x:p> <x:new> }", 0, terms),
               terms);
  CHECK(lines_of(reader.answer(query).rows, terms) == Lines{"<x:o>"});
  reader.refresh();
  CHECK(lines_of(reader.answer(query).rows, terms) == Lines{"<x:new>"});
}

}  // namespace
}  // namespace semcep::kb
