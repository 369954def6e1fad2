// StatementReader, with its shortcut and its own cutting, against Serd reading the whole document.
#include "rdf/statements.h"

#include <filesystem>
#include <map>
#include <random>

#include <catch2/catch.hpp>

#include "model/quoted_triple.h"
#include "rdf/plain_statement.h"
#include "tests/support/files.h"

namespace semcep::rdf {
namespace {

constexpr std::string_view kBase = "http://example.org/base/";
constexpr std::string_view kPrologue = "PREFIX : <http://e/>\n@prefix p-1: <http://p/> .\n";

// Quads as lines, with blank nodes numbered as they come.
class Transcript {
 public:
  void add(const Quad& quad, std::size_t statement = 0) {
    for (const auto& term : {quad.subject, quad.predicate, quad.object}) add(term, statement);
    if (quad.graph) add(*quad.graph, statement);
    text_ += '\n';
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add(const model::TermView& term, std::size_t statement) {
    text_ += ' ';
    const auto number = [&](std::string_view label) {
      const std::pair node(std::string(label), label.starts_with('-') ? statement : 0);
      return std::to_string(numbers_.try_emplace(node, numbers_.size()).first->second);
    };
    std::string scratch;
    model::append_ntriples(text_, model::relabelled(term, number, scratch));
  }

  std::string text_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> numbers_;
};

std::string by_serd(std::string_view text, Syntax syntax) {
  Transcript transcript;
  Declarations declarations{.base = std::string(kBase)};
  try {
    read_piece(text, syntax, declarations, [&](const Quad& quad) { transcript.add(quad); });
  } catch (const Mistake&) {
    return "a mistake";
  }
  return transcript.text();
}

// The text arrives `step` bytes at a time.
std::string by_statements(std::string_view text, Syntax syntax, std::size_t step) {
  Transcript transcript;
  StatementReader reader({.syntax = syntax, .base = std::string(kBase)});
  std::size_t count = 0;
  for (std::size_t begin = 0, end = 0; end < text.size();) {
    end = std::min(text.size(), end + step);
    std::string_view unread = text.substr(begin, end - begin);
    while (const Statement* statement = reader.take(unread, end == text.size())) {
      if (statement->mistake || reader.is_line_based() != (syntax == Syntax::kNQuads)) return "a mistake";
      ++count;
      for (const Quad& quad : statement->quads) transcript.add(quad, count);
    }
    begin = end - unread.size();
  }
  return transcript.text();
}

class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  std::string trig() {
    if (chance(3)) return subject() + space() + properties(0) + pick({" .\n", ".\n", " . "});
    std::string text = pick({"", "", "GRAPH "}) + resource() + pick({" { ", "{", "\n{\n"});
    do {
      text += (chance(5) ? brackets(1) : subject()) + space() + properties(0) + pick({" . ", ".\n"});
    } while (chance(2));
    return text + (chance(2) ? resource() + space() + properties(0) : "") + pick({"}\n", " } ", "}"});
  }

  std::string quad() {
    const auto node = [&] { return pick({"<http://e/a>", "<urn:b>", "_:b1", "_:x", "<http://e/\\u00e9>"}); };
    const auto end = [&] {
      return chance(5) ? pick({"<< ", "<<"}) + node() + " <urn:p> " +
                             pick({"_:b1", R"("a>>."@en)", "<urn:o>"}) + pick({" >>", ">>"})
                       : node();
    };
    return end() + " <http://e/p>" + pick({" ", "\t", ""}) +
           (chance(2) ? end() : pick({R"("x")", R"("x"@en-GB)", R"("1"^^<urn:t>)", R"("a\"b")", "\"é\""})) +
           (chance(3) ? "" : " " + node()) + pick({" .\n", " .\r\n", ".\n", " . # so\n"});
  }

  std::string damaged(std::string text) {
    const std::size_t at = random_() % text.size();
    return text.replace(at, random_() % 2,
                        pick({"", ".", ":", "-", " ", "\"", "e", "_", ";", ",", "a", "1", "\n", "@", "]", "<",
                              ">", "|", "{"}));
  }

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  std::string pick(std::initializer_list<const char*> texts) {
    return texts.begin()[random_() % texts.size()];
  }
  std::string space() { return chance(40) ? " # a } \" .\n" : pick({" ", " ", "\n  ", "\t"}); }

