#include "tests/w3c/documents.h"

#include <boost/property_tree/json_parser.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include "model/quoted_triple.h"
#include "rdf/reader.h"

namespace semcep::tests {
namespace {

using boost::property_tree::ptree;
using model::TermTable;
using model::Value;

constexpr std::string_view kAttributes = "<xmlattr>";

ptree xml_root(const std::string& path) {
  ptree document;
  read_xml(path, document, boost::property_tree::xml_parser::no_comments);
  return document.front().second;
}

std::string attribute(const ptree& element, const std::string& name) {
  return element.get("<xmlattr>." + name, "");
}

Value result_term(std::string_view type, std::string_view text, std::string_view datatype,
                  std::string_view language, TermTable& terms) {
  if (type == "uri") return terms.iri(text);
  return type == "bnode" ? terms.blank(text)
                         : terms.intern({model::TermType::kLiteral, text, datatype, language});
}

// The term inside `holder`.
Value xml_term(const ptree& holder, TermTable& terms) {
  const auto& [type, term] = holder.back();
  if (type != "triple")
    return result_term(type, term.data(), attribute(term, "datatype"), attribute(term, "xml:lang"), terms);
  return terms.triple(xml_term(term.get_child("subject"), terms),
                      xml_term(term.get_child("predicate"), terms),
                      xml_term(term.get_child("object"), terms));
}

Value json_term(const ptree& term, TermTable& terms) {
  if (term.get("type", "") != "triple") {
    return result_term(term.get("type", ""), term.get("value", ""), term.get("datatype", ""),
                       term.get("xml:lang", ""), terms);
  }
  return terms.triple(json_term(term.get_child("value.subject"), terms),
                      json_term(term.get_child("value.predicate"), terms),
                      json_term(term.get_child("value.object"), terms));
}

Solutions xml_solutions(const std::string& path, TermTable& terms) {
  const ptree root = xml_root(path);
  if (const auto truth = root.get_optional<bool>("boolean")) return Solutions(*truth ? 1 : 0);
  Solutions solutions;
  for (const auto& [name, result] : root.get_child("results")) {
    if (name == kAttributes) continue;
    Solution& solution = solutions.emplace_back();
    for (const auto& [unused, binding] : result)
      solution[attribute(binding, "name")] = xml_term(binding, terms);
  }
  return solutions;
}

Solutions json_solutions(const std::string& path, TermTable& terms) {
  ptree root;
  read_json(path, root);
  if (const auto truth = root.get_optional<bool>("boolean")) return Solutions(*truth ? 1 : 0);
  Solutions solutions;
  for (const auto& [unused, result] : root.get_child("results.bindings")) {
    Solution& solution = solutions.emplace_back();
    for (const auto& [name, term] : result) solution[name] = json_term(term, terms);
  }
  return solutions;
}

// The result-set vocabulary of the older tests.
Solutions described_solutions(const std::string& path, TermTable& terms) {
  const Description description(path, terms);
  if (const Value truth = description.one({}, "boolean"); truth.is_bound())
    return Solutions(truth.as_boolean() ? 1 : 0);
  std::vector<Value> nodes = description.all({}, "solution");
  std::ranges::stable_sort(nodes, {},
                           [&](Value node) { return description.one(node, "index").as_integer(); });
  Solutions solutions;
  for (const Value node : nodes) {
    Solution& solution = solutions.emplace_back();
    for (const Value binding : description.all(node, "binding"))
      solution[terms.lexical_form(description.one(binding, "variable"))] = description.one(binding, "value");
  }
  return solutions;
}

}  // namespace

Description::Description(const std::string& path, TermTable& terms) : terms_(terms) {
  const auto scoped = [&](std::string_view label) { return std::string(label).append(" in ").append(path); };
  std::string scratch;
  const auto term = [&](const model::TermView& view) {
    return terms.intern(model::relabelled(view, scoped, scratch));
  };
  rdf::read_file(path, [&](const rdf::Quad& quad) {
    triples_.push_back({term(quad.subject), term(quad.predicate), term(quad.object)});
    graphs_.push_back(quad.graph ? term(*quad.graph) : Value());
  });
}

std::vector<Value> Description::all(Value subject, std::string_view property) const {
  std::vector<Value> objects;
  for (const MemoryGraph::Triple& triple : triples_) {
    if (subject.is_bound() && triple[0] != subject) continue;
    const std::string_view iri = terms_.text(triple[1]);
    if (iri.substr(iri.rfind('#') + 1) == property) objects.push_back(triple[2]);
  }
  return objects;
}

Value Description::one(Value subject, std::string_view property) const {
  const std::vector<Value> objects = all(subject, property);
  return objects.empty() ? Value() : objects.front();
}

std::vector<Value> Description::list(Value head) const {
  std::vector<Value> members;
  for (; head.kind() == model::Kind::kBlank; head = one(head, "rest")) members.push_back(one(head, "first"));
  return members;
}

Solutions read_solutions(const std::string& path, TermTable& terms) {
  if (path.ends_with(".srx")) return xml_solutions(path, terms);
  return path.ends_with(".srj") ? json_solutions(path, terms) : described_solutions(path, terms);
}

}  // namespace semcep::tests
