#include "tests/connectors/reading.h"

#include <algorithm>
#include <array>

#include <catch2/catch.hpp>
#include <unistd.h>

#include "model/diagnostic.h"
#include "model/packed_graph.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

using model::AttributeType;

void add_events(const model::EventBatch& batch, const model::TermTable& terms, Outcome& outcome) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    std::string& event = outcome.events.emplace_back();
    for (const auto& column : batch.columns) {
      event += (&column == batch.columns.data() ? "" : "|") +
               (column[row].is_bound() ? terms.lexical_form(column[row]) : "~");
    }
    outcome.lines.push_back(batch.lines[row]);
  }
}

std::string spelled_graph(std::string_view packed_shape, std::string_view packed_terms) {
  const model::GraphShape shape = model::unpack_shape(packed_shape);
  model::VaryingTerms texts(packed_terms);
  std::vector<std::string> nodes;
  int blanks = 0;
  for (auto [term, varies, parts] : shape.nodes) {
    if (varies) term.text = texts.next();
    std::string& node = nodes.emplace_back();
    if (term.type == model::TermType::kBlank) {
      node = "_:" + std::to_string(texts.event_number()) + "." + std::to_string(++blanks);
    } else if (term.type == model::TermType::kTriple) {
      node = "<< " + nodes[parts[0]] + " " + nodes[parts[1]] + " " + nodes[parts[2]] + " >>";
    } else if (term.text.starts_with("http://e/")) {
      node = ":" + std::string(term.text.substr(9));
    } else if (term.datatype.ends_with("#integer")) {
      node = term.text;
    } else {
      model::append_ntriples(node, term);
    }
  }
  std::string graph = nodes.front() + " { ";
  for (const auto [subject, predicate, object] : shape.triples)
    graph += nodes[subject] + " " + nodes[predicate] + " " + nodes[object] + " . ";
  return graph + "}";
}

void add_graphs(const model::EventBatch& batch, const model::TermTable& terms, Outcome& outcome) {
  for (std::size_t row = 0; row < batch.size(); ++row) {
    outcome.events.push_back(terms.lexical_form(batch.columns[0][row]) + " " +
                             spelled_graph(terms.text(batch.columns[model::kShapeColumn][row]),
                                           terms.text(batch.columns[model::kVaryingTermsColumn][row])));
    outcome.lines.push_back(batch.lines[row]);
  }
}

bool is_in_order(const model::EventBatch& batch, model::Time clock) {
  if (batch.size() == 0) return batch.clock >= clock;
  return batch.times.front() >= clock && std::ranges::is_sorted(batch.times) &&
         batch.clock >= batch.times.back();
}

}  // namespace

model::Schema schema_of(std::vector<model::Attribute> attributes) {
  model::Schema schema{"ticks", std::move(attributes)};
  const auto time = std::ranges::find(schema.attributes, AttributeType::kTimestamp, &model::Attribute::type);
  if (time != schema.attributes.end()) schema.time_attribute = time - schema.attributes.begin();
  return schema;
}

model::Schema ticks() {
  return schema_of({{"time", AttributeType::kTimestamp},
                    {"symbol", AttributeType::kString},
                    {"price", AttributeType::kDouble},
                    {"volume", AttributeType::kInteger}});
}

model::Schema graphs() { return {"graphs", {{"time", AttributeType::kTimestamp}, {"shape"}, {"terms"}}, 0}; }

Outcome read_all(const model::Schema& schema, connectors::SourceOptions options, bool reclaim) {
  Outcome outcome;
  options.on_reject = [&](const model::Reject& reject) {
    outcome.rejects.push_back(std::to_string(reject.line) + ": " + reject.reason);
    outcome.records.push_back(reject.record);
  };
  options.notify = [&](const std::string& note) { outcome.notes += note + "\n"; };
  model::TermTable terms;
  try {
    const bool is_rdf = schema.name == graphs().name;
    const auto source = is_rdf
                            ? connectors::open_rdf_source(schema, "http://e/", "http://e/at", options, terms)
                            : connectors::open_source(schema, options, terms);
    for (model::EventBatch batch; source->read(batch); outcome.clock = batch.clock) {
      if (!is_in_order(batch, outcome.clock)) FAIL("time goes back");
      if (batch.size() > options.batch_size) FAIL("the batch is too large");
      is_rdf ? add_graphs(batch, terms, outcome) : add_events(batch, terms, outcome);
      if (!reclaim) continue;
      model::LiveTerms live;
      source->mark(live);
      terms.reclaim(live);
    }
  } catch (const model::Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

Outcome read_file(std::string_view text, const model::Schema& schema, connectors::SourceOptions options) {
  const ScratchFolder folder;
  options.locations = {folder.write("ticks.csv", text)};
  Outcome outcome = read_all(schema, options);
  for (std::string* message : {&outcome.notes, &outcome.error}) {
    for (std::size_t at = 0; (at = message->find(folder.path())) != std::string::npos;)
      message->erase(at, folder.path().size());
  }
  return outcome;
}

Outcome read_pipe(std::string_view text, const model::Schema& schema, connectors::SourceOptions options) {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  REQUIRE(write(ends[1], text.data(), text.size()) == static_cast<ssize_t>(text.size()));
  close(ends[1]);
  options.locations = {"/dev/fd/" + std::to_string(ends[0])};
  Outcome outcome = read_all(schema, options);
  close(ends[0]);
  return outcome;
}

}  // namespace semcep::tests
