#include "kb/knowledge.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "kb/entailment/reasoner.h"
#include "kb/location.h"
#include "kb/merged_dataset.h"
#include "kb/source.h"
#include "kb/store/files.h"
#include "kb/store/update.h"

namespace semcep::kb {
namespace {

// What to open as one source. Dumps that go together share a temporary store, so that joins across them
// stay in store ids.
struct Group {
  enum class Kind : std::uint8_t { kStore, kDumps, kEndpoint };

  Kind kind;
  std::optional<model::Duration> refresh;
  std::vector<std::string> locations;
  friend auto operator<=>(const Group&, const Group&) = default;
};

Group::Kind kind_of(const std::string& location) {
  if (is_endpoint(location)) return Group::Kind::kEndpoint;
  std::error_code missing;  // reading it as a dump reports that
  return std::filesystem::is_directory(location, missing) ? Group::Kind::kStore : Group::Kind::kDumps;
}

// By the name that reaches them. A file that is given twice, however it is spelled, counts once.
std::map<std::string, std::vector<Group>> groups_of(const std::vector<SourceLocation>& sources) {
  std::map<FileIdentity, std::string> spellings;
  std::set<std::pair<std::string, std::string>> seen;
  std::map<std::string, std::vector<Group>> named{{"", {}}};
  for (const SourceLocation& source : sources) {
    std::string location = source.location;
    if (const auto identity = identity_of(location))
      location = spellings.try_emplace(*identity, location).first->second;
    if (!seen.emplace(source.name, location).second) continue;

    std::vector<Group>& groups = named[source.name];
    const Group::Kind kind = kind_of(location);
    const auto fellow = std::ranges::find_if(groups, [&](const Group& group) {
      return kind == Group::Kind::kDumps && group.kind == kind && group.refresh == source.refresh;
    });
    if (fellow != groups.end()) {
      fellow->locations.push_back(location);
    } else {
      groups.push_back({kind, kind == Group::Kind::kStore ? std::nullopt : source.refresh, {location}});
    }
  }
  return named;
}

std::unique_ptr<Source> open_source(const Group& group, SourceContext& context) {
  if (group.kind == Group::Kind::kStore) return open_store(group.locations.front(), context);
  if (group.kind == Group::Kind::kEndpoint)
    return open_endpoint(group.locations.front(), group.refresh, context);
  return open_dumps(group.locations, group.refresh, context);
}

}  // namespace

struct Knowledge::State {
  // Makes `dataset` show what the sources now hold.
  void catch_up() {
    std::map<std::string, MergedDataset::Parts> now;
    for (const auto& [name, members] : named) {
      MergedDataset::Parts& parts = now[name];
      for (const Source* source : members) parts.push_back(source->dataset());
    }
    if (now == shown) return;
    shown = std::move(now);
    dataset = std::make_unique<MergedDataset>(shown[""], context.terms);
    for (const auto& [name, parts] : shown) {
      if (!name.empty()) dataset->add_service(name, parts);
    }
    reasoner.set_base({dataset.get(),
                       [this](const sparql::Lookup& lookup, const model::Table& keys) {
                         return ask(sole_source(), *dataset, lookup, keys).get();
                       },
                       std::ranges::any_of(named.at(""), &Source::is_remote)});
    ++version;
  }

  // `source` may be null.
  std::future<std::vector<model::Table>> ask(Source* source, const sparql::Dataset& whole,
                                             const sparql::Lookup& lookup, const model::Table& keys) {
    if (source != nullptr) {
      if (auto answers = source->ask(lookup, keys, whole); answers.valid()) return answers;
    }
    std::packaged_task<std::vector<model::Table>()> task(
        [&] { return sparql::evaluate(lookup, keys, whole, context.terms); });
    task();
    return task.get_future();
  }

  // The source that is the whole default graph, if one is.
  [[nodiscard]] Source* sole_source() const {
    const std::vector<Source*>& unnamed = named.at("");
    return unnamed.size() == 1 ? unnamed.front() : nullptr;
  }

  // Null unless the name stands for one store.
  [[nodiscard]] const std::string* folder_of(const std::string& name) const {
    const auto members = named.find(name);
    if (members == named.end() || members->second.size() != 1) return nullptr;
    const auto& [group, source] = *std::ranges::find(sources, members->second.front(),
                                                     [](const auto& entry) { return entry.second.get(); });
    return group.kind == Group::Kind::kStore ? &group.locations.front() : nullptr;
  }

