#include "kb/ontology.h"

#include <set>

#include <fmt/format.h>

#include "kb/entailment/compile.h"
#include "kb/entailment/simplify.h"
#include "model/diagnostic.h"
#include "model/quoted_triple.h"
#include "rdf/reader.h"

namespace semcep::kb {
namespace {

using entailment::Axioms;
using entailment::Triple;
using entailment::TripleIndex;
using model::Value;

TripleIndex read_triples(const std::vector<std::string>& files, model::TermTable& terms) {
  TripleIndex triples;
  std::set<std::string> seen;
  for (const std::string& file : files) {
    if (!seen.insert(file).second) continue;
    const model::Relabeller scoped = [&](std::string_view label) {
      return fmt::format("ontology{}_{}", seen.size(), label);
    };
    std::string scratch;
    const auto intern = [&](const model::TermView& term) {
      return terms.intern(model::relabelled(term, scoped, scratch));
    };
    rdf::read_file(file, [&](const rdf::Quad& quad) {
      triples.add({intern(quad.subject), intern(quad.predicate), intern(quad.object)});
    });
  }
  return triples;
}

// Of the imports that are not among the files.
void warn_of_imports(const Axioms& axioms, std::vector<std::string>& warnings) {
  std::set<std::string> missing;
  for (const auto& [importer, predicate, imported] : axioms.with(axioms.owl("imports"))) {
    const bool is_given = axioms.index().contains({imported, axioms.type(), axioms.owl("Ontology")}) ||
                          // NOLINTNEXTLINE(readability-container-contains): only `count` takes a pattern
                          axioms.index().count({{{}, axioms.owl("versionIRI"), imported}}) > 0;
    if (!is_given) missing.insert(axioms.terms().to_ntriples(imported));
  }
  if (missing.empty()) return;
  warnings.push_back(
      fmt::format("owl:imports is never fetched, so the axioms of {} are not used\n"
                  "hint: name a local copy in another ONTOLOGY statement",
                  fmt::join(missing, ", ")));
}

}  // namespace

Ontology read_ontology(const std::vector<std::string>& files, model::TermTable& terms) {
  TripleIndex triples = read_triples(files, terms);
  try {
    const Axioms axioms(std::move(triples), terms);
    const entailment::Hierarchy hierarchy(axioms);
    Ontology ontology;
    for (const Triple& triple : axioms.index().triples()) ontology.triples.add_row(triple);
    hierarchy.add_triples(ontology.triples);
    entailment::compile(axioms, hierarchy, ontology);
    ontology.triples.remove_duplicates();
    entailment::simplify(ontology, terms);
    warn_of_imports(axioms, ontology.warnings);
    return ontology;
  } catch (const model::DataError& error) {
    throw model::DataError(fmt::format("{}: {}", fmt::join(files, ", "), error.what()));
  }
}

}  // namespace semcep::kb
