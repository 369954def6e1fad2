// A random windowed query with its streams and knowledge, in a form that needs no part of reasoning/.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace semcep::query_twin {

inline constexpr const char* kPrefixes = "PREFIX : <http://e/>\n";

using Triple = std::array<std::string, 3>;  // in Turtle

struct Event {
  int second = 0;
  std::size_t stream = 0;
  std::vector<Triple> triples;  // distinct
};

struct Window {
  enum class Unit { kSeconds, kTriples, kEvents };
  std::size_t stream = 0;
  Unit unit = Unit::kSeconds;
  int length = 0;
  int step = 0;  // in seconds
  int stride = 1;
  bool is_in_default_graph = false;  // else it is the graph :w and its number
};

struct Scenario {
  std::string program;
  std::array<std::string, 2> inputs;  // of the streams s0 and s1
  std::array<bool, 2> is_rdf{};
  std::vector<Triple> knowledge;
  bool close_windows = false;

  std::string plain_query;  // SPARQL over the contents of the windows
  std::vector<Window> windows;
  std::vector<Event> events;  // in their order
  char reports = 'R';         // the first letter of the stream operator
  bool is_ordered = false;
};

Scenario random_scenario(std::uint64_t seed);

}  // namespace semcep::query_twin
