#include <catch2/catch.hpp>

#include "sparql/update.h"
#include "tests/sparql_syntax/support.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

namespace fs = std::filesystem;

struct Entry {
  std::string query;
  bool is_valid;
};

// In these manifests each test states its type, and the next query file named is its own.
std::vector<Entry> entries_of(const fs::path& manifest) {
  std::vector<Entry> entries;
  std::istringstream lines(contents_of(manifest));
  bool is_valid = true;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line[start] == '#') continue;
    if (line.find("mf:Negative") != std::string::npos) is_valid = false;
    const std::size_t end = std::min(line.find(".rq>"), line.find(".ru>"));
    if (end == std::string::npos) continue;
    const std::size_t begin = line.rfind('<', end) + 1;
    entries.push_back({manifest.parent_path() / line.substr(begin, end + 3 - begin), is_valid});
    is_valid = true;
  }
  return entries;
}

void check(const Entry& entry) {
  const std::string text = contents_of(entry.query);
  INFO(entry.query << '\n' << text);
  REQUIRE(fs::exists(entry.query));
  model::TermTable terms;
  const std::string base = "file://" + entry.query;
  if (entry.is_valid) {
    CHECK_NOTHROW(check_round_trip(sparql::parse_query(text, 0, terms, {.base = base}), terms));
  } else {
    CHECK_THROWS_AS(sparql::parse_query(text, 0, terms, {.base = base}), model::SyntaxError);
  }
}

}  // namespace

TEST_CASE("the W3C's valid queries parse and print, and its invalid ones are refused") {
  const std::string suite = GENERATE("sparql10", "sparql11-query");
  const auto archive = public_data("w3c/" + suite + ".tar.gz");
  if (!archive) return;
  const ScratchFolder folder;
  REQUIRE(std::system(("tar -xzf '" + *archive + "' -C '" + folder.path() + "'").c_str()) == 0);

  std::size_t valid = 0, invalid = 0;
  for (const auto& file : fs::recursive_directory_iterator(folder.path())) {
    if (file.path().filename() != "manifest.ttl") continue;
    for (const Entry& entry : entries_of(file.path())) {
      check(entry);
      ++(entry.is_valid ? valid : invalid);
    }
  }
  std::cout << suite << ": " << valid << " valid and " << invalid << " invalid queries\n";
  CHECK(valid > 250);
  CHECK(invalid > 30);
}

TEST_CASE("the valid queries and updates of SPARQL-star parse, and its invalid ones are refused") {
  const auto archive = public_data("w3c/rdf-star-sparql.tar.gz");
  if (!archive) return;
  const ScratchFolder folder;
  REQUIRE(std::system(("tar -xzf '" + *archive + "' -C '" + folder.path() + "'").c_str()) == 0);

  const std::vector<Entry> entries = entries_of(folder.path() + "/rdf-star/sparql/syntax/manifest.ttl");
  CHECK(entries.size() == 63);
  for (const Entry& entry : entries) {
    const std::string text = contents_of(entry.query);
    INFO(entry.query << '\n' << text);
    model::TermTable terms;
    const auto parse = [&] {
      if (entry.query.ends_with(".ru")) {
        sparql::parse_update(text, 0, terms, {});
      } else {
        check_round_trip(sparql::parse_query(text, 0, terms, {}), terms);
      }
    };
    if (entry.is_valid) {
      CHECK_NOTHROW(parse());
    } else {
      CHECK_THROWS_AS(parse(), model::SyntaxError);
    }
  }
}

}  // namespace semcep::tests
