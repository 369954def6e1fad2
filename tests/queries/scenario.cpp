#include "tests/queries/scenario.h"

#include <algorithm>

#include <fmt/format.h>

#include "tests/twin/dice.h"

namespace semcep::query_twin {
namespace {

using twin::Dice;
using Unit = Window::Unit;

// `$k` and `$j` are IRIs, `$n` is an integer and `$x` a double; `#0` is the event's node.
const std::vector<std::vector<Triple>> kMappings{
    {{"#0", ":p", "$k"}, {"#0", ":v", "$n"}},
    {{"#0", ":p", "$k"}, {"#0", ":p", "$j"}, {"#0", ":q", "#1"}, {"#1", ":v", "$x"}, {"$k", ":r", "$j"}},
    {{"$k", ":v", "$n"}, {"$k", ":p", "$j"}, {"#0", ":q", ":a"}, {"$j", ":r", "#0"}},
    {{"#0", ":p", "$k"}, {"#0", ":q", "$j"}, {"#0", ":v", "$x"}, {"#0", ":r", ":b"}}};

std::string node(Dice& dice) { return dice.one_of({":a", ":b", ":c"}); }

Triple random_triple(Dice& dice, const std::string& property) {
  if (property != ":v") return {node(dice), property, node(dice)};
  return {node(dice), property,
          dice.chance(5) ? "\"x\"" : dice.one_of({"1", "2", "3", "2.5", "2.0", "1.5E0"})};
}

std::string property(Dice& dice) { return dice.one_of({":p", ":p", ":q", ":r", ":v", ":v"}); }

void add_once(std::vector<Triple>& triples, const Triple& triple) {
  if (std::ranges::count(triples, triple) == 0) triples.push_back(triple);
}

class StreamMaker {
 public:
  StreamMaker(Dice& dice, Scenario& scenario, std::size_t stream)
      : dice_(dice), scenario_(scenario), stream_(stream) {}

  std::string declare_and_fill() {
    const bool is_rdf = scenario_.is_rdf[stream_] = dice_.chance(40);
    const std::vector<Triple> mapping = dice_.one_of(kMappings);
    scenario_.inputs[stream_] = is_rdf ? kPrefixes : "time,k,j,n,x\n";
    int second = dice_.between(0, 3);
    for (int number = 0, count = dice_.between(1, 12); number < count; ++number) {
      second += dice_.chance(8) ? 9 : dice_.between(0, 2);
      Event& event = scenario_.events.emplace_back(Event{second, stream_});
      is_rdf ? add_graph(event, number) : add_row(event, number, mapping);
    }
    if (is_rdf) return fmt::format("STREAM s{} RDF\n", stream_);
    std::string text =
        fmt::format("STREAM s{} (time TIMESTAMP, k IRI, j IRI, n INTEGER, x DOUBLE) AS e {{", stream_);
    for (const Triple& triple : mapping) {
      for (const std::string& term : triple)
        text += " " + (term == "#0"     ? "?e"
                       : term == "#1"   ? "_:n"
                       : term[0] == '$' ? "e." + term.substr(1)
                                        : term);
      text += " .";
    }
    return text + " }\n";
  }

 private:
  static std::string time_of(const Event& event) {
    return fmt::format("1970-01-01T00:{:02}:{:02}Z", event.second / 60, event.second % 60);
  }

  void add_graph(Event& event, int number) {
    for (int left = dice_.between(1, 4); left > 0; --left)
      add_once(event.triples, random_triple(dice_, property(dice_)));
    std::string& text = scenario_.inputs[stream_];
    text += fmt::format(
        ":g{0} <http://www.w3.org/ns/prov#generatedAtTime> "
        "\"{1}\"^^<http://www.w3.org/2001/XMLSchema#dateTime> . :g{0} {{",
        number, time_of(event));
    for (const Triple& triple : event.triples) text += fmt::format(" {} .", fmt::join(triple, " "));
    text += " }\n";
  }

  void add_row(Event& event, int number, const std::vector<Triple>& mapping) {
    std::map<std::string, std::string> terms{{"$k", node(dice_)},
                                             {"$j", node(dice_)},
                                             {"$n", std::to_string(dice_.between(1, 3))},
                                             {"$x", dice_.one_of({"1.5", "2.5", "0.25"})}};
    std::string& text = scenario_.inputs[stream_] += time_of(event);
    for (const char* attribute : {"$k", "$j", "$n", "$x"}) {
      std::string& term = terms[attribute];
      if (dice_.chance(6)) term.clear();
      text += "," + (term.starts_with(':') ? "http://e/" + term.substr(1) : term);
    }
    text += "\n";
    if (!terms["$x"].empty())
      terms["$x"] = '"' + terms["$x"] + "\"^^<http://www.w3.org/2001/XMLSchema#double>";
    for (const int own : {0, 1})
      terms[fmt::format("#{}", own)] = fmt::format("_:event.s{}.{}.{}", stream_, number, own);
    for (Triple triple : mapping) {
      for (std::string& term : triple) term = terms.contains(term) ? terms[term] : term;
      if (std::ranges::none_of(triple, &std::string::empty)) add_once(event.triples, triple);
    }
  }

