#include <algorithm>
#include <random>
#include <tuple>

#include <fmt/core.h>

#include "connectors/live/check_payload.h"
#include "model/diagnostic.h"
#include "tests/live_inputs/rig.h"

namespace semcep::tests {
namespace {

using Catch::Contains;
using model::kMillisecond;
using model::kMinute;
using model::kSecond;
using Type = model::AttributeType;

model::Schema ticks(std::string name = "ticks") {
  return {std::move(name), {{"time", Type::kTimestamp}, {"symbol"}, {"volume", Type::kInteger}}, 0};
}
model::Schema graphs() { return {"graphs", {{"time", Type::kTimestamp}, {"shape"}, {"terms"}}, 0}; }

std::string tick(model::Time time) { return model::format_time(time) + ",A,1"; }

TEST_CASE("a payload is JSON of any layout, or CSV") {
  Rig rig({ticks()});
  rig.options.reading.batch_size = GENERATE(1, 100);
  for (const char* payload :
       {R"({"time":1,"symbol":"A","volume":1})", "{\n  \"time\": 2,\n  \"symbol\": \"}\"\n}\n",
        "[{\"time\":3},\n {\"time\":4}]", "{\"time\":5}\r\n{\"time\":6}\r\n", "[]", "7,B,2\n8,\"C\nD\",3\n",
        "9;E;1.000", "\xEF\xBB\xBF 10\tF\t", R"({"type":"ping"})", R"({"type":"ping"})", R"({"@time":12})"})
    rig.send(payload);
  CHECK(rig.events() == Lines{"1|A|1", "2|}|~", "3|~|~", "4|~|~", "5|~|~", "6|~|~", "7|B|2", "8|C\nD|3",
                              "9|E|1000", "10|F|~"});
  CHECK(rig.rejects.empty());
  CHECK(rig.notes.size() == 1);
  CHECK(rig.clocks[0] == 12 * kSecond);
}

TEST_CASE("a broken message is one reject and harms no other") {
  const std::string broken =
      GENERATE(as<std::string>(), "", " \n", R"({"time":2,"symbol":"A)", R"({"time":2)",
               "{\n \"time\": 2,\n \"symbol\": \"A\n", R"([{"time":2},{"time":2})", "[", "2,\"A,1",
               "2,\"A,1\n2,B,1", "2,A", "2,A,1,1", "no data today", "20140527,A,x",
               std::string("\0\1\n\2\n", 5), std::string("{\0\n{\n", 5), "\xFF\xFE\xFD", "\"");
  const bool is_json = GENERATE(false, true);
  CAPTURE(broken);
  Rig rig({ticks()});
  rig.send(broken);
  rig.send(is_json ? R"({"time":1,"symbol":"A","volume":1})" : "1,\"A\",1");
  rig.send(broken);
  rig.send(is_json ? R"({"time":3,"symbol":"B","volume":2})" : "3,\"B\",2");
  CHECK(rig.events() == Lines{"1|A|1", "3|B|2"});
  REQUIRE(rig.rejects.size() == 2);
  CHECK(rig.rejects[1].starts_with("2: "));
}

TEST_CASE("a header lasts across a restart, until another comes") {
  Rig rig({ticks()});
  rig.send("Volume;note;time;symbol");
  rig.send("5;x;1;A");
  rig.events();
  rig.start();
  for (const char* payload : {"6;x;2;B", "Volume;note;time;symbol", "7;x;3;C", "symbol,time,volume\nD,4,8"})
    rig.send(payload);
  CHECK(rig.events() == Lines{"1|A|5", "2|B|6", "3|C|7", "4|D|8"});
  CHECK(rig.rejects.empty());
}

TEST_CASE("the rows under a header that lacks a column are rejects") {
  Rig rig({ticks()});
  rig.send("time,symbol,price");
  rig.send("1,A,5");
  CHECK(rig.events().empty());
  REQUIRE(rig.rejects.size() == 1);
  CHECK_THAT(rig.rejects[0], Contains("1: in the header, there is no column 'volume'"));
}

TEST_CASE("numbered columns, the topic and the key") {
  Rig rig({{"s",
            {{"t", Type::kString, {{"@topic"}}},
             {"time", Type::kTimestamp, {{"", 3}}},
             {"k", Type::kInteger, {{"@key"}}},
             {"v", Type::kString, {{"", 1}}}},
            1}});
  rig.send("a,x,1,y\nb,x,2,y", 0, 0, "7");
  rig.send("c,x,3");
  rig.send(R"({"time":4,"v":"d"})", 0, 0, "8");
  rig.send("e,x,5", 0, 0, "nine");
  CHECK(rig.events() == Lines{"topic|1|7|a", "topic|2|7|b", "topic|3|~|c", "topic|4|8|d"});
  CHECK(rig.rejects.size() == 1);
}

TEST_CASE("only earlier messages settle a spelling") {
  Rig rig({ticks()});
  rig.options.reading.batch_size = GENERATE(1, 100);
  rig.send("03/04/2014,A,1");
  rig.send("13/04/2014,B,1");
  rig.events();
  rig.start();
  rig.send("01/05/2014,C,1");
  CHECK(rig.events() == Lines{"1397347200|B|1", "1398902400|C|1"});
  REQUIRE(rig.hints.size() == 1);
  CHECK_THAT(rig.hints[0], Contains("FORMAT"));
}

TEST_CASE("without a TIMESTAMP, events take their arrival, which never goes back") {
  Rig rig({{"s", {{"text"}}}});
  rig.options.max_delay = kMinute;
  rig.topics[0].partitions[0] = {{"a, b", "", kStart - 5}, {"c", "", kStart - 9}, {"d", "", kStart - 1}};
  CHECK(rig.events() == Lines{"a, b", "c", "d"});
  CHECK(rig.times == std::vector<model::Time>{kStart - 5, kStart - 5, kStart - 1});
}

TEST_CASE("graphs keep their numbers apart across a restart") {
  Rig rig({graphs()});
  rig.send(R"(PREFIX : <http://e/> :g { [] :p 1, 2 } :g :at "1970-01-01T00:00:01Z" .)");
  rig.send(R"(PREFIX : <http://e/> :h :at "1970-01-01T00:00:09Z" . :h { :s :p "open )");
  rig.events();
  rig.start();
  rig.send("_:a <http://e/p> _:b <http://e/i> .\n<http://e/i> <http://e/at> \"1970-01-01T00:00:02Z\" .");
  CHECK(rig.events() == Lines{"1 #0 http://e/g 2", "2 #1 http://e/i 1"});
  CHECK(rig.rejects.size() == 1);
}

TEST_CASE("graphs may be cut into lines") {
  Rig rig({graphs()});
  rig.topics[0].gives_lines = true;
  const bool restarts = GENERATE(false, true);
  for (const char* line :
       {"@prefix : <http://e/> .", R"(:g :at "1970-01-01T00:00:01Z" .)", ":g {", ":s :p 1 ;", "", ":q 2", "}",
        ":h { :s :p 1 }", R"(:h :at "1970-01-01T00:00:02Z" .)"}) {
    rig.send(line);
    if (!restarts) continue;
    rig.events();
    rig.start();
  }
  CHECK(rig.events() == Lines{"1 #0 http://e/g 2", "2 #1 http://e/h 1"});
  CHECK(rig.rejects.empty());
}

TEST_CASE("a payload can be checked by itself") {
  const model::Schema schema = ticks();
  const auto check = connectors::check_payload(
      {&schema}, R"([{"time":1},{"time":"x"},{"@time":2},{"a":1},{"time":3},{"time":99}])", 10 * kSecond);
  CHECK(check.events == 2);
  CHECK(check.heartbeats == 1);
  REQUIRE(check.rejects.size() == 3);
  CHECK(std::tuple(check.rejects[0].line, check.rejects[1].line, check.rejects[2].line) ==
        std::tuple(2U, 4U, 6U));
}

TEST_CASE("late and far events are rejects") {
  Rig rig({ticks()});
  rig.options.max_delay = 2 * kSecond;
  for (const char* payload : {"10,A,1", "8,B,1", "5,C,1", "4,D,1"}) rig.send(payload);
  rig.send(tick(kStart + 61 * kMinute));
  rig.send("12,E,1");
  CHECK(rig.events() == Lines{"8|B|1", "10|A|1"});
  CHECK(rig.clocks[0] == 10 * kSecond);
  REQUIRE(rig.hints.size() == 3);
  CHECK_THAT(rig.hints[2], Contains("--max-ahead"));
  REQUIRE(rig.notes.size() == 1);
  CHECK_THAT(rig.notes[0], Contains("--max-delay 5s"));
  rig.inputs->drain();
  CHECK(rig.events().back() == "12|E|1");
  CHECK(rig.inputs->is_drained());
}

TEST_CASE("a drain takes what has been received, also of a partition that was far ahead") {
  Rig rig({ticks()});
  rig.options.reading.batch_size = 10;
  rig.topics[0].partitions.resize(2);
  rig.send("1,A,1", 1);
  for (int time = 2; time <= 500; ++time) rig.send(fmt::format("{},B,1", time), 0);
  CHECK(rig.events().size() == 1);
  rig.send("2,C,1", 1);
  rig.inputs->drain();
  CHECK(rig.events().size() == 501);
  CHECK(rig.inputs->is_drained());
  CHECK(rig.notes.empty());
}

TEST_CASE("a drain neither waits for a backlog nor passes it") {
  Rig rig({ticks()});
  rig.options.reading.batch_size = 10;
  rig.topics[0].partitions.resize(2);
  rig.send("900,A,1", 1);
  for (int time = 1; time <= 500; ++time) rig.send(fmt::format("{},B,1", time), 0);
  rig.read(0);
  rig.inputs->drain();
  rig.read(0);
  CHECK_FALSE(rig.inputs->is_drained());
  rig.now += kSecond;
  CHECK(rig.events().back() == "30|B|1");
  CHECK(rig.inputs->is_drained());
  CHECK(rig.notes == Lines{"fake://0: note: stopping with a backlog, which is not detected"});
}

TEST_CASE("a reject that ends the run comes after the events before it, and bars a checkpoint") {
  Rig rig({ticks()});
  rig.options.reading.skip_rejects = false;
  for (const char* payload : {"1,A,1", "2,B,x", "3,C,1"}) rig.send(payload);
  CHECK_THROWS_WITH(rig.events(), Contains("fake://0 (0):1: volume"));
  CHECK(rig.by_stream[0] == Lines{"1|A|1"});
  CHECK_THROWS_AS(rig.inputs->save(), model::DataError);
}

TEST_CASE("silence moves the clock, less the idle time and the delay") {
  Rig rig({ticks()});
  rig.options.max_delay = 2 * kSecond;
  rig.send(tick(kStart));
  rig.pass(2900 * kMillisecond);
  CHECK(rig.events().empty());
  rig.pass(7100 * kMillisecond);
  CHECK(rig.events().size() == 1);
  CHECK(rig.clocks[0] == kStart + 7 * kSecond);
  rig.send(tick(kStart + 6 * kSecond));
  rig.events();
  CHECK(rig.hints == Lines{"it would have needed --max-delay 3s"});
}

TEST_CASE("no interruption makes events late") {
  Rig rig({ticks()});
  rig.send(tick(kStart));
  rig.pass(500 * kMillisecond);
  SECTION("a disconnect, after which the sender is slower to return") {
    rig.topics[0].is_connected = false;
    rig.pass(20 * kSecond);
    rig.topics[0].is_connected = true;
    rig.pass(5 * kSecond);
  }
  SECTION("a frozen process") {
    rig.now += kMinute;
    rig.events();
  }
  SECTION("a restart") {
    rig.start();
    rig.now += kMinute;
    rig.pass(900 * kMillisecond);
  }
  rig.send(tick(kStart + 1));
  CHECK(rig.events().size() == 2);
  rig.pass(15 * kSecond);
  CHECK(rig.clocks[0] > kStart + 10 * kSecond);
}

TEST_CASE("a pause in historic times moves no clock, however the messages are stamped") {
  Rig rig({ticks()});
  const model::Time past = kStart - 60 * kMinute;
  rig.pass(kSecond);
  rig.topics[0].partitions[0].push_back({tick(past), "", GENERATE_COPY(past, kStart)});
  rig.pass(5 * kSecond);
  CHECK(rig.clocks[0] == past);
}

TEST_CASE("a partition that fell silent long ago does not hold back a busy one") {
  Rig rig({ticks()});
  rig.topics[0].partitions.resize(2);
  rig.send(tick(kStart), 0);
  rig.now += 60 * kMinute;
  rig.send(tick(rig.now), 1);
  rig.pass(1500 * kMillisecond);
  CHECK(rig.events().size() == 2);
}

TEST_CASE("a partition without messages is waited for until it has been idle") {
  Rig rig({ticks()});
  rig.topics[0].partitions.resize(3);
  rig.pass(GENERATE(0, 5) * kSecond);
  rig.send("5,A,1", 1);
  rig.pass(500 * kMillisecond);
  rig.send("4,B,1\n6,B,1", 2);
  rig.pass(900 * kMillisecond);
  CHECK(rig.events().empty());
  rig.pass(200 * kMillisecond);
  CHECK(rig.events() == Lines{"4|B|1", "5|A|1"});
  rig.send("3,C,1", 0);
  rig.events();
  CHECK(rig.rejects.size() == 1);
}

TEST_CASE("a lane that holds the others back is named, and they are not read on") {
  Rig rig({ticks()});
  rig.options.reading.batch_size = 100;
  rig.topics[0].partitions.resize(2);
  rig.send("1,A,1", 1);
  for (int time = 2; time < 2000; ++time) rig.send(fmt::format("{},B,1", time), 0);
  rig.pass(30 * kSecond);
  CHECK(rig.topics[0].taken < 300);
  REQUIRE(rig.notes.size() == 1);
  CHECK_THAT(rig.notes[0], Contains("fake://0 (1)") && Contains("wall clock"));
  rig.send(R"({"@time":5000})", 1);
  CHECK(rig.events().size() == 1999);
}

TEST_CASE("an event of a later stream need not wait for the next tick of the clock") {
  Rig rig({ticks("a"), ticks("b")});
  rig.pass(2 * kSecond);
  rig.send("5,A,1", 0, 1);
  rig.events();
  CHECK(rig.clocks == std::vector<model::Time>{5 * kSecond + 1, 5 * kSecond});
}

TEST_CASE("the order is that of a sort, however messages come and whenever the run is resumed") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Rig rig({ticks("a"), ticks("b")});
    const int delay = static_cast<int>(random() % 4);
    rig.options.max_delay = delay * kSecond;
    rig.options.reading.batch_size = 1 + random() % 9;
    for (Topic& topic : rig.topics) topic.partitions.resize(1 + random() % 3);
    std::map<std::pair<std::size_t, std::size_t>, int> newest;
    std::array<std::vector<std::tuple<int, std::size_t, int>>, 2> accepted;
    std::size_t late = 0;
    rig.start();
    for (int number = 0; number < 300; ++number) {
      const std::size_t stream = random() % 2;
      const std::size_t partition = random() % rig.topics[stream].partitions.size();
      int& own = newest.try_emplace({stream, partition}, 0).first->second;
      const int time = std::max(own, 100) + 2 - static_cast<int>(random() % 6);
      const unsigned kind = random() % 8;
      rig.send(kind == 0  ? fmt::format(R"({{"@time":{}}})", time)
               : kind < 4 ? fmt::format(R"({{"time":{},"symbol":"s{}"}})", time, number)
                          : fmt::format("{},s{},", time, number),
               partition, stream);
      if (kind != 0 && time < own - delay) ++late;
      if (kind != 0 && time >= own - delay) accepted[stream].emplace_back(time, partition, number);
      own = std::max(own, time);
      if (random() % 5 == 0) rig.read(random() % 2);
      if (random() % 20 == 0) rig.reclaim();
      if (random() % 30 == 0) rig.start();
    }
    for (const auto& [lane, time] : newest) rig.send(R"({"@time":9999})", lane.second, lane.first);
    rig.events();
    for (std::size_t stream = 0; stream < 2; ++stream) {
      std::ranges::sort(accepted[stream]);
      Lines expected;
      for (const auto& [time, partition, number] : accepted[stream])
        expected.push_back(fmt::format("{}|s{}|~", time, number));
      REQUIRE(rig.by_stream[stream] == expected);
    }
    REQUIRE(rig.rejects.size() == late);
  }
}

