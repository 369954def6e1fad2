#include <map>
#include <random>

#include <catch2/catch.hpp>

#include "connectors/transports/event_stream.h"
#include "connectors/url_options.h"
#include "model/diagnostic.h"
#include "tests/support/files.h"

namespace semcep::connectors {
namespace {

using Catch::Contains;
using Texts = std::vector<std::string>;

TEST_CASE("a URL comes apart") {
  const Url mqtt("MQTT://a%40b:p%2F@ss@[::1]:1884/plant/+/#?client-id=x%26y&retained");
  CHECK(Texts{mqtt.scheme, mqtt.user, mqtt.password, mqtt.hosts, mqtt.path, mqtt.shown} ==
        Texts{"mqtt", "a@b", "p/@ss", "[::1]:1884", "plant/+/#", "mqtt://[::1]:1884/plant/+/#"});
  CHECK(UrlOptions(mqtt).text("client-id") == "x&y");
  CHECK(UrlOptions(mqtt).flag("retained"));

  const Url web("wss://example.org/a%20b?key=k&to=x@y#send=one?&send=two#");
  CHECK(Texts{web.user, web.hosts, web.resource, web.shown} ==
        Texts{"", "example.org", "/a%20b?key=k&to=x@y", "wss://example.org/a%20b"});
  CHECK(UrlOptions(web).texts("send") == Texts{"one?", "two#"});
  CHECK(Url("http://example.org?a=/b").resource == "/?a=/b");
  CHECK(Url("follow:a%20b?c#d").path == "a%20b?c#d");
}

TEST_CASE("a password that is not escaped is not shown") {
  const std::string url =
      GENERATE("mqtt://u:secret/x@host/a", "mqtt://u:secret?x@host/a", "ws://u:secret#x@host");
  CHECK_THROWS_WITH(Url(url), Contains("%2F") && !Contains("secret"));
}

TEST_CASE("a secret comes from the URL, a file or a variable") {
  const tests::ScratchFolder folder;
  setenv("SEMCEP_TEST_SECRET", "three", 1);
  const Url url("tcp://host:1?key=one&key-file=" + folder.write("key", "two\r\n") +
                "&key-env=SEMCEP_TEST_SECRET");
  CHECK(UrlOptions(url).secrets("key") == Texts{"one", "two", "three"});
  CHECK_THROWS_WITH(UrlOptions(url).secret("key"), "tcp://host:1: 'key' is given more than once");
}

constexpr std::size_t kLongest = 8;

Texts parsed(std::string_view text, std::mt19937& random) {
  EventStreamParser parser("start", kLongest);
  Texts events;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, 1 + random() % (random() % 2 == 0 ? 4 : 20'000));
    text.remove_prefix(piece.size());
    parser.parse(piece, [&](const EventStreamParser::Event& event) {
      events.push_back(std::string(event.type) + '|' + std::string(event.id) + '|' +
                       std::string(event.is_too_long ? "long" : event.data));
    });
  }
  return events;
}

// The standard's steps, on the whole text.
Texts parsed_slowly(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  for (auto at = text.find('\r'); at != std::string::npos; at = text.find('\r', at))
    text.replace(at, text[at + 1] == '\n' ? 2 : 1, "\n");
  Texts events;
  std::map<std::string, std::string> fields{{"id", "start"}};
  std::istringstream lines(text.substr(0, text.rfind('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    std::string& data = fields["data"];
    if (line.empty()) {
      if (!data.empty()) data.pop_back();
      events.push_back((fields["event"].empty() ? "message" : fields["event"]) + '|' + fields["id"] + '|' +
                       (data.size() > kLongest ? "long" : data));
      data = fields["event"] = "";
      continue;
    }
    const std::string name = line.substr(0, line.find(':'));
    std::string value = name == line ? "" : line.substr(name.size() + 1);
    if (value.starts_with(' ')) value.erase(0, 1);
    if (name == "data") data += value + '\n';
    if (name == "event") fields[name] = value.substr(0, EventStreamParser::kLongestName);
    if (name == "id" && value.find('\0') == std::string::npos &&
        value.size() <= EventStreamParser::kLongestName)
      fields[name] = value;
  }
  return events;
}

TEST_CASE("events are read as the standard says") {
  std::mt19937 random(1);
  CHECK(parsed("\xEF\xBB\xBF"
               "data: a\r\n: note\rdata:  b\nid: 7\n\nevent: up\ndata\ndata:c\n\ndata: "
               "123456789\n\nid\n\ndata: cut\n",
               random) == Texts{"message|7|a\n b", "up|7|\nc", "message|7|long", "message||"});

  EventStreamParser parser("");
  parser.parse("retry: 250\nretry: -1\nretry: 1s\nretry\n", {});
  CHECK(parser.retry().count() == 250);
}

TEST_CASE("events are the same however the bytes are split") {
  const Texts words{"data",
                    "data:",
                    "data: ",
                    "id:",
                    "event: ",
                    ":",
                    " ",
                    "x",
                    "yz",
                    "\n",
                    "\n",
                    "\n",
                    "\r",
                    "\r\n",
                    "\xEF\xBB\xBF",
                    std::string(1, '\0'),
                    std::string(9000, 'l')};
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (int i = 0; i < 60; ++i) text += words[random() % words.size()];
    REQUIRE(parsed(text, random) == parsed_slowly(text));
  }
}

}  // namespace
}  // namespace semcep::connectors
