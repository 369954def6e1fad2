#include "engine/why/diagnosis.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "model/text.h"
#include "sparql/printer.h"

namespace semcep::engine::why {
namespace {

using model::Value;
using sparql::Pattern;
using sparql::Slot;
using sparql::TriplePattern;

constexpr std::uint64_t kMostCandidates = 100'000;
constexpr std::size_t kMostShown = 3;

enum Place : std::uint8_t { kSubject, kPredicate, kObject };

std::string local_name(std::string_view iri) { return std::string(iri.substr(iri.find_last_of("/#:") + 1)); }

void collect_links(const sparql::Path& path, std::vector<Value>& links) {
  if (path.op == sparql::Path::Op::kLink) links.push_back(path.iri);
  for (const sparql::Path& part : path.parts) collect_links(part, links);
}

std::string some_of(const std::set<std::string>& texts) {
  if (texts.empty()) return "nothing";
  std::vector<std::string> shown(texts.begin(), texts.end());
  shown.resize(std::min(shown.size(), kMostShown));
  return fmt::format("{}{}", fmt::join(shown, ", "), texts.size() > kMostShown ? ", ..." : "");
}

class Doctor {
 public:
  Doctor(const Variant& variant, const std::vector<Sample>& samples, Runner& runner)
      : variant_(variant),
        event_(variant.event),
        samples_(samples),
        runner_(runner),
        terms_(runner.job.terms),
        scene_(runner, samples.front().rbegin()->second) {}

  std::vector<std::string> diagnose() && {
    if (scene_.is_known() && variant_.triple) {
      check_iris(*variant_.triple);
      if (notes_.empty()) check_spelling(*variant_.triple);
      if (notes_.empty()) show_failed_triple(*variant_.triple);
    } else if (scene_.is_known() &&
               (variant_.kind == "group" || (variant_.kind == "join" && variant_.reads.empty()))) {
      Pattern body = event_.steps.back().block.body;
      for (const TriplePattern* triple : patterns::mandatory_triples(body)) check_iris(*triple);
    }
    if (variant_.negated) show_veto(*variant_.negated);
    show_values();
    return std::move(notes_);
  }

 private:
  // The terms at one place of the triples that fit `fixed`, in the knowledge and in the event's graph.
  [[nodiscard]] std::vector<Value> terms_at(Place place, const Triple& fixed) const {
    const auto node = [&](Place at) {
      return fixed[at].is_bound() ? sparql::Node{.constant = fixed[at]} : sparql::Node{at};
    };
    sparql::Query query{.variables = {{"s"}, {"p"}, {"o"}}};
    query.select = {.where = {.triples = {{node(kSubject), node(kPredicate), node(kObject)}}},
                    .projection = {{place}},
                    .distinct = true,
                    .limit = kMostCandidates};
    const model::Table rows = runner_.knowledge.answer(query).rows;
    std::vector<Value> found(rows.cells().begin(), rows.cells().end());
    const auto fits = [](Value wanted, Value term) { return !wanted.is_bound() || wanted == term; };
    for (const Triple& triple : scene_.event_triples()) {
      if (std::ranges::equal(fixed, triple, fits)) found.push_back(triple[place]);
    }
    return found;
  }

  // Whether it stands at `place` of some triple, stated or entailed.
  [[nodiscard]] bool occurs(Value term, Place place) const {
    Triple row;
    row[place] = term;
    const TriplePattern any{{kSubject}, {kPredicate}, {kObject}};
    const sparql::Expression exists{.op = sparql::Expression::Op::kExists, .pattern = {{.triples = {any}}}};
    return !scene_.solve(sparql::make_filter({}, {exists}), row).empty();
  }

  [[nodiscard]] bool is_in_an_axiom(Value term) const {
    return std::ranges::count(runner_.job.ontology.triples.cells(), term) > 0;
  }