TEST_CASE("messages that are parsed together give what they give one by one") {
  const Lines samples{R"({"time":5,"symbol":"A","volume":1})",
                      "{\n\"time\": 5\n}",
                      R"([{"time":5},{"@time":5}])",
                      "5,\"A\",1\n5,B,\"1,234\"",
                      "5;A;1.234",
                      "5;A;2,0",
                      "volume,time,symbol",
                      "03/04/2014,A,1",
                      "13/04/2014,A,1",
                      "20140527,A,1",
                      "5\tA\t1"};
  const std::string_view noise = "{}[]\",;\n\r\\# 5\xFF";
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Rig together({ticks()});
    Rig alone({ticks()});
    alone.options.reading.batch_size = 1;
    for (int count = 0; count < 100; ++count) {
      std::string payload = samples[random() % samples.size()];
      while (!payload.empty() && random() % 2 == 0)
        payload.replace(random() % payload.size(), random() % 9, random() % 2,
                        noise[random() % noise.size()]);
      for (Rig* rig : {&together, &alone}) rig->send(payload);
    }
    for (Rig* rig : {&together, &alone}) {
      rig->options.max_delay = model::kForever;
      rig->events();
      rig->inputs->drain();
    }
    REQUIRE(together.events() == alone.events());
    REQUIRE(together.rejects == alone.rejects);
    REQUIRE_FALSE(together.events().empty());
  }
}

