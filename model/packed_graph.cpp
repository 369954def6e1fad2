#include "model/packed_graph.h"

#include <algorithm>

#include "model/graph_number.h"
#include "model/quoted_triple.h"
#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::model {
namespace {

constexpr std::uint32_t kFewNodes = 32;

// Six bits to a byte, the low ones first, so that the strings are UTF-8 like all others.
void put_number(std::string& out, std::uint64_t number) {
  for (; number >= 0x40; number >>= 6) out.push_back(static_cast<char>(number % 0x40 + 0x40));
  out.push_back(static_cast<char>(number));
}

std::uint64_t take_number(std::string_view& packed) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 6) {
    const auto byte = static_cast<unsigned char>(packed.front());
    packed.remove_prefix(1);
    number |= std::uint64_t{byte & 0x3FU} << shift;
    if (byte < 0x40) return number;
  }
}

void put_text(std::string& out, std::string_view text) {
  put_number(out, text.size());
  out.append(text);
}

std::string_view take_text(std::string_view& packed) {
  const std::size_t size = take_number(packed);
  const std::string_view text = packed.substr(0, size);
  packed.remove_prefix(size);
  return text;
}

}  // namespace

GraphShape unpack_shape(std::string_view packed) {
  GraphShape shape;
  shape.nodes.resize(take_number(packed));
  for (auto& [term, varies, parts] : shape.nodes) {
    const std::uint64_t tag = take_number(packed);
    term.type = static_cast<TermType>(tag / 2);
    if (term.type == TermType::kTriple) {
      for (std::uint32_t& part : parts) part = take_number(packed);
      continue;
    }
    const bool fixed = tag % 2 != 0;
    varies = !fixed && term.type != TermType::kBlank;
    if (fixed) term.text = take_text(packed);
    if (term.type != TermType::kLiteral) continue;
    term.datatype = take_text(packed);
    term.language = take_text(packed);
  }
  while (!packed.empty()) {
    for (std::uint32_t& node : shape.triples.emplace_back()) node = take_number(packed);
  }
  return shape;
}

VaryingTerms::VaryingTerms(std::string_view packed) : rest_(packed), event_number_(take_number(rest_)) {}

std::string_view VaryingTerms::next() { return take_text(rest_); }

std::string renumbered(std::string_view varying_terms, std::uint64_t event_number) {
  take_number(varying_terms);
  std::string packed;
  put_number(packed, event_number);
  return packed.append(varying_terms);
}

void GraphPacker::start(const TermView& name) {
  node_count_ = 0;
  if (!later_nodes_.empty()) later_nodes_ = {};
  triples_.clear();
  node_of(name, false);
}

void GraphPacker::add(const TermView& subject, const TermView& predicate, const TermView& object) {
  triples_.push_back(nodes_of(subject, predicate, object));
}

GraphShape::Triple GraphPacker::nodes_of(const TermView& subject, const TermView& predicate,
                                         const TermView& object) {
  const bool names_class = object.type == TermType::kIri && predicate.text == iri::kType;
  return {node_of(subject, false), node_of(predicate, true), node_of(object, names_class)};
}

std::uint32_t GraphPacker::node_of(TermView term, bool fixed) {
  if (!term.language.empty()) term.language = language_ = lowered(term.language);
  GraphShape::Triple parts{};
  if (term.type == TermType::kTriple) {
    const QuotedParts spelled(term.text);
    parts = nodes_of(spelled[0], spelled[1], spelled[2]);
  }
  const std::uint32_t number = find_or_number(term);
  if (number == nodes_.size()) nodes_.emplace_back();
  Node& node = nodes_[number];
  if (number == node_count_) {
    ++node_count_;
    node.type = term.type;
    node.fixed = false;
    node.text = term.text;
    node.parts = parts;
    if (term.datatype != node.datatype) node.datatype = term.datatype;
    if (term.language != node.language) node.language = term.language;
  }
  node.fixed = node.fixed || fixed;
  return number;
}

// `node_count_` if it is new.
std::uint32_t GraphPacker::find_or_number(const TermView& term) {
  for (std::uint32_t number = std::min(node_count_, kFewNodes); number-- > 0;) {
    if (nodes_[number].text == term.text && nodes_[number].view() == term) return number;
  }
  if (node_count_ < kFewNodes) return node_count_;
  std::string spelled;
  append_ntriples(spelled, term);
  return later_nodes_.try_emplace(std::move(spelled), node_count_).first->second;
}

void GraphPacker::finish(std::uint64_t event_number) {
  shape_.clear();
  varying_terms_.clear();
  put_number(shape_, node_count_);
  put_number(varying_terms_, event_number);
  for (std::uint32_t number = 0; number < node_count_; ++number) {
    const Node& node = nodes_[number];
    put_number(shape_, 2 * static_cast<unsigned>(node.type) + (node.fixed ? 1 : 0));
    if (node.type == TermType::kTriple) {
      for (const std::uint32_t part : node.parts) put_number(shape_, part);
      continue;
    }
    if (node.type != TermType::kBlank) put_text(node.fixed ? shape_ : varying_terms_, node.text);
    if (node.type != TermType::kLiteral) continue;
    put_text(shape_, node.datatype);
    put_text(shape_, node.language);
  }
  for (const GraphShape::Triple& triple : triples_) {
    for (const std::uint32_t node : triple) put_number(shape_, node);
  }
}

}  // namespace semcep::model
