#include "kb/entailment/unused_axioms.h"

#include <fmt/format.h>

namespace semcep::kb::entailment {
namespace {

struct Kind {
  std::string_view name;  // in owl:
  std::string_view reason;
};

constexpr std::string_view kInconsistency = "only detects inconsistency";
constexpr std::string_view kEquality = "equates individuals";

constexpr std::array<Kind, 6> kPredicates{{{"disjointWith", kInconsistency},
                                           {"propertyDisjointWith", kInconsistency},
                                           {"differentFrom", kInconsistency},
                                           {"disjointUnionOf", "its disjointness only detects inconsistency"},
                                           {"sameAs", kEquality},
                                           {"hasKey", kEquality}}};

constexpr std::array<Kind, 9> kTypes{{{"AllDisjointClasses", kInconsistency},
                                      {"AllDisjointProperties", kInconsistency},
                                      {"AllDifferent", kInconsistency},
                                      {"NegativePropertyAssertion", kInconsistency},
                                      {"IrreflexiveProperty", kInconsistency},
                                      {"AsymmetricProperty", kInconsistency},
                                      {"FunctionalProperty", kEquality},
                                      {"InverseFunctionalProperty", kEquality},
                                      {"ReflexiveProperty", "outside OWL 2 RL"}}};

constexpr std::string_view kSwrlRule = "http://www.w3.org/2003/11/swrl#Imp";
constexpr std::size_t kExamples = 2;

// A blank node is known by what is said of it.
std::string shown_instance(const Axioms& axioms, model::Value node) {
  for (const char* telling : {"members", "distinctMembers", "sourceIndividual"}) {
    for (const Triple& triple : axioms.find({node, axioms.owl(telling), {}})) return axioms.shown(triple);
  }
  return axioms.shown(node);
}

}  // namespace

UnusedAxioms::UnusedAxioms(const Axioms& axioms) {
  const auto heading = [](const Kind& kind) { return fmt::format("owl:{} ({})", kind.name, kind.reason); };
  for (const Kind& kind : kPredicates) {
    for (const Triple& triple : axioms.with(axioms.owl(kind.name))) add(heading(kind), axioms.shown(triple));
  }
  for (const Kind& kind : kTypes) {
    for (const model::Value node : axioms.instances(axioms.owl(kind.name)))
      add(heading(kind), shown_instance(axioms, node));
  }
  for (const model::Value rule : axioms.instances(axioms.terms().iri(kSwrlRule)))
    add("SWRL rule (outside OWL 2 RL)", axioms.shown(rule));
}

void UnusedAxioms::add(const std::string& kind, const std::string& axiom) {
  std::vector<std::string>& axioms = by_kind_[kind];
  if (axioms.empty() || axioms.back() != axiom) axioms.push_back(axiom);
}

std::string UnusedAxioms::warning() const {
  if (by_kind_.empty()) return {};
  std::string text = "these axioms of the ontology are not used, or only in part:";
  for (const auto& [kind, axioms] : by_kind_) {
    const std::span examples(axioms.data(), std::min(axioms.size(), kExamples));
    text += fmt::format("\n  {}: {}", kind, fmt::join(examples, "; "));
    if (axioms.size() > kExamples) text += fmt::format("; and {} more", axioms.size() - kExamples);
  }
  return text;
}

}  // namespace semcep::kb::entailment