TEST_CASE("a message ends the wait for it") {
  Rig rig({ticks()});
  std::function<void()> wake;
  rig.options.longest_wait = model::kDay;
  rig.options.open_transport = [&](const connectors::Url&, const connectors::TransportOptions& own) {
    wake = own.wake;
    return std::make_unique<FakeTransport>(rig.topics[0], "");
  };
  rig.options.reading.before_waiting = [&] {
    rig.send("1,A,1");
    wake();
  };
  rig.read(0);
  CHECK(rig.by_stream[0] == Lines{"1|A|1"});
}

TEST_CASE("held events outlast an edit of the stream and of its source") {
  Rig rig({ticks()});
  rig.options.max_delay = kMinute;
  rig.send("1,A,5");
  rig.events();
  const std::string saved = rig.inputs->save();
  const model::Schema edited{"ticks", {{"volume", Type::kInteger}, {"time", Type::kTimestamp}, {"note"}}, 1};
  connectors::LiveInputs inputs({{&edited}}, rig.options, saved, *rig.terms);
  model::EventBatch batch;
  REQUIRE(inputs.source(0)->read(batch));
  REQUIRE(batch.size() == 1);
  CHECK(rig.spelled(batch, 0, edited) == "5|1|~");
  CHECK_THROWS_AS(
      connectors::LiveInputs({{&edited}}, rig.options, saved.substr(0, saved.size() - 1), *rig.terms),
      model::DataError);
}

}  // namespace
}  // namespace semcep::tests
