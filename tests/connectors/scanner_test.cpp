// The vectorised scanner and the chunked, threaded reader against a reader that takes one byte at a time.
#include <algorithm>
#include <random>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "connectors/formats/csv_scanner.h"
#include "tests/connectors/reading.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

using connectors::CsvDialect;
using enum model::AttributeType;

std::vector<std::uint32_t> slow_field_starts(std::string_view text, CsvDialect dialect) {
  enum class State : std::uint8_t { kStart, kPlain, kQuoted, kAfterQuote } state = State::kStart;
  std::vector<std::uint32_t> starts{0};
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (state == State::kQuoted) {
      if (c == '"') state = State::kAfterQuote;
    } else if (c == dialect.separator || c == dialect.line_end) {
      starts.push_back(at + 1);
      state = State::kStart;
    } else if (c == '"' && state != State::kPlain) {
      state = State::kQuoted;
    } else if (c != ' ' || state != State::kStart) {
      state = State::kPlain;
    }
  }
  return starts;
}

std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST_CASE("both scanners find the fields that a slow one finds") {
  const std::string_view alphabet =
      GENERATE("ab,,;\n\r\" \xAC\x8A", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa,,,\n\"", ",,,,;\n", "\"\"\",\n ");
  std::mt19937 random(7);
  connectors::CsvIndex index;
  for (int round = 0; round < 1000; ++round) {
    const CsvDialect dialect{",; "[random() % 3], "\n\r"[random() % 2]};
    const std::string padded =
        random_text(random, alphabet, 300) + std::string(connectors::kPadding, ",\n\""[round % 3]);
    const std::string_view text(padded.data(), padded.size() - connectors::kPadding);
    const auto expected = slow_field_starts(text, dialect);
    std::vector<std::size_t> record_ends{0};
    std::ranges::copy_if(expected, std::back_inserter(record_ends), [&](std::size_t start) {
      return start != 0 && text[start - 1] == dialect.line_end;
    });
    CAPTURE(text);
    REQUIRE(whole_csv_records(text, dialect) == record_ends.back());
    for (const auto instructions : {connectors::Instructions::kPortable, connectors::Instructions::kBest}) {
      index.scan(text, dialect, instructions);
      REQUIRE(std::ranges::equal(index.starts(), expected));
      REQUIRE(index.records() == record_ends.size() - 1);
    }
  }
}

std::string spelled(std::mt19937& random, const std::string& value) {
  const bool plain = value.find_first_of(",;\t\"\r\n ") == std::string::npos;
  if (plain && random() % 4 != 0) return value;
  std::string field = random() % 8 == 0 ? " \"" : "\"";
  for (const char c : value) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

// A file, with what must come of it.
std::pair<std::string, Outcome> random_table(std::mt19937& random) {
  const char separator = ",;\t"[random() % 3];
  const std::string line_end = random() % 2 == 0 ? "\n" : "\r\n";
  const std::string_view alphabet = random() % 2 == 0 ? "ab" : "ab,;\t\"\r\n ";
  std::string text = fmt::format("time{0}symbol{0}other{0}volume{1}", separator, line_end);
  Outcome expected;
  std::uint64_t line = 2;
  for (int second = 0; second < 300; ++second) {
    const std::string symbol = random_text(random, alphabet, 12);
    const std::string volume = random() % 50 == 0 ? "many" : std::to_string(random() % 100000);
    std::string row =
        fmt::format("{1}{0}{2}{0}{3}{0}{4}{5}", separator, second, spelled(random, symbol),
                    spelled(random, random_text(random, alphabet, 80)), spelled(random, volume), line_end);
    if (random() % 50 == 0) row += line_end;
    if (volume == "many") {
      expected.rejects.push_back(fmt::format("{}: volume: 'many' is not a number", line));
    } else {
      expected.events.push_back(fmt::format("{}|{}|{}", model::format_time(second * model::kSecond),
                                            symbol.empty() ? "~" : symbol, volume));
      expected.lines.push_back(line);
    }
    line += std::ranges::count(row, '\n');
    text += row;
  }
  return {text, expected};
}

TEST_CASE("events do not depend on chunks, batches, threads or reclaimed terms") {
  const auto schema = schema_of({{"time", kTimestamp}, {"symbol", kString}, {"volume", kInteger}});
  const ScratchFolder folder;
  std::mt19937 random(11);
  for (int round = 0; round < 12; ++round) {
    const auto [text, expected] = random_table(random);
    const std::string path = folder.write("table.csv", text);
    for (const std::size_t chunk_size : {1, 7, 64, 333, 4096, 65536}) {
      for (const std::size_t threads : {1, 2, 5}) {
        CAPTURE(round, chunk_size, threads);
        const Outcome outcome = read_all(schema,
                                         {.locations = {path},
                                          .skip_rejects = true,
                                          .threads = threads,
                                          .batch_size = 1 + random() % 100,
                                          .chunk_size = chunk_size},
                                         random() % 2 == 0);
        REQUIRE(outcome.error.empty());
        REQUIRE(outcome.events == expected.events);
        REQUIRE(outcome.lines == expected.lines);
        REQUIRE(outcome.rejects == expected.rejects);
      }
    }
  }
}

TEST_CASE("any text is read in one way, whatever the chunks and threads") {
  const Lines pieces{",",
                     ",",
                     ",",
                     "\n",
                     "\n",
                     "\"",
                     "1",
                     "25",
                     "1.234",
                     "2,5",
                     "0.5",
                     "03/04/2014",
                     "13/04/2014",
                     "04/13/2014",
                     "20140527",
                     " ",
                     "#",
                     "a b",
                     "\r",
                     "\xE9",
                     "{",
                     "}",
                     "\n1,A,1.234,1\n",
                     "\n1,A,\"2,5\",1.000\n"};
  std::mt19937 random(13);
  for (int round = 0; round < 200; ++round) {
    std::string text = "time,symbol,price,\"volume\"\n" + std::string(2100, '\n');
    for (int i = 0; i < 100; ++i) text += pieces[random() % pieces.size()];
    CAPTURE(text.substr(2100));
    REQUIRE(read_file(text, ticks(), {.skip_rejects = true, .threads = 2, .chunk_size = 1 + random() % 40}) ==
            read_file(text, ticks(), {.skip_rejects = true}));
  }
}

}  // namespace
}  // namespace semcep::tests
