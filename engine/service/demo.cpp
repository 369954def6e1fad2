#include "engine/service/demo.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "engine/market.h"
#include "model/output_file.h"

namespace semcep::engine::service {
namespace {

constexpr const char* kName = "demo";
constexpr const char* kProgram = R"(# Heavy trading runs down a supply chain: a large German
# supplier, then its customer, then the customer's bank.
# No tick says who supplies whom; the knowledge graph does.
# Change something, and press Ctrl+Enter.
PREFIX : <http://example.org/market/>
PREFIX dbo: <http://dbpedia.org/ontology/>
PREFIX dbp: <http://dbpedia.org/property/>
PREFIX dbr: <http://dbpedia.org/resource/>
KNOWLEDGE "companies.ttl"

STREAM ticks (time TIMESTAMP, symbol STRING,
              price DOUBLE, volume INTEGER)

EVENT Heavy = ticks AS t { FILTER (t.volume > 9000) }

EVENT Contagion {
  MATCH ALL Heavy AS a {
      ?supplier dbp:symbol a.symbol ;
        dbo:location/dbo:country dbr:Germany ;
        dbo:numberOfEmployees ?staff ;
        :supplies ?customer .
      FILTER (?staff > 10000)
    }
    SEQ Heavy AS b { ?customer dbp:symbol b.symbol }
    SEQ Heavy AS c {
      ?bank dbp:symbol c.symbol ;
        a dbo:Bank ;
        :finances ?customer
    }
  WITHIN 2s
  SELECT a.symbol AS supplier, b.symbol AS customer,
         c.symbol AS bank, ?staff FOR EACH ?staff
  SUPPRESS 5s BY a.symbol
}
)";

constexpr model::Duration kPause = 50 * model::kMillisecond;
constexpr model::Duration kLongestCatchUp = model::kSecond;

// From one tick to the next. Trading comes in waves, of about a thousand ticks a second.
model::Duration gap_at(model::Time time) {
  const double seconds = static_cast<double>(time % model::kDay) / model::kSecond;
  const double rate = 1000 + 280 * std::sin(seconds / 5) + 130 * std::sin(seconds / 1.3);
  return static_cast<model::Duration>(model::kSecond / rate);
}

// Gives the market's ticks the times of the wall clock, and posts each when its time has come.
class Trader {
 public:
  Trader(Service& service, std::stop_token stop) : service_(service), stop_(std::move(stop)) {}

  bool take(std::string_view lines) {
    while (!lines.empty() && !stop_.stop_requested()) {
      const std::string_view line = lines.substr(0, lines.find('\n') + 1);
      lines.remove_prefix(line.size());
      time_ += gap_at(time_);
      while (time_ > now_) post_and_wait();
      ticks_ += fmt::format(R"({{"time":{}{})", time_ / model::kMillisecond, line.substr(line.find(',')));
    }
    return !stop_.stop_requested();
  }

 private:
  void post_and_wait() {
    for (const std::shared_ptr<Deployment>& program : service_.programs()) {
      try {
        service_.post(program->name(), "ticks", ticks_);
      } catch (const std::exception&) {
        // It has no such stream, or cannot take them just now. The market goes on for the others.
      }
    }
    ticks_.clear();
    std::this_thread::sleep_for(std::chrono::nanoseconds(kPause));
    now_ = wall_clock();
    time_ = std::clamp(time_, now_ - kLongestCatchUp, now_);
  }

  Service& service_;
  std::stop_token stop_;
  model::Time now_ = wall_clock();
  model::Time time_ = now_;
  std::string ticks_;
};

}  // namespace

Demo::Demo(ServiceOptions& options, bool keeps_state) {
  std::error_code unknown;
  folder_ = std::filesystem::temp_directory_path(unknown) / "semcep-demo-XXXXXX";
  if (mkdtemp(folder_.data()) == nullptr)
    throw model::DataError("cannot make " + folder_ + ": " + std::generic_category().message(errno));
  const std::string knowledge = folder_ + "/companies.ttl";
  model::OutputFile file(knowledge);
  Market({}).write_knowledge([&](std::string_view text) { return file.write(text); });
  options.resources.push_back(knowledge);
  if (!keeps_state) options.state = folder_ + "/state";
}

Demo::~Demo() {
  std::error_code stays;
  std::filesystem::remove_all(folder_, stays);
}

std::jthread Demo::start(Service& service) {
  if (std::ranges::count(service.programs(), kName, &Deployment::name) == 0)
    service.deploy(kName, {.text = kProgram, .max_delay = 0});
  return std::jthread([&service](const std::stop_token& stop) {
    constexpr std::uint64_t kEndless = 1'000'000'000'000;
    Trader trader(service, stop);
    Market({.ticks = kEndless, .json_lines = true}).write_ticks(std::bind_front(&Trader::take, &trader));
  });
}

}  // namespace semcep::engine::service