  std::string resource() {
    if (chance(30)) return pick({"<rel>", ":a\\.b", ":é", ":a%20", "_:a.b"});
    return pick(
        {":a", ":a.b", ":1", ":", "p-1:x-y", ":a:b", "<http://e/a#b>", "_:b1", "_:B1", "_:x", "_:bb"});
  }
  std::string subject() { return chance(8) ? quoted() : resource(); }
  std::string quoted() {
    return pick({"<< ", "<<"}) + (chance(9) ? "[]" : subject()) + space() + pick({"a ", ":p "}) + value() +
           pick({" >>", ">>"});
  }
  std::string brackets(int depth) {
    return chance(4) ? "[]" : "[ " + properties(depth + 1) + pick({"]", " ]"});
  }

  std::string object(int depth) {
    std::string text = depth < 3 && chance(6) ? brackets(depth) : chance(150) ? "(1 2)" : value();
    if (depth < 3 && chance(10)) text += pick({" {| ", "{|"}) + properties(depth + 1) + pick({" |}", "|}"});
    return text;
  }

  std::string value() {
    if (chance(30)) return pick({"'''a } .\n'''", R"("a\"} . ")", ".5", "'x'"});
    if (chance(2)) return subject();
    return pick({"1", "-1", "+1.50", "1e3", "2.5E-1", "true", "false", R"("")", R"("a } . #")",
                 R"("x"@en-GB)", R"("1"^^:t)", R"("s"^^<http://www.w3.org/2001/XMLSchema#string>)"});
  }

  std::string properties(int depth) {
    std::string text = pick({"a", ":p", "<http://e/q>"}) + space() + object(depth);
    if (chance(4)) text += pick({", ", " ,"}) + object(depth);
    if (chance(3))
      text += pick({"; ", " ;\n"}) + properties(depth);
    else if (chance(8))
      text += " ;";
    return text;
  }

  std::mt19937 random_;
};

TEST_CASE("statements give the quads that Serd gives, however the text arrives") {
  const Syntax syntax = GENERATE(Syntax::kTrig, Syntax::kNQuads);
  int sound = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    Writer writer(seed);
    std::string text(syntax == Syntax::kTrig ? kPrologue : "");
    for (int count = 0; count < 3; ++count) text += syntax == Syntax::kTrig ? writer.trig() : writer.quad();
    CAPTURE(text);
    const std::string expected = by_serd(text, syntax);
    if (expected == "a mistake") continue;
    ++sound;
    for (const std::size_t step : {1, 7, 4096}) REQUIRE(by_statements(text, syntax, step) == expected);
  }
  CHECK(sound > 1000);
}

TEST_CASE("the shortcut takes no damaged statement that Serd reads otherwise") {
  const Syntax syntax = GENERATE(Syntax::kTrig, Syntax::kNQuads);
  const Prefixes prefixes{{"", "http://e/"}, {"p-1", "http://p/"}};
  int taken = 0;
  for (unsigned seed = 0; seed < 20'000; ++seed) {
    Writer writer(seed);
    const std::string text = writer.damaged(syntax == Syntax::kTrig ? writer.trig() : writer.quad());
    std::pmr::monotonic_buffer_resource memory;
    std::vector<Quad> quads;
    const std::size_t length = read_plain_statement(text, syntax, prefixes, memory, quads);
    if (length == 0) continue;
    ++taken;
    Transcript transcript;
    for (const Quad& quad : quads) transcript.add(quad);
    CAPTURE(text);
    // In N-Quads, Serd wrongly refuses a dot straight after the label of a graph.
    const std::string whole = syntax == Syntax::kTrig ? std::string(kPrologue) + text.substr(0, length)
                                                      : text.substr(0, length - 1) + " .";
    REQUIRE(transcript.text() == by_serd(whole + "\n", syntax));
  }
  CHECK(taken > 1000);
}

TEST_CASE("statements agree with Serd on the files of the W3C suites") {
  const auto [suite, extension, syntax] =
      GENERATE(table<std::string, std::string, Syntax>({{"trig", ".trig", Syntax::kTrig},
                                                        {"turtle", ".ttl", Syntax::kTrig},
                                                        {"n-quads", ".nq", Syntax::kNQuads}}));
  const auto archive = tests::public_data("w3c/rdf11-" + suite + ".tar.gz");
  if (!archive) return;
  const tests::ScratchFolder scratch;
  REQUIRE(std::system(("tar -xzf '" + *archive + "' -C '" + scratch.path() + "'").c_str()) == 0);
  for (const auto& file : std::filesystem::directory_iterator(scratch.path("rdf-" + suite))) {
    if (file.path().extension() != extension) continue;
    CAPTURE(file.path().filename());
    const std::string text = tests::contents_of(file.path());
    CHECK(by_statements(text, syntax, 61) == by_serd(text, syntax));
  }
}

}  // namespace
}  // namespace semcep::rdf