  void check_iri(Value iri, Place place, Value predicate) {
    if (iri.kind() != model::Kind::kIri || occurs(iri, place) || is_in_an_axiom(iri)) return;
    if (place != kPredicate && occurs(iri, place == kSubject ? kObject : kSubject)) return;
    std::map<std::string, std::string> by_name;
    for (const Value other : terms_at(place, {Value(), predicate, Value()})) {
      if (other.kind() != model::Kind::kIri) continue;
      std::string& shown = by_name[local_name(terms_.text(other))];
      shown = std::max(shown, scene_.text(other));
    }
    std::vector<std::string> names;
    names.reserve(by_name.size());
    for (const auto& [name, shown] : by_name) names.push_back(name);
    const std::string name = local_name(terms_.text(iri));
    const auto near = by_name.contains(name) ? name : model::closest_name(name, names);
    notes_.push_back(fmt::format("{} is {} no triple of the knowledge{}{}", scene_.text(iri),
                                 place == kPredicate ? "the predicate of" : "in",
                                 scene_.event_triples().empty() ? "" : " or of an event's graph",
                                 near ? fmt::format("; did you mean {}?", by_name[*near]) : ""));
  }

  void check_iris(const TriplePattern& triple) {
    const Value predicate = triple.path ? Value() : triple.predicate.constant;
    if (predicate == terms_.iri(patterns::kRole)) return;
    std::vector<Value> links{predicate};
    if (triple.path) collect_links(*triple.path, links);
    for (const Value link : links) check_iri(link, kPredicate, {});
    check_iri(triple.subject.constant, kSubject, predicate);
    check_iri(triple.object.constant, kObject, predicate);
  }

  // The solutions with which a sample came to the triple, which is the last of its block.
  [[nodiscard]] model::Table solutions_before(const Sample& sample) const {
    Pattern before = event_.steps.front().block.body;
    (before.op == Pattern::Op::kBgp ? before : before.children.back()).triples.pop_back();
    return Scene(runner_, sample.at(0)).solve(before, event_, sample);
  }

  // What is left of a term without its case, outer spaces, language and datatype.
  [[nodiscard]] std::string gist(Value term) const {
    const Value meaning = terms_.denoted(term);
    if (meaning.is_number()) return fmt::format("{}", meaning.to_double());
    return model::lowered(model::trimmed(terms_.lexical_form(term)));
  }

  [[nodiscard]] std::string_view difference(Value wanted, Value stored) const {
    if (wanted.is_literal() != stored.is_literal()) return stored.is_literal() ? "as a literal" : "as an IRI";
    if (terms_.language(wanted) != terms_.language(stored))
      return terms_.language(wanted).empty() ? "with a language tag" : "without that language tag";
    if (terms_.datatype(wanted) != terms_.datatype(stored)) return "with another datatype";
    return model::equal_ignoring_case(terms_.lexical_form(wanted), terms_.lexical_form(stored))
               ? "in another case"
               : "in another spelling";
  }

  void check_spelling(const TriplePattern& triple) {
    if (triple.path || triple.predicate.is_variable()) return;
    for (const Place place : {kObject, kSubject}) {
      std::multimap<std::string, Value> stored;
      for (const Value term : terms_at(place, {Value(), triple.predicate.constant, Value()}))
        stored.emplace(gist(term), term);
      for (const Sample& sample : samples_) {
        const model::Table solutions = solutions_before(sample);
        for (std::size_t row = 0; row < solutions.size(); ++row) {
          if (check_spelling(filled(triple, solutions[row])[place], stored)) return;
        }
      }
    }
  }

  bool check_spelling(Value wanted, const std::multimap<std::string, Value>& stored) {
    if (!wanted.is_bound()) return false;
    const auto [first, last] = stored.equal_range(gist(wanted));
    if (first == last || std::any_of(first, last, [&](const auto& each) { return each.second == wanted; }))
      return false;
    notes_.push_back(fmt::format("{} is stored {}, as {}, and a triple matches only the same term",
                                 scene_.text(wanted), difference(wanted, first->second),
                                 scene_.text(first->second)));
    return true;
  }

