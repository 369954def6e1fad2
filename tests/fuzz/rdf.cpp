#include "model/diagnostic.h"
#include "rdf/quad_printer.h"
#include "rdf/statements.h"
#include "rdf/text_reader.h"
#include "tests/fuzz/target.h"

namespace semcep::tests {
namespace {

using rdf::Syntax;

constexpr const char* kBase = "http://example.org/";

void read_as_dump(std::string_view input, Syntax syntax) try {
  rdf::TextReader bytes(input);
  rdf::QuadPrinter printer(Syntax::kNQuads);
  rdf::read_quads(bytes, {.name = "input", .syntax = syntax, .base = kBase}, [&](const rdf::Quad& quad) {
    std::string line;
    printer.append(line, quad);
    require(line.find('\n') == line.size() - 1, "a quad stays on its line");
    require(quad.subject.type != model::TermType::kLiteral && quad.predicate.type != model::TermType::kTriple,
            "a quad has its terms where they may be");
  });
} catch (const model::DataError& error) {
  require(std::string_view(error.what()).starts_with("input"), "a mistake names its document");
}

void read_as_stream(std::string_view input, Syntax syntax) {
  rdf::StatementReader reader({.syntax = syntax, .base = kBase});
  while (const rdf::Statement* statement = reader.take(input, true))
    require(!statement->mistake || statement->quads.empty(), "a bad statement gives no quads");
  require(input.empty(), "all of a stream is taken");
}

}  // namespace

void fuzz(std::string_view input) {
  for (const Syntax syntax : {Syntax::kTrig, Syntax::kNQuads}) {
    read_as_dump(input, syntax);
    read_as_stream(input, syntax);
  }
}

}  // namespace semcep::tests