  Dice& dice_;
  Scenario& scenario_;
  std::size_t stream_;
};

// Its text has `@` and a digit where a window's group begins.
class QueryMaker {
 public:
  QueryMaker(Dice& dice, Scenario& scenario)
      : dice_(dice),
        scenario_(scenario),
        dialect_(dice.one_of({kRspQl, kCSparql, kCqels})),
        is_pulled_(dice.chance(50)) {}

  std::string make() {
    for (int left = dialect_ == kCqels ? 0 : dice_.between(1, 2); left > 0; --left) add_window();
    std::string where = in_window(triples(true) + (dice_.chance(25) ? element(1, true) : ""));
    for (int left = dice_.between(0, 3); left > 0; --left)
      where.insert(dice_.chance(15) ? 0 : where.size(), element(2, false));
    const auto [head, tail] = form();
    const std::string body = " WHERE { " + where + " }" + tail + "\n";
    scenario_.plain_query =
        kPrefixes + head + spelled(body, [](int window) { return fmt::format("GRAPH :w{}", window); });

    const std::string keyword = dice_.one_of({"QUERY", "RSTREAM", "ISTREAM", "DSTREAM"});
    const bool has_step = std::ranges::any_of(
        scenario_.windows, [](const Window& each) { return each.step > 0 || each.stride > 1; });
    scenario_.reports = keyword != "QUERY" ? keyword[0] : has_step ? 'R' : 'I';
    std::string text = "REGISTER " + keyword + " Q AS " + head;
    for (int window = 0; dialect_ != kCqels && window < std::ssize(scenario_.windows); ++window)
      text += (dialect_ == kRspQl ? fmt::format("\nFROM NAMED WINDOW :w{} ON ", window) : "\nFROM STREAM ") +
              window_text(window);
    return text + spelled(body, [this](int window) {
             return dialect_ == kCqels ? "STREAM " + window_text(window) : fmt::format("WINDOW :w{}", window);
           });
  }

 private:
  enum Dialect { kRspQl, kCSparql, kCqels };

  static std::string spelled(const std::string& text, const auto& opening) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at)
      result += text[at] == '@' ? opening(text[++at] - '0') : std::string(1, text[at]);
    return result;
  }

  int add_window() {
    Window window{static_cast<std::size_t>(dice_.between(0, 1)), Unit::kSeconds,
                  dice_.between(is_pulled_ ? 1 : 0, 6)};
    if (dice_.chance(25))
      window = {window.stream, dice_.one_of({Unit::kTriples, Unit::kEvents}), dice_.between(1, 5)};
    if (is_pulled_ && (scenario_.windows.empty() || dice_.chance(70))) {
      window.step = dice_.between(1, 3);
    } else if (window.unit != Unit::kSeconds && dice_.chance(30)) {
      window.stride = dice_.between(2, 4);
    }
    window.is_in_default_graph = dialect_ == kCSparql;
    scenario_.windows.push_back(window);
    return static_cast<int>(scenario_.windows.size()) - 1;
  }

  [[nodiscard]] std::string window_text(int number) const {
    const Window& window = scenario_.windows[number];
    std::string size =
        window.unit == Unit::kSeconds
            ? fmt::format("RANGE {}s", window.length)
            : fmt::format("{} {}", window.unit == Unit::kTriples ? "TRIPLES" : "EVENTS", window.length);
    if (window.step > 0) size += fmt::format(" STEP {}s", window.step);
    if (window.stride > 1) size += fmt::format(" STEP {}", window.stride);
    return fmt::format("s{} [{}]", window.stream, size);
  }

  std::string in_window(const std::string& group) {
    if (dialect_ == kCSparql) return dice_.chance(50) ? group : "{ " + group + " } ";
    const int known = static_cast<int>(scenario_.windows.size());
    return fmt::format("@{} {{ {} }} ",
                       dialect_ == kCqels && known < 9 ? add_window() : dice_.between(0, known - 1), group);
  }

  std::string thing() { return dice_.one_of({"?a", "?a", "?b", "?b", "?c", "?d"}); }
  std::string number() { return dice_.one_of({"?n", "?n", "?m"}); }
  std::string variable() { return dice_.chance(60) ? thing() : number(); }

  std::string triples(bool may_be_many) {
    std::string text;
    std::string subject = thing();
    for (int left = may_be_many ? dice_.one_of({1, 1, 2, 2, 3}) : 1; left > 0; --left) {
      if (dice_.chance(30)) subject = dice_.chance(15) ? node(dice_) : thing();
      const std::string verb = dice_.chance(4)   ? dice_.one_of({":p+", ":r*", "(:p|:q)", ":q/:r"})
                               : dice_.chance(4) ? "?p"
                                                 : property(dice_);
      const std::string object = verb == ":v" ? number() : dice_.chance(12) ? node(dice_) : thing();
      text += fmt::format("{} {} {} . ", subject, verb, object);
    }
    return text;
  }