  void show_failed_triple(const TriplePattern& triple) {
    const model::Table solutions = solutions_before(samples_.front());
    std::set<std::string> texts;
    for (std::size_t row = 0; row < solutions.size(); ++row) {
      const auto name = [&](Slot slot) {
        if (solutions[row][slot].is_bound()) return scene_.text(solutions[row][slot]);
        const bool is_attribute = std::ranges::count(event_.references, slot, &patterns::Reference::slot) > 0;
        return fmt::format("{}{}", name_of(event_.variables, slot), is_attribute ? " (unbound)" : "");
      };
      texts.insert(sparql::to_sparql(triple, {terms_, name, &runner_.job.program.prologue}));
    }
    notes_.push_back("the first candidate finds no " + some_of(texts));
  }

  // Finds the event that could stand in the place of a NOT by letting it stand there.
  void show_veto(std::size_t negated) {
    patterns::ComplexEvent positive = event_;
    positive.policy = patterns::Policy::kAll;
    positive.steps[negated].negated = false;
    for (patterns::Step& step : positive.steps) {
      if (step.most > 1) return;  // a sample has only the last of its events
      if (step.negated) step.block.filters.push_back(sparql::make_constant(Value::boolean(false)));
    }
    if (!patterns::automaton_problem(positive).empty()) return;
    const patterns::Program& program = runner_.job.program;
    const Sample& sample = samples_.front();
    const auto is_in_sample = [&](const Match::Member& member) {
      const std::size_t stream = event_.steps[member.step].source.stream;
      return sample.contains(member.step) &&
             std::ranges::equal(sample.at(member.step).seen_from(stream, program).value(), member.attributes);
    };
    const patterns::Stream& stream = program.streams[event_.steps[negated].source.stream];
    runner_.run({std::move(positive)}, true, [&](std::size_t, const Match& match) {
      const auto veto = std::ranges::find(match.events, negated, &Match::Member::step);
      if (!notes_.empty() || veto == match.events.end() || !stream.schema.time_attribute) return;
      if (std::cmp_not_equal(std::ranges::count_if(match.events, is_in_sample), sample.size())) return;
      notes_.push_back(
          fmt::format("the first candidate is ruled out by the event of {} at {}", stream.schema.name,
                      model::format_time(veto->attributes[*stream.schema.time_attribute].as_time())));
    });
  }

  void show_values() {
    const Sample& sample = samples_.front();
    const std::vector<Value> attributes = attributes_in(sample, event_, runner_.job.program);
    std::vector<std::string> values;
    for (const Slot slot : variant_.reads) {
      const auto reference = std::ranges::find(event_.references, slot, &patterns::Reference::slot);
      if (reference == event_.references.end()) {
        add_bindings(slot, sample, values);
      } else if (reference->kind == patterns::Reference::Kind::kAttribute) {
        values.push_back(fmt::format("{} = {}", name_of(event_.variables, slot),
                                     value_text(attributes[slot], runner_.job)));
      }
    }
    if (!values.empty()) notes_.push_back(fmt::format("the first candidate has {}", fmt::join(values, "; ")));
  }

  void add_bindings(Slot variable, const Sample& sample, std::vector<std::string>& values) const {
    for (const auto& [step, event] : sample) {
      const Pattern& body = event_.steps[step].block.body;
      const Scene scene(runner_, event);
      if (!scene.is_known() || !sparql::contains(sparql::in_scope(body), variable)) continue;
      const model::Table solutions = scene.solve(body, event_, sample);
      std::set<std::string> texts;
      for (std::size_t row = 0; row < solutions.size(); ++row)
        texts.insert(scene.text(solutions[row][variable]));
      values.push_back(
          fmt::format("{} = {}{}", name_of(event_.variables, variable), some_of(texts),
                      sample.size() > 1 ? fmt::format(" in the block of {}", event_.steps[step].alias) : ""));
    }
  }

  const Variant& variant_;
  const patterns::ComplexEvent& event_;
  const std::vector<Sample>& samples_;
  Runner& runner_;
  model::TermTable& terms_;
  Scene scene_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> diagnose(const Variant& variant, const std::vector<Sample>& samples,
                                  Runner& runner) {
  return Doctor(variant, samples, runner).diagnose();
}

}  // namespace semcep::engine::why
