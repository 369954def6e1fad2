// Loads, and what is left when they or the disk go wrong.
#include <csignal>
#include <random>
#include <unordered_map>

#include <catch2/catch.hpp>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kb/knowledge.h"
#include "kb/store/dictionary.h"
#include "kb/store/load.h"
#include "kb/store/summary.h"
#include "model/diagnostic.h"
#include "tests/kb/contents.h"
#include "tests/support/files.h"

namespace semcep::kb {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

struct Fixture {
  LoadResult load(const std::string& text, const LoadOptions& options = {}) const {
    return load_store(store, {scratch.write("kb.ttl", text)}, options);
  }
  [[nodiscard]] Lines contents() const {
    model::TermTable terms;
    return lines_of(all_triples(Knowledge({{.location = store}}, terms).dataset().default_graph()), terms);
  }

  tests::ScratchFolder scratch;
  std::string store = scratch.path("store");
  std::string data = store + "/data.mdb";
};

// Returns the wait status.
int in_child_process(const std::function<void()>& action) {
  const pid_t child = fork();
  if (child == 0) {
    try {
      action();
    } catch (const model::Error& error) {
      _exit(error.exit_status());
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

const std::string kOne = "<x:a> <x:p> <x:b> .";
const Lines kOneLine{"<x:a> <x:p> <x:b>"};

TEST_CASE_METHOD(Fixture, "spellings of one term are one term") {
  const LoadResult result =
      load(R"(<x:a> <x:p> "a", "a"^^<http://www.w3.org/2001/XMLSchema#string>, "a"@EN, "a"@en .)");
  CHECK(result.statements == 4);
  CHECK(contents() == Lines{"<x:a> <x:p> \"a\"", "<x:a> <x:p> \"a\"@en"});
}

TEST_CASE_METHOD(Fixture, "terms with equal hashes stay apart") {
  std::unordered_map<std::uint32_t, std::string> seen;
  std::string first;
  std::string second;
  for (int number = 1'000'000; first.empty(); ++number) {
    second = "x:" + std::to_string(number);
    std::string encoded;
    encode_term({model::TermType::kIri, second}, kNoId, encoded);
    first = std::exchange(seen[hash_of_term(encoded)], second);
  }
  const Lines lines{"<x:a> <x:p> <" + first + ">", "<x:a> <x:p> <" + second + ">"};
  if (GENERATE(false, true)) load(lines[0] + " .");
  load(lines[0] + " ." + lines[1] + " .");
  CHECK(load(lines[1] + " ." + lines[0] + " .").added == 0);
  CHECK(contents() == lines);
}

TEST_CASE_METHOD(Fixture, "blank nodes belong to their file") {
  const std::string file = scratch.write("a.nt", "_:x <x:p> _:x .\n_:x <x:q> _:x .");
  load_store(store, {file, scratch.write("empty.nt", ""), file}, {.memory = 64});
  load_store(store, {file});
  CHECK(summarize_store(store).counts == Counts{6, 3, 3});
}

TEST_CASE_METHOD(Fixture, "a failed load changes nothing") {
  const std::string good = scratch.write("good.nt", numbered_triples(2000));
  const std::string bad = scratch.write("bad.trig", "<x:g> { <x:a> <x:p> 1 }\n<x:a> <x:p> 1 2 .");
  CHECK_THROWS_WITH(load_store(store, {good, bad}), Contains("bad.trig:2:15: "));
  CHECK(!fs::exists(store));

  load(kOne);
  const std::string before = tests::contents_of(data);
  CHECK_THROWS_WITH(load_store(store, {good, bad}, {.memory = 4096}), Contains("bad.trig:2:15: "));
  CHECK_THROWS_WITH(load_store(store, {good, scratch.path("missing.nt")}),
                    Contains("missing.nt: No such file"));
  CHECK(tests::contents_of(data) == before);
}

TEST_CASE_METHOD(Fixture, "a killed load changes nothing") {
  const auto killed_load = [&] {
    const auto die = [](const LoadProgress&) { raise(SIGKILL); };
    return in_child_process([&] { load(numbered_triples(70'000), {.memory = 1 << 20, .report = die}); });
  };
  CHECK(WTERMSIG(killed_load()) == SIGKILL);
  CHECK_THROWS_WITH(contents(), Contains("is not a store"));
  load(kOne);
  CHECK(WTERMSIG(killed_load()) == SIGKILL);
  CHECK(contents() == kOneLine);
  CHECK(load(numbered_triples(1)).triples == 2);
  CHECK(std::distance(fs::directory_iterator(store), {}) == 2);
}

TEST_CASE_METHOD(Fixture, "a full disk fails the load and changes nothing") {
  load(kOne);
  const std::string file = scratch.write("large.nt", numbered_triples(20'000));
  const int status = in_child_process([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{1 << 18, 1 << 18};
    setrlimit(RLIMIT_FSIZE, &limit);
    load_store(store, {file});
  });
  CHECK(WEXITSTATUS(status) == 1);
  CHECK(contents() == kOneLine);
}

TEST_CASE_METHOD(Fixture, "a load leaves other files alone") {
  CHECK_THROWS_WITH(load_store(scratch.write("a.ttl", kOne), {scratch.path("a.ttl")}),
                    Contains("name the store first"));
  scratch.write("store/notes.txt", "");
  CHECK_THROWS_WITH(load(kOne), Contains("holds other files"));
  CHECK_THROWS_WITH(contents(), Contains("is not a store"));
  CHECK(std::distance(fs::directory_iterator(store), {}) == 1);
}

TEST_CASE_METHOD(Fixture, "a store of another format is refused") {
  load(kOne);
  const auto [marker, message] = GENERATE(
      table<std::string, std::string>({{"format3", "has format 3, and this semcep reads up to format 2"},
                                       {"formal1", "has no format version"}}));
  std::string bytes = tests::contents_of(data);
  scratch.write("store/data.mdb", bytes.replace(bytes.find("format1"), marker.size(), marker));
  CHECK_THROWS_WITH(contents(), Contains(message));
  CHECK_THROWS_WITH(load(kOne), Contains(message));
  CHECK(tests::contents_of(data) == bytes);
}

TEST_CASE_METHOD(Fixture, "a store with a spoilt header is refused") {
  constexpr std::size_t kMagicNumber = 16;
  constexpr std::size_t kPageSize = 40;
  load(kOne);
  scratch.write("store/data.mdb",
                tests::contents_of(data).replace(GENERATE_REF(+kMagicNumber, +kPageSize), 4, 4, '\0'));
  CHECK_THROWS_WITH(contents(), Contains("its header is unreadable"));
}

TEST_CASE_METHOD(Fixture, "a truncated store is refused") {
  load(numbered_triples(2000));
  const std::uintmax_t size = fs::file_size(data);
  for (const std::uintmax_t cut : {size - 1, size / 2, 8192UL, 4096UL, 100UL, 0UL}) {
    fs::resize_file(data, cut);
    CHECK_THROWS_WITH(contents(), Contains("store: the store is damaged"));
    CHECK_THROWS_WITH(load(kOne), Contains("store: the store is damaged"));
    CHECK(fs::file_size(data) == cut);
  }
}

TEST_CASE_METHOD(Fixture, "a store that is cut while it is open fails cleanly") {
  load(numbered_triples(2000));
  model::TermTable terms;
  const Knowledge knowledge({{.location = store}}, terms);
  fs::resize_file(data, 8192);
  CHECK_THROWS_WITH(all_triples(knowledge.dataset().default_graph()), Contains("the store is damaged"));
}

TEST_CASE_METHOD(Fixture, "a store with a spoilt page answers rightly or not at all") {
  constexpr std::size_t kPage = 4096;
  load(numbered_triples(700));
  const Lines expected = contents();
  const std::string intact = tests::contents_of(data);
  std::mt19937 random(1);
  int refusals = 0;
  // The first two pages name the commit to read, and LMDB takes the later one on trust.
  for (std::size_t page = 2; page < intact.size() / kPage; ++page) {
    for (const std::size_t spared : {0, 12, 16, 2000, 4060}) {
      for (const bool zeros : {false, true}) {
        CAPTURE(page, spared, zeros);
        std::string spoilt = intact;
        for (char& byte : std::span(spoilt).subspan(page * kPage + spared, kPage - spared)) {
          byte = zeros ? '\0' : static_cast<char>(random());
        }
        scratch.write("store/data.mdb", spoilt);
        try {
          const bool right = contents() == expected;
          CHECK(right);
        } catch (const model::DataError& error) {
          CHECK_THAT(error.what(), Contains("damaged"));
          ++refusals;
        }
      }
    }
  }
  CHECK(refusals > 100);
}

}  // namespace
}  // namespace semcep::kb
