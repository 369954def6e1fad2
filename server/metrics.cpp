#include "server/metrics.h"

#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "server/views.h"

namespace semcep::server {
namespace {

using namespace engine::service;

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

class Page {
 public:
  void begin(std::string_view name, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }
  void add(const std::string& labels, auto value) {
    text += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + labels + "}", value);
  }

  std::string text;

 private:
  std::string_view name_;
};

struct Program {
  std::string label;
  State state;
  Totals totals;
};

void add_programs(Page& page, const std::vector<Program>& programs) {
  const auto counter = [&](std::string_view name, std::string_view help, std::uint64_t Totals::*total) {
    page.begin(name, help);
    for (const Program& program : programs) page.add(program.label, program.totals.*total);
  };
  page.begin("semcep_program_state", "1 for the state that the program is in.");
  for (const Program& program : programs) {
    for (const State state : {State::kStarting, State::kRunning, State::kFailed})
      page.add(program.label + "," + label("state", name_of(state)), program.state == state ? 1 : 0);
  }
  counter("semcep_events_total", "Events that have gone through detection.", &Totals::events);
  counter("semcep_rejected_total", "Records that were late or bad.", &Totals::rejected);
  counter("semcep_kb_requests_total", "Requests to the knowledge.", &Totals::kb_requests);
  counter("semcep_kb_rows_total", "Rows from the knowledge.", &Totals::kb_rows);
  page.begin("semcep_matches_total", "Matches and rows, by their complex event or query.");
  for (const Program& program : programs) {
    for (const auto& [event, matches] : program.totals.matches_by_event)
      page.add(program.label + "," + label("event", event), matches);
  }
  page.begin("semcep_clock_timestamp_seconds", "The event time up to which the program has come.");
  for (const Program& program : programs) {
    if (program.totals.clock != model::kDawn)
      page.add(program.label, static_cast<double>(program.totals.clock) / model::kSecond);
  }
}

std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace

std::string metrics_of(const Service& service, const Subscribers& subscribers,
                       const StatusCounts& responses) {
  std::vector<Program> programs;
  for (const std::shared_ptr<Deployment>& program : service.programs())
    programs.push_back(
        {label("program", program->name()), program->status().state, program->history().activity.totals()});
  Page page;
  add_programs(page, programs);
  page.begin("semcep_subscribers", "Clients that follow matches.");
  page.add("", subscribers.connected.load());
  page.begin("semcep_missed_matches_total", "Matches that slow subscribers were told they had missed.");
  page.add("", subscribers.missed.load());
  page.begin("semcep_http_responses_total", "Responses, by their status.");
  for (std::size_t status = 0; status < responses.size(); ++status) {
    if (responses[status] > 0) page.add(label("code", std::to_string(status)), responses[status].load());
  }
  page.begin("process_resident_memory_bytes", "Resident memory size in bytes.");
  page.add("", resident_bytes());
  return std::move(page.text);
}

}  // namespace semcep::server