  SourceContext context;
  std::map<Group, std::unique_ptr<Source>> sources;
  std::map<std::string, std::vector<Source*>> named;
  std::map<std::string, MergedDataset::Parts> shown;
  std::unique_ptr<MergedDataset> dataset;
  entailment::Reasoner reasoner{context.options.ontology, context.terms};
  std::uint64_t version = 0;
};

Knowledge::Knowledge(const std::vector<SourceLocation>& sources, model::TermTable& terms,
                     KnowledgeOptions options)
    : state_(new State{.context = {terms, std::move(options)}}) {
  for (const auto& [name, groups] : groups_of(sources)) {
    std::vector<Source*>& members = state_->named[name];
    for (const Group& group : groups) {
      std::unique_ptr<Source>& source = state_->sources[group];
      if (source == nullptr) source = open_source(group, state_->context);
      members.push_back(source.get());
      if (state_->context.options.notify && source->is_empty())
        state_->context.notify("no triples in " + shown_location(group.locations.front()));
    }
  }
  state_->catch_up();
}

Knowledge::~Knowledge() = default;

std::future<std::vector<model::Table>> Knowledge::ask(const sparql::Lookup& lookup,
                                                      const model::Table& keys) {
  return state_->ask(entails_for(lookup.pattern) ? nullptr : state_->sole_source(), dataset(), lookup, keys);
}

sparql::QueryResult Knowledge::answer(const sparql::Query& query) {
  Source* source = ontology() == nullptr ? state_->sole_source() : nullptr;
  return sparql::evaluate(source != nullptr ? source->prepared(query) : query, dataset(),
                          state_->context.terms);
}

const sparql::Dataset& Knowledge::dataset() const {
  return ontology() == nullptr ? *state_->dataset : state_->reasoner.dataset();
}

const sparql::Dataset& Knowledge::asserted() const { return *state_->dataset; }

std::unique_ptr<sparql::Dataset> Knowledge::with_event(const model::Table& triples) {
  return state_->reasoner.with_event(triples);
}

model::Table Knowledge::with_consequences(const model::Table& triples,
                                          std::span<const sparql::TriplePattern> wanted) {
  return state_->reasoner.with_consequences(triples, wanted);
}

bool Knowledge::entails_for(const sparql::Pattern& pattern) const {
  return ontology() != nullptr && !state_->reasoner.is_plain(pattern);
}

const Ontology* Knowledge::ontology() const { return state_->context.options.ontology; }

std::uint64_t Knowledge::refresh() {
  for (const auto& [group, source] : state_->sources) source->refresh();
  state_->catch_up();
  return state_->version;
}

std::uint64_t Knowledge::version() const { return state_->version; }

void Knowledge::require_store(const std::string& name, const std::string& user) const {
  if (state_->folder_of(name) != nullptr) return;
  throw model::UsageError(
      user + " changes " + (name.empty() ? "the knowledge" : "'" + name + "'") + ", which is not one store",
      "make one with 'semcep kb load STORE FILE', and give that alone");
}

bool Knowledge::change(const std::string& name, const model::Table& removed, const model::Table& added) {
  if (!state_->context.options.writes_stores) return false;
  const auto quads_of = [](const model::Table& triples) {
    std::vector<sparql::QuadPattern> quads(triples.size());
    for (std::size_t row = 0; row < triples.size(); ++row)
      quads[row].triple = {
          {.constant = triples[row][0]}, {.constant = triples[row][1]}, {.constant = triples[row][2]}};
    return quads;
  };
  update_store(*state_->folder_of(name), {{.deletions = quads_of(removed), .insertions = quads_of(added)}},
               state_->context.terms);
  return true;
}

void Knowledge::notify(const std::string& note) const { state_->context.notify(note); }

Traffic Knowledge::traffic() const {
  const SourceContext& context = state_->context;
  return {context.requests, context.rows, context.bytes};
}

bool Knowledge::is_remote() const {
  return std::ranges::any_of(state_->sources, [](const auto& entry) { return entry.second->is_remote(); });
}

bool Knowledge::is_transient(model::Value value) const { return state_->context.is_transient(value); }

}  // namespace semcep::kb
