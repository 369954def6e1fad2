#include "connectors/graphs/assembler.h"

#include <utility>

#include <fmt/core.h>

#include "model/text.h"
#include "model/vocabulary.h"

namespace semcep::connectors {
namespace {

constexpr std::string_view kDateTimeStamp = "http://www.w3.org/2001/XMLSchema#dateTimeStamp";

std::optional<model::Time> time_of(const model::TermView& term) {
  const bool may_be_time =
      term.datatype == model::xsd::kDateTime || term.datatype == kDateTimeStamp || term.datatype.empty();
  if (term.type != model::TermType::kLiteral || !may_be_time) return std::nullopt;
  return model::parse_date_time(term.text);
}

std::string shown(const model::TermView& term) {
  std::string text;
  model::append_ntriples(text, term);
  return model::printable(text);
}

}  // namespace

void Assembler::add(const rdf::Statement& statement, bool is_line) {
  has_statement_ = false;
  if (statement.mistake) {
    // A broken line may be one of the open graph's, and so must not part it from its time.
    sink_.reject({statement.mistake->line, statement.text}, statement.mistake->cause,
                 statement.mistake->hint);
    return;
  }
  for (const rdf::Quad& quad : statement.quads) {
    if (quad.graph) {
      add_to_graph(quad, statement);
    } else if (quad.predicate.text == time_property_) {
      add_time(quad, statement);
    } else {
      sink_.pass_over({statement.line, statement.text});
    }
  }
  if (!is_line || (statement.text.empty() && has_time())) close_graph();
}

void Assembler::add_to_graph(const rdf::Quad& quad, const rdf::Statement& statement) {
  if (graph_ == Graph::kClosed) finish();
  turn_to(*quad.graph, statement);
  const bool is_first = std::exchange(graph_, Graph::kOpen) == Graph::kAbsent;
  if (!packs_) return;
  if (is_first) packer_.start(*quad.graph);
  packer_.add(quad.subject, quad.predicate, quad.object);
}

void Assembler::add_time(const rdf::Quad& quad, const rdf::Statement& statement) {
  if (has_time()) finish();
  turn_to(quad.subject, statement);
  time_ = time_of(quad.object);
  if (!time_) bad_time_ = shown(quad.object);
  close_graph();
}

void Assembler::close_graph() {
  if (graph_ == Graph::kAbsent) return;
  graph_ = Graph::kClosed;
  if (has_time()) finish();
}

void Assembler::turn_to(const model::TermView& name, const rdf::Statement& statement) {
  if (!text_.empty() && !is_named(name)) finish();
  if (text_.empty()) {
    name_type_ = name.type;
    name_ = name.text;
    line_ = statement.line;
    text_ = statement.text;
  } else if (!has_statement_) {
    text_.append(1, '\n').append(statement.text);
  }
  has_statement_ = true;
}

void Assembler::finish() {
  const bool has_graph = std::exchange(graph_, Graph::kAbsent) != Graph::kAbsent;
  const std::optional<model::Time> time = std::exchange(time_, std::nullopt);
  if (time && has_graph) {
    sink_.event(*time, packer_, pending_record());
  } else if (time) {
    sink_.heartbeat(*time);
  } else if (!bad_time_.empty()) {
    sink_.reject(pending_record(),
                 fmt::format("the time of {} is {}, which is no xsd:dateTime from 1678 to 2261", shown_name(),
                             std::exchange(bad_time_, {})),
                 R"(write it as "2014-05-27T09:30:00Z"^^xsd:dateTime)");
  } else if (has_graph) {
    sink_.reject(pending_record(), fmt::format("the graph {} has no time", shown_name()),
                 fmt::format("give its name a <{}> in the default graph, just before or after it, or choose "
                             "another property with TIME",
                             time_property_));
  }
  text_.clear();
}

std::string Assembler::shown_name() const { return shown({name_type_, name_}); }

}  // namespace semcep::connectors