  std::string group(int depth, bool is_in_window) {
    const std::string text =
        triples(dice_.chance(30)) + (depth > 0 && dice_.chance(35) ? element(depth - 1, is_in_window) : "");
    return "{ " + (!is_in_window && dice_.chance(65) ? in_window(text) : text) +
           (dice_.chance(15) ? filter(0, is_in_window) : "") + "} ";
  }

  std::string condition(int depth, bool is_in_window) {
    if (depth > 0 && dice_.chance(40))
      return (dice_.chance(60) ? "NOT EXISTS " : "EXISTS ") + group(depth, is_in_window);
    if (dice_.chance(12))
      return condition(depth, is_in_window)
          .append(dice_.one_of({" || ", " && "}))
          .append(condition(0, is_in_window));
    if (dice_.chance(4)) return number() + " < SECONDS(NOW())";
    const std::string left = dice_.chance(50) ? number() : thing();
    if (dice_.chance(15)) return dice_.one_of({"BOUND(", "!BOUND("}) + left + ")";
    if (left == "?n" || left == "?m")
      return left + dice_.one_of({" > 1", " = ?m", " = ?n", " <= ?m", " != 2"});
    return left + dice_.one_of({" != ?b", " = ?c", " = ?d", " != :a"});
  }

  std::string filter(int depth, bool is_in_window) {
    return "FILTER (" + condition(depth, is_in_window) + ") ";
  }

  std::string element(int depth, bool is_in_window) {
    const auto inner = [&] { return group(depth, is_in_window); };
    switch (dice_.between(0, 11)) {
      case 0:
      case 1: return triples(true);
      case 2:
      case 3: return inner();
      case 4: return "OPTIONAL " + inner();
      case 5: return inner().append("UNION ").append(inner());
      case 6: return "MINUS " + inner();
      case 7:
        return fmt::format("BIND ({} AS ?x{}) ", dice_.chance(50) ? "?n + 1" : condition(depth, is_in_window),
                           ++fresh_);
      case 8: return dice_.one_of({"VALUES ?a { :a :b :a } ", "VALUES (?b ?n) { (:a UNDEF) (UNDEF 2) } "});
      case 9: {
        const auto [head, tail] = select();
        return "{ " + head + " " + inner() + tail + " } ";
      }
      default: return filter(depth, is_in_window);
    }
  }

  std::string aggregate() {
    const std::string name = dice_.one_of({"COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT"});
    const std::string distinct = dice_.chance(20) ? "DISTINCT " : "";
    const std::string argument = name == "COUNT" ? dice_.one_of({"*", "?a", "?n"})
                                                 : dice_.one_of({"?n", "?n", "?n", "?m", "?n * 2", "?b"});
    return fmt::format("{}({}{})", name, distinct, argument);
  }

  // What stands before the pattern, and after it.
  std::pair<std::string, std::string> select() {
    std::string head = dice_.chance(20) ? "SELECT DISTINCT" : "SELECT";
    std::string tail;
    std::string order_key = variable();
    if (dice_.chance(40)) {
      const std::string keys = dice_.one_of({"", " ?a", " ?b", " ?b ?n"});
      head += keys;
      for (int left = dice_.between(1, 2); left > 0; --left)
        head += fmt::format(" ({} AS ?x{})", aggregate(), ++fresh_);
      if (!keys.empty()) tail = " GROUP BY" + keys;
      if (dice_.chance(20)) tail += " HAVING (" + aggregate() + " > 1)";
      order_key = aggregate();
    } else {
      head += dice_.one_of({" *", " ?a", " ?b ?n", " ?a ?b ?m", " ?n"});
    }
    scenario_.is_ordered = dice_.chance(20);
    if (scenario_.is_ordered)
      tail += fmt::format(" ORDER BY {}({})", dice_.one_of({"ASC", "DESC"}), order_key);
    if (dice_.chance(15)) tail += dice_.one_of({" LIMIT 1", " LIMIT 3", " LIMIT 2 OFFSET 1", " OFFSET 2"});
    return {head, tail};
  }

  std::pair<std::string, std::string> form() {
    if (dice_.chance(6)) return {"ASK", ""};
    if (dice_.chance(8)) return {"CONSTRUCT { ?a :p ?b . ?n :q ?a . ?b ?a ?n . :a :r :b }", ""};
    return select();
  }

  Dice& dice_;
  Scenario& scenario_;
  Dialect dialect_;
  bool is_pulled_;
  int fresh_ = 0;
};

}  // namespace

Scenario random_scenario(std::uint64_t seed) {
  Dice dice(seed);
  Scenario scenario{.program = kPrefixes, .close_windows = dice.chance(50)};
  for (const std::size_t stream : {0, 1})
    scenario.program += StreamMaker(dice, scenario, stream).declare_and_fill();
  std::ranges::stable_sort(scenario.events, {}, &Event::second);
  for (const char* known : {":p", ":q", ":r", ":v"}) {
    for (int left = dice.chance(60) ? dice.between(1, 5) : 0; left > 0; --left)
      add_once(scenario.knowledge, random_triple(dice, known));
  }
  scenario.program += QueryMaker(dice, scenario).make();
  return scenario;
}

}  // namespace semcep::query_twin
