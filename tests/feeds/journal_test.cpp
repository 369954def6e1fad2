#include "connectors/live/journal.h"

#include <algorithm>
#include <map>
#include <random>
#include <thread>

#include <catch2/catch.hpp>

#include "model/diagnostic.h"
#include "tests/support/files.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using Texts = std::vector<std::string>;

std::vector<Message> messages_of(const Texts& payloads) {
  std::vector<Message> messages;
  for (const std::string_view payload : payloads)
    messages.push_back({payload, payload.substr(payload.size() / 2), payload.substr(0, 1)});
  return messages;
}

Texts take(Transport& reader, std::size_t most = 1000) {
  std::vector<Message> messages;
  reader.take(0, most, messages);
  Texts payloads;
  for (const Message& message : messages) payloads.emplace_back(message.payload);
  return payloads;
}

Texts segments_in(const tests::ScratchFolder& folder) {
  Texts paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) paths.push_back(entry.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

TEST_CASE("a journal gives what a list would, across readers and restarts") {
  const bool on_disk = GENERATE(false, true);
  std::mt19937 random(GENERATE(1, 2, 3));
  const tests::ScratchFolder folder;
  const JournalOptions options{.folder = on_disk ? folder.path() : "", .segment_size = 2000};
  Journal journal(options);
  auto reader = journal.read({});

  Texts all;
  std::string mark;
  std::size_t next = 0;
  std::map<std::size_t, model::Time> arrivals;
  std::vector<std::pair<std::string, std::size_t>> checkpoints{{"", 0}};
  for (int step = 0; step < 600; ++step) {
    const auto action = random() % 20;
    if (action < 8) {
      Texts payloads(1 + random() % 5);
      for (std::string& payload : payloads) payload.assign(random() % 60, static_cast<char>(random()));
      mark = std::to_string(step);
      journal.append(messages_of(payloads), mark);
      all.insert(all.end(), payloads.begin(), payloads.end());
    } else if (action < 17) {
      const std::size_t most = 1 + random() % 9;
      std::vector<Message> taken;
      reader->take(0, most, taken);
      REQUIRE(taken.size() == std::min(most, all.size() - next));
      for (const Message& message : taken) {
        const Texts payload{all[next++]};
        const Message expected = messages_of(payload)[0];
        REQUIRE((message.payload == expected.payload && message.topic == expected.topic &&
                 message.key == expected.key));
        REQUIRE(message.number == next);
        REQUIRE(message.arrival == arrivals.emplace(next, message.arrival).first->second);
      }
    } else if (action == 17) {
      checkpoints.emplace_back(reader->position(), next);
      reader->commit();
    } else if (action == 18 || !on_disk) {
      reader = journal.read({.position = reader->position()});
    } else {
      if (checkpoints.size() > 1 && random() % 2 == 0) {
        // The newest is damaged. The one before it is the last that may be resumed.
        checkpoints = {checkpoints[checkpoints.size() - 2]};
      }
      journal = Journal(options);
      reader = journal.read({.position = checkpoints.back().first});
      next = checkpoints.back().second;
    }
    REQUIRE(reader->is_caught_up(0) == (next == all.size()));
    REQUIRE(journal.mark() == mark);
  }
}

TEST_CASE("a journal that is cut anywhere keeps its whole appends") {
  const tests::ScratchFolder folder;
  const std::vector<Texts> appends{{"a", "b"}, {"c"}, {"d", "e", "f"}};
  std::vector<std::size_t> ends;
  Journal written({.folder = folder.path()});
  for (const Texts& payloads : appends) {
    written.append(messages_of(payloads), payloads.back());
    ends.push_back(std::filesystem::file_size(segments_in(folder)[0]));
  }
  const std::string path = segments_in(folder)[0];
  const std::string whole = tests::contents_of(path);
  const std::string zeros(GENERATE(0, 40), '\0');
  for (std::size_t size = zeros.empty() ? 0 : whole.find('\n') + 1; size <= whole.size(); ++size) {
    folder.write(path, whole.substr(0, size) + zeros);
    Texts expected;
    for (std::size_t i = 0; i < ends.size() && ends[i] <= size; ++i)
      expected.insert(expected.end(), appends[i].begin(), appends[i].end());
    Journal journal({.folder = folder.path()});
    REQUIRE(journal.mark() == (expected.empty() ? "" : expected.back()));
    journal.append(messages_of({"new"}));
    expected.emplace_back("new");
    REQUIRE(take(*Journal({.folder = folder.path()}).read({})) == expected);
  }
}

TEST_CASE("the format of a journal stays as it is") {
  const tests::ScratchFolder folder;
  using namespace std::string_literals;
  folder.write("00000000000000000007.journal",
               "semcep journal 1\n\x10\0\0\0\xd1\xbc\xed\xde\x68\x41\x2b\xb0"
               "\x07\x01\x54\x02id\x01\x01t\x01k\x04{ }\n"s);
  Journal journal({.folder = folder.path()});
  CHECK(journal.mark() == "id");
  const auto reader = journal.read({.position = "7"});
  std::vector<Message> taken;
  reader->take(0, 9, taken);
  REQUIRE(taken.size() == 1);
  CHECK((taken[0].payload == "{ }\n" && taken[0].topic == "t" && taken[0].key == "k"));
  CHECK((taken[0].number == 7 && taken[0].arrival == 42 && taken[0].is_too_long));
}

TEST_CASE("segments go after two later commits, and damage is named") {
  const tests::ScratchFolder folder;
  const JournalOptions options{.folder = folder.path(), .segment_size = 1};
  Journal journal(options);
  for (const char* payload : {"a", "b", "c", "d"}) journal.append(messages_of({payload}));
  const Texts segments = segments_in(folder);
  REQUIRE(segments.size() == 4);
  const auto reader = journal.read({});

  SECTION("commits") {
    for (const std::size_t left : {4, 3, 1}) {
      take(*reader, 2);
      std::ignore = reader->position();
      reader->commit();
      CHECK(segments_in(folder).size() == left);
    }
    CHECK_THROWS_WITH(Journal(options).read({.position = "2"}), Contains("lacks the messages"));
    CHECK_THROWS_WITH(Journal(options).read({.position = "6"}), Contains("lacks the messages"));
  }
  SECTION("a changed byte") {
    std::string bytes = tests::contents_of(segments[1]);
    bytes.back() ^= 1;
    folder.write(segments[1], bytes);
    CHECK_THROWS_WITH(take(*reader), Contains(segments[1] + " is damaged at byte 17"));
  }
  SECTION("a lost segment") {
    std::filesystem::remove(segments[1]);
    CHECK_THROWS_WITH(take(*Journal(options).read({})), Contains("lacks message 2"));
  }
  SECTION("another version") {
    folder.write(segments[3], "semcep journal 2\n");
    CHECK_THROWS_WITH(Journal(options), Contains("newer version"));
  }
}

TEST_CASE("a full journal holds its producers back") {
  const tests::ScratchFolder folder;
  Journal journal({.folder = GENERATE(false, true) ? folder.path() : "", .capacity = 1000});
  std::atomic<int> wakes = 0;
  const auto reader = journal.read({.wake = [&] { ++wakes; }});
  const Texts large{std::string(1000, 'x')};
  CHECK(journal.wait_for_room(0ms));
  journal.append(messages_of(large));
  CHECK_FALSE(journal.wait_for_room(1ms));
  CHECK(wakes == 1);
  CHECK(take(*reader) == large);

  Texts expected;
  for (int i = 0; i < 2000; ++i) expected.push_back(std::to_string(i));
  const std::jthread producer([&](const std::stop_token& stop) {
    for (const std::string& payload : expected) {
      if (journal.wait_for_room(1h, stop)) journal.append(messages_of({payload}));
    }
    journal.end();
  });
  Texts taken;
  while (!reader->has_ended()) {
    for (std::string& payload : take(*reader)) taken.push_back(std::move(payload));
    std::this_thread::yield();
  }
  CHECK(taken == expected);
}

}  // namespace
}  // namespace semcep::connectors
