// Takes one match apart: its events, and for each the triples of a solution that joins with the others'.
#pragma once

#include "engine/why/report.h"
#include "engine/why/runner.h"

namespace semcep::engine::why {

struct Sought {
  std::size_t statement = 0;  // a producer
  model::Time start = 0;
  model::Time time = 0;
  std::function<bool(const model::ResultRow&)> is_it;
  // Else the runner's events begin shortly before the match, and what CONSUME and SUPPRESS would drop is not
  // known.
  bool is_whole_history = false;
};

struct Anatomy {
  static constexpr std::size_t kMostMembers = 100;

  struct Member {
    std::string alias;
    std::string source;
    TracedEvent event;
    std::vector<Fact> facts;
    std::vector<std::string> filters;
  };
  struct Absence {
    std::string alias;
    std::string source;
  };
  struct Window {
    std::string alias;
    std::string source;
    std::string text;
    std::size_t event_count = 0;
  };
  std::size_t event_count = 0;
  std::vector<Member> members;  // the first hundred, by time
  std::vector<Absence> absences;
  std::vector<Window> windows;  // of a reasoner; then the members are what these held
};

// None if the runner's events give no such match. Throws model::Error, and model::Stopped.
std::optional<Anatomy> anatomy_of(const Sought& sought, Runner& runner);
// What that comes to where the producer is a reasoner's.
std::optional<Anatomy> anatomy_of_row(const Sought& sought, Runner& runner);

std::string as_json(const Anatomy& anatomy, std::string_view match);

}  // namespace semcep::engine::why
