#include <sstream>

#include "model/vocabulary.h"
#include "sparql/printer.h"
#include "sparql/results.h"
#include "sparql/update.h"
#include "tests/fuzz/target.h"
#include "tests/support/memory_graph.h"

namespace semcep::tests {
namespace {

const sparql::Prologue kPrologue{.base = "http://e/",
                                 .prefixes = {{"", "http://e/"},
                                              {"xsd", std::string(model::xsd::kPrefix)},
                                              {"math", std::string(model::iri::kMath)}}};

void check_printing(const sparql::Query& query, model::TermTable& terms) {
  const sparql::Pattern whole{.op = sparql::Pattern::Op::kSelect, .select = {query.select}};
  const std::string text = sparql::to_sparql(whole, {terms, sparql::written_names(query.variables)});
  try {
    sparql::parse_query("ASK " + text, 0, terms, kPrologue);
  } catch (const model::SyntaxError& error) {
    // Printing adds brackets, which may pass the limit on nesting.
    const std::string& message = error.diagnostic.message;
    require(message.find("nested") != std::string::npos, "what is printed parses: " + message + ": " + text);
  }
}

// With no triples, what is left to evaluate is the operators and the functions.
void evaluate_on_nothing(const sparql::Query& query, model::TermTable& terms) try {
  const sparql::QueryResult result = sparql::evaluate(query, MemoryDataset(), terms);
  std::ostringstream out;
  sparql::write_results(result, sparql::ResultFormat::kTable, terms, out);
  require(out.str().find('\x1b') == std::string::npos, "no escape sequence reaches the terminal");
} catch (const model::Error& error) {
  require(*error.what() != '\0', "a refusal gives its reason");
}

void check_refusal(const model::SyntaxError& error, std::string_view input) {
  const model::Span span = error.diagnostic.span;
  require(span.begin <= input.size() && span.end <= input.size(), "a message points into the text");
  model::SourceFiles files;
  files.add("q.rq", std::string(input));
  require(files.render(error.diagnostic).find('\x1b') == std::string::npos,
          "no escape sequence reaches the terminal");
}

}  // namespace

void fuzz(std::string_view input) {
  model::TermTable terms;
  try {
    const sparql::Query query = sparql::parse_query(input, 0, terms, kPrologue);
    check_printing(query, terms);
    return evaluate_on_nothing(query, terms);
  } catch (const model::SyntaxError& error) {
    check_refusal(error, input);
  }
  try {
    sparql::parse_update(input, 0, terms, kPrologue);
  } catch (const model::SyntaxError& error) {
    check_refusal(error, input);
  }
}

}  // namespace semcep::tests
