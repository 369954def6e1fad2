#include <algorithm>
#include <array>
#include <random>

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/connectors/reading.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

using Catch::Contains;
using model::kSecond;
using enum model::AttributeType;

const model::Schema kSchema = schema_of({{"time", kTimestamp}, {"name", kString}, {"link", kIri}});

struct Row {
  int second;
  std::string name;
};

std::vector<Row> random_rows(std::mt19937& random, int disorder) {
  std::vector<Row> rows(600);
  for (int i = 0; Row & row : rows)
    row = {i++ / 3 + static_cast<int>(random() % disorder), std::to_string(random())};
  return rows;
}

std::string text_of(const std::vector<Row>& rows) {
  std::string text = "time,name,link\n";
  for (const Row& row : rows) text += fmt::format("{0},{1},urn:{1}\n", row.second, row.name);
  return text;
}

Lines in_time_order(std::vector<Row> rows) {
  std::ranges::stable_sort(rows, {}, &Row::second);
  Lines events;
  for (const Row& row : rows)
    events.push_back(fmt::format("{0}|{1}|urn:{1}", model::format_time(row.second * kSecond), row.name));
  return events;
}

TEST_CASE("files are sorted and merged stably, in memory or on disk") {
  const std::size_t files = GENERATE(1, 3);
  const int disorder = GENERATE(1, 5, 1000);
  const std::size_t sort_memory = GENERATE(1, 10'000, 1 << 20);
  std::mt19937 random(disorder + sort_memory);
  const ScratchFolder folder;
  std::vector<Row> all;
  for (std::size_t file = 0; file < files; ++file) {
    const auto rows = random_rows(random, disorder);
    folder.write(fmt::format("{}.csv", file), text_of(rows));
    all.insert(all.end(), rows.begin(), rows.end());
  }
  const Outcome outcome = read_all(kSchema,
                                   {.locations = {folder.path("*.csv")},
                                    .threads = 2,
                                    .batch_size = 1 + random() % 50,
                                    .chunk_size = 500,
                                    .sort_memory = sort_memory},
                                   true);
  CHECK(outcome.error.empty());
  CHECK(outcome.events == in_time_order(all));
}

TEST_CASE("more files feed a stream than may be open at once") {
  std::mt19937 random(1);
  const ScratchFolder folder;
  std::vector<Row> all;
  for (int file = 1000; file < 1400; ++file) {
    auto rows = random_rows(random, 20);
    rows.resize(random() % 8);
    folder.write(fmt::format("{}.csv", file), text_of(rows));
    all.insert(all.end(), rows.begin(), rows.end());
  }
  folder.write("beat.csv", R"({"@time":99})");
  rlimit before{};
  REQUIRE(getrlimit(RLIMIT_NOFILE, &before) == 0);
  const rlimit few{64, before.rlim_max};
  REQUIRE(setrlimit(RLIMIT_NOFILE, &few) == 0);
  const Outcome outcome =
      read_all(kSchema, {.locations = {folder.path("*.csv")}, .sort_memory = 10'000}, true);
  REQUIRE(setrlimit(RLIMIT_NOFILE, &before) == 0);
  CHECK(outcome.error.empty());
  CHECK(outcome.events == in_time_order(all));
  CHECK(outcome.clock == 99 * kSecond);
}

TEST_CASE("progress adds up to the file, once for its order and once for its events") {
  std::mt19937 random(1);
  const std::string text = text_of(random_rows(random, 1));
  std::array<connectors::Advance, 2> sums;
  const auto add = [&](const connectors::Advance& advance) {
    sums.at(advance.checks_order ? 1 : 0).bytes += advance.bytes;
    sums.at(advance.checks_order ? 1 : 0).events += advance.events;
  };
  read_file(text, kSchema, {.threads = 2, .chunk_size = 500, .on_progress = add});
  for (const connectors::Advance& sum : sums) {
    CHECK(sum.bytes == text.size());
    CHECK(sum.events == 600);
  }
}

TEST_CASE("with a delay, events are reordered and later ones are rejects") {
  const int delay = GENERATE(0, 1, 4, 100);
  const std::size_t batch_size = GENERATE(1, 7, 4096);
  std::mt19937 random(delay);
  const auto rows = random_rows(random, 8);
  std::vector<Row> timely;
  for (int newest = 0; const Row& row : rows) {
    if (row.second >= newest - delay) timely.push_back(row);
    newest = std::max(newest, row.second);
  }
  const ScratchFolder folder;
  const Outcome outcome = read_all(kSchema,
                                   {.locations = {folder.write("a.csv", text_of(rows))},
                                    .max_delay = delay * kSecond,
                                    .skip_rejects = true,
                                    .batch_size = batch_size,
                                    .chunk_size = 300},
                                   true);
  CHECK(outcome.events == in_time_order(timely));
  CHECK(outcome.rejects.size() == rows.size() - timely.size());
}

TEST_CASE("the first late event tells the delay that it would have needed") {
  const std::string text = text_of({{100, "a"}, {10, "b"}, {5, "c"}, {101, "d"}});
  const Outcome stopped = read_pipe(text, kSchema, {.max_delay = kSecond});
  CHECK(stopped.events.size() == 1);
  CHECK_THAT(stopped.error,
             Contains(":3: the event at 1970-01-01T00:00:10Z is late") && Contains("--max-delay 90s"));
  const Outcome skipped = read_pipe(text, kSchema, {.skip_rejects = true});
  CHECK(skipped.records == Lines{"10,b,urn:b", "5,c,urn:c"});
  CHECK_THAT(skipped.notes, Contains("--max-delay 90s") && !Contains("95s"));
}

TEST_CASE("an unsorted file with a bad row gives no events") {
  const Outcome outcome = read_file(text_of({{2, "a"}, {1, "b"}, {0, "not good"}}), kSchema);
  CHECK(outcome.events.empty());
  CHECK_THAT(outcome.error, Contains("ticks.csv:4: link"));
}

TEST_CASE("a pipe's rows are handed on at once") {
  const bool json = GENERATE(false, true);
  const std::size_t threads = GENERATE(1, 2);
  Lines pieces = json ? Lines{"{", "\"time\":1}\n{\"ti", "me\":2}\n"}
                      : Lines{"time,na", "me,link\n", "1,a,urn:a\n2,\"b", "\",urn:b\n"};
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  // The next piece is written only when the source is about to wait.
  const auto feed = [&] {
    REQUIRE_FALSE(pieces.empty());
    REQUIRE(write(ends[1], pieces.front().data(), pieces.front().size()) > 0);
    pieces.erase(pieces.begin());
  };
  model::TermTable terms;
  const auto source = connectors::open_source(
      kSchema,
      {.locations = {"/dev/fd/" + std::to_string(ends[0])}, .threads = threads, .before_waiting = feed},
      terms);
  model::EventBatch batch;
  REQUIRE(source->read(batch));
  CHECK(batch.times == std::vector{kSecond});
  CHECK(pieces.size() == 1);
  REQUIRE(source->read(batch));
  CHECK(batch.times == std::vector{2 * kSecond});
  close(ends[1]);
  CHECK_FALSE(source->read(batch));
  close(ends[0]);
}

TEST_CASE("a stop ends the wait for a silent pipe") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  std::atomic<bool> stop = false;
  model::TermTable terms;
  const auto source = connectors::open_source(kSchema,
                                              {.locations = {"/dev/fd/" + std::to_string(ends[0])},
                                               .before_waiting = [&] { stop = true; },
                                               .stop = &stop},
                                              terms);
  model::EventBatch batch;
  CHECK_THROWS_AS(source->read(batch), model::Stopped);
  close(ends[0]);
  close(ends[1]);
}

TEST_CASE("a missing file is named") {
  const ScratchFolder folder;
  CHECK_THAT(read_all(kSchema, {.locations = {folder.path("a.csv")}}).error, Contains("a.csv: No such file"));
  CHECK_THAT(read_all(kSchema, {.locations = {folder.path("*.csv")}}).error, Contains("no file matches"));
  CHECK_THAT(read_all(kSchema, {.locations = {folder.path()}}).error,
             Contains("it is a folder") && Contains("*.csv"));
}

}  // namespace
}  // namespace semcep::tests
