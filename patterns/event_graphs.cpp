#include "patterns/event_graphs.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/text.h"

namespace semcep::patterns {
namespace {

using model::TermType;
using model::Value;

// Labels are `event.STREAM.NUMBER.INDEX`, which no other source of blank nodes makes.
std::string label_start(std::string_view stream) {
  std::string start = "event.";
  for (const char c : stream) {
    const bool is_plain =
        model::is_digit(c) || c == '_' || (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z');
    start += is_plain ? std::string(1, c) : fmt::format("-{:02x}", static_cast<unsigned char>(c));
  }
  return start + '.';
}

template <typename Item>
std::uint32_t place_in(std::vector<Item>& items, Item item) {
  const auto place = static_cast<std::uint32_t>(std::ranges::find(items, item) - items.begin());
  if (place == items.size()) items.push_back(item);
  return place;
}

}  // namespace

EventGraphs::EventGraphs(const Stream& stream, model::TermTable& terms)
    : terms_(terms), label_start_(label_start(stream.schema.name)), is_mapped_(stream.mapping) {
  if (stream.mapping) map(*stream.mapping, stream.schema.attributes.size());
}

void EventGraphs::map(const GraphMapping& mapping, std::size_t attribute_count) {
  for (const sparql::TriplePattern& triple : mapping.triples) {
    for (const sparql::Node& node : {triple.subject, triple.predicate, triple.object}) {
      if (node.slot < attribute_count) place_in<std::size_t>(mapped_attributes_, node.slot);
    }
  }
  mapped_.event_node = mapped_.filler_count = mapped_attributes_.size();
  mapped_.blank_count = mapping.width - attribute_count;
  const auto number = [&](const sparql::Node& node) -> std::uint32_t {
    if (node.slot < attribute_count) return place_in<std::size_t>(mapped_attributes_, node.slot);
    if (node.is_variable()) return mapped_.filler_count + node.slot - attribute_count;
    return mapped_.filler_count + mapped_.blank_count + place_in(mapped_.constants, node.constant);
  };
  for (const sparql::TriplePattern& triple : mapping.triples)
    mapped_.triples.push_back({number(triple.subject), number(triple.predicate), number(triple.object)});
}

const Shape& EventGraphs::unpacked(Value packed) {
  std::unique_ptr<Shape>& shape = shapes_[packed.id()];
  if (shape) return *shape;
  shape = std::make_unique<Shape>(Shape{.packed = packed});
  const auto [nodes, triples] = model::unpack_shape(terms_.text(packed));
  std::vector<std::uint32_t> numbers(nodes.size());
  std::uint32_t count = 0;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!nodes[node].varies) continue;
    numbers[node] = count++;
    shape->fillers.push_back(nodes[node].term);
  }
  shape->filler_count = count;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].term.type == TermType::kBlank) numbers[node] = count++;
  }
  shape->blank_count = count - shape->filler_count;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const TermType type = nodes[node].term.type;
    if (nodes[node].varies || type == TermType::kBlank || type == TermType::kTriple) continue;
    numbers[node] = count++;
    shape->constants.push_back(terms_.intern(nodes[node].term));
  }
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].term.type != TermType::kTriple) continue;
    numbers[node] = count++;
    const auto [subject, predicate, object] = nodes[node].parts;
    shape->quoted.push_back({numbers[subject], numbers[predicate], numbers[object]});
  }
  shape->event_node = numbers.front();
  for (const auto [subject, predicate, object] : triples)
    shape->triples.push_back({numbers[subject], numbers[predicate], numbers[object]});
  memory_ += sizeof(Shape) + 2 * terms_.text(packed).size() + nodes.size() * sizeof(model::TermView) +
             triples.size() * sizeof(model::GraphShape::Triple);
  return *shape;
}

EventGraph EventGraphs::read(std::span<const Value> attributes, std::vector<Filler>& fillers) {
  const std::size_t first = fillers.size();
  if (is_mapped_) {
    for (const std::size_t attribute : mapped_attributes_)
      fillers.emplace_back(attributes[attribute], terms_);
    return {&mapped_, static_cast<std::uint64_t>(attributes.back().as_integer()), first};
  }
  // It was saved before its stream was edited to read RDF, and its graph is empty.
  if (!attributes[model::kShapeColumn].is_bound()) {
    model::GraphPacker packer;
    packer.start({TermType::kBlank, "event"});
    packer.finish(0);
    return {&unpacked(terms_.string(packer.shape())), 0, first};
  }
  const Shape& shape = unpacked(attributes[model::kShapeColumn]);
  model::VaryingTerms texts(terms_.text(attributes[model::kVaryingTermsColumn]));
  for (model::TermView term : shape.fillers) {
    term.text = texts.next();
    term.type == TermType::kIri ? fillers.emplace_back(term.text)
                                : fillers.emplace_back(terms_.intern(term), terms_);
  }
  return {&shape, texts.event_number(), first};
}

Value EventGraphs::blank(const EventGraph& event, std::size_t index) {
  return terms_.blank(fmt::format("{}{}.{}", label_start_, event.number, index));
}

std::vector<Value> EventGraphs::nodes(const EventGraph& event, std::span<Filler> fillers) {
  const Shape& shape = *event.shape;
  std::vector<Value> nodes;
  for (Filler& filler : fillers.first(shape.filler_count)) nodes.push_back(filler.interned(terms_));
  for (std::size_t index = 0; index < shape.blank_count; ++index) nodes.push_back(blank(event, index));
  nodes.insert(nodes.end(), shape.constants.begin(), shape.constants.end());
  for (const auto [subject, predicate, object] : shape.quoted)
    nodes.push_back(terms_.triple(nodes[subject], nodes[predicate], nodes[object]));
  return nodes;
}

void EventGraphs::list_triples(const EventGraph& event, std::span<Filler> fillers, model::Table& triples) {
  const std::vector<Value> terms = nodes(event, fillers);
  triples.reset(3);
  for (const auto [subject, predicate, object] : event.shape->triples) {
    const std::array triple{terms[subject], terms[predicate], terms[object]};
    if (std::ranges::all_of(triple, &Value::is_bound)) triples.add_row(triple);
  }
  triples.remove_duplicates();
}

void EventGraphs::forget() {
  shapes_ = {};
  memory_ = 0;
}

void EventGraphs::mark(model::LiveTerms& live) const {
  live.keep(mapped_.constants);
  for (const auto& [id, shape] : shapes_) {
    live.keep(shape->packed);
    live.keep(shape->constants);
  }
}

}  // namespace semcep::patterns
