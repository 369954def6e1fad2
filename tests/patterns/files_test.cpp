#include "tests/support/files.h"

#include <filesystem>
#include <random>

#include "tests/patterns/compiling.h"

namespace semcep::patterns {
namespace {

using Catch::Contains;

// The text between each `open` and the next `close`, or the end.
std::vector<std::string> parts_of(const std::string& text, const std::string& open,
                                  const std::string& close) {
  std::vector<std::string> parts;
  for (std::size_t at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    parts.push_back(text.substr(at, text.find(close, at) - at));
  }
  return parts;
}

std::string documented_examples() {
  std::string program;
  for (const auto& example :
       parts_of(tests::contents_of(SEMCEP_SOURCE_DIR "/docs/language.md"), "```cep\n", "```")) {
    program += example;
  }
  return program;
}

TEST_CASE("INCLUDE reads a file once, beside the one that names it") {
  const tests::ScratchFolder folder;
  folder.write("lib/streams.cep",
               "\xEF\xBB\xBF# Saved on Windows\r\nSTREAM s (x STRING)\r\nKNOWLEDGE \"kb.ttl\"\r\n");
  folder.write("lib/events.cep", "INCLUDE \"streams.cep\" EVENT L = s {}");
  const auto main =
      folder.write("main.cep", R"(INCLUDE "lib/events.cep" INCLUDE "./lib/streams.cep" EVENT E { MATCH L })");
  model::TermTable terms;
  const Compilation result = compile_file(main, {}, terms);
  CHECK(result.render_diagnostics().empty());
  CHECK(result.program.complex_events.size() == 1);
  REQUIRE(result.program.knowledge.size() == 1);
  CHECK(result.program.knowledge[0].location == folder.path("lib/kb.ttl"));
}

TEST_CASE("files that cannot be read, or include each other, are refused") {
  const tests::ScratchFolder folder;
  folder.write("b.cep", "\nINCLUDE \"a.cep\"");
  folder.write("wide.cep", std::string_view("\xFF\xFE#\0", 4));
  const auto main = folder.write("a.cep", "INCLUDE \"b.cep\"\nINCLUDE \"absent.cep\"\nINCLUDE \"wide.cep\"");
  model::TermTable terms;
  const Compilation result = compile_file(main, {}, terms);
  REQUIRE(result.diagnostics.size() == 3);
  const auto said = [&](std::size_t i) { return result.program.files.render(result.diagnostics[i]); };
  CHECK_THAT(said(0), Contains("b.cep:2:9") && Contains("include itself"));
  CHECK_THAT(said(1), Contains("a.cep:2:9") && Contains("absent.cep"));
  CHECK_THAT(said(2), Contains("wide.cep:1:1") && Contains("UTF-16"));
  CHECK_THROWS_AS(compile_file(folder.path("absent.cep"), {}, terms), model::UsageError);
  CHECK_THROWS_AS(compile_file(folder.path(), {}, terms), model::UsageError);
}

TEST_CASE("the examples of the manual are one program, with no warning") {
  model::TermTable terms;
  const Compilation result = compile_text(documented_examples(), "language.cep", {}, terms);
  CHECK(result.render_diagnostics().empty());
  CHECK(result.program.complex_events.size() > 5);
}

TEST_CASE("a damaged program gives diagnostics that lie within its text") {
  const std::string whole = documented_examples();
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string text = whole;
    for (int edit = 0; edit < 4; ++edit) {
      text.replace(random() % text.size(), random() % 12, whole, random() % whole.size(), random() % 12);
    }
    model::TermTable terms;
    for (const model::Diagnostic& found : compile_text(text, "damaged.cep", {}, terms).diagnostics) {
      INFO(found.message);
      REQUIRE((found.span.begin > 0 || text.substr(0, 8) != whole.substr(0, 8)));
      REQUIRE(found.span.begin <= found.span.end);
      REQUIRE(found.span.end <= text.size());
    }
  }
}

}  // namespace
}  // namespace semcep::patterns
