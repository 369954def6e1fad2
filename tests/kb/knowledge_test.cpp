#include "kb/knowledge.h"

#include <catch2/catch.hpp>

#include "kb/store/load.h"
#include "tests/kb/contents.h"
#include "tests/support/files.h"

namespace semcep::kb {
namespace {

using Catch::Contains;
namespace fs = std::filesystem;

struct Sources {
  // A dump or a store with this content.
  std::string make(const std::string& name, const std::string& text, bool as_store) const {
    std::string dump = scratch.write(name + ".trig", text);
    if (!as_store) return dump;
    load_store(scratch.path(name), {dump});
    return scratch.path(name);
  }
  [[nodiscard]] Lines contents(const sparql::Dataset& dataset) const {
    return lines_of(all_triples(dataset.default_graph()), terms);
  }

  tests::ScratchFolder scratch;
  model::TermTable terms;
};

TEST_CASE_METHOD(Sources, "unnamed sources form one graph, whatever their kind") {
  Knowledge knowledge(
      {{.location = make("a", "<x:a> <x:p> <x:b>, <x:c> . <x:a> <x:p> _:n .", GENERATE(false, true))},
       {.location =
            make("b", "<x:a> <x:p> <x:b> . <x:g> { <x:b> <x:q> 1 . _:n <x:q> 2 }", GENERATE(false, true))}},
      terms);
  CHECK(contents(knowledge.dataset()).size() == 5);

  sparql::Lookup lookup{.width = 3, .inputs = {0}, .outputs = {2}};
  lookup.pattern.triples = {{{.slot = 0}, {.constant = terms.iri("x:p")}, {.slot = 1}},
                            {{.slot = 1}, {.constant = terms.iri("x:q")}, {.slot = 2}}};
  model::Table keys(1, 2);
  keys[0][0] = terms.iri("x:b");
  keys[1][0] = terms.iri("x:a");
  const Traffic before = knowledge.traffic();
  const std::vector<model::Table> answers = knowledge.ask(lookup, keys).get();
  REQUIRE(answers.size() == 2);
  CHECK(answers[0].empty());
  REQUIRE(answers[1].size() == 1);
  CHECK(answers[1][0][0] == model::Value::integer(1));
  CHECK(knowledge.traffic().requests > before.requests);
  CHECK(knowledge.traffic().rows > before.rows);
}

TEST_CASE_METHOD(Sources, "a named source answers SERVICE alone") {
  const Knowledge knowledge(
      {{.name = "watch", .location = make("w", "<x:a> <x:p> <x:b> .", GENERATE(false, true))}}, terms);
  CHECK(contents(knowledge.dataset()).empty());
  CHECK(contents(*knowledge.dataset().service(terms.string("watch"))) == Lines{"<x:a> <x:p> <x:b>"});
  CHECK(knowledge.dataset().service(terms.string("other")) == nullptr);
}

TEST_CASE_METHOD(Sources, "a source that is given twice counts once") {
  const std::string source = make("a", "[] <x:p> 1 .", GENERATE(false, true));
  fs::create_symlink(source, scratch.path("link"));
  const Knowledge knowledge(
      {{.location = source}, {.location = scratch.path("link")}, {.name = "again", .location = source}},
      terms);
  CHECK(contents(knowledge.dataset()).size() == 1);
  CHECK(contents(knowledge.dataset()) == contents(*knowledge.dataset().service(terms.string("again"))));
}

TEST_CASE_METHOD(Sources, "refresh moves on to a store's latest commit") {
  const std::string store = make("a", "[] <x:p> 1 .", true);
  Knowledge knowledge({{.location = store}}, terms);
  const std::uint64_t version = knowledge.refresh();
  const Lines before = contents(knowledge.dataset());
  CHECK(knowledge.refresh() == version);

  make("a", numbered_triples(1000), true);
  CHECK(contents(knowledge.dataset()) == before);
  CHECK(knowledge.refresh() == version + 1);
  terms.reclaim({});
  CHECK(contents(knowledge.dataset()).size() == 1001);
  CHECK(contents(knowledge.dataset()).back() == before.front());

  fs::remove_all(store);
  CHECK(knowledge.refresh() == version + 1);
  make("a", "<x:a> <x:p> <x:b> .", true);
  CHECK(knowledge.refresh() == version + 2);
  CHECK(contents(knowledge.dataset()) == Lines{"<x:a> <x:p> <x:b>"});
}

TEST_CASE_METHOD(Sources, "a dump is read again when it is due and has changed") {
  const std::string dump = make("a", numbered_triples(1), false);
  Knowledge due({{.location = dump, .refresh = 0}}, terms);
  Knowledge not_due({{.location = dump, .refresh = std::numeric_limits<model::Duration>::max()}}, terms);
  const std::uint64_t version = due.refresh();
  CHECK(due.refresh() == version);

  make("a", numbered_triples(2), false);
  CHECK(due.refresh() > version);
  not_due.refresh();
  CHECK(contents(not_due.dataset()).size() == 1);

  make("a", "<x:half", false);
  CHECK_THROWS_WITH(due.refresh(), Contains("a.trig:1:"));
  CHECK(contents(due.dataset()).size() == 2);
}

TEST_CASE_METHOD(Sources, "threads may share a dataset") {
  const Knowledge knowledge({{.location = make("a", numbered_triples(3000), false)}}, terms);
  std::vector<std::future<Lines>> readers(4);
  for (auto& reader : readers)
    reader = std::async(std::launch::async, [&] { return contents(knowledge.dataset()); });
  const Lines expected = contents(knowledge.dataset());
  for (auto& reader : readers) CHECK((reader.get() == expected));
}

TEST_CASE_METHOD(Sources, "a source that is of no use says why") {
  CHECK_THROWS_WITH(Knowledge({{.location = "http://127.0.0.1:port/"}}, terms), Contains("not a valid URL"));
  CHECK_THROWS_WITH(Knowledge({{.location = scratch.path("no.ttl")}}, terms),
                    Contains("no.ttl: No such file"));
  Lines notes;
  const Knowledge empty({{.location = make("a", "# nothing", false)}}, terms,
                        {.notify = [&](const std::string& note) { notes.push_back(note); }});
  CHECK(notes == Lines{"no triples in " + scratch.path("a.trig")});
}

}  // namespace
}  // namespace semcep::kb
