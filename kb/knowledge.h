#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/diagnostic.h"
#include "model/term_table.h"
#include "sparql/evaluate.h"

namespace semcep::kb {

struct Ontology;

struct SourceLocation {
  std::string name;      // empty for a part of the default graph
  std::string location;  // a dump, a store or the URL of a SPARQL endpoint
  std::optional<model::Duration> refresh;
};

// What to do about an endpoint that is still down after a few retries.
enum class OnError : std::uint8_t {
  kStop,
  kWait,   // until it is back
  kStale,  // as kWait, but a refresh that finds it down keeps the version
};

// The callbacks are called only on a thread that is inside a call of Knowledge or waits for its answer.
struct LoadProgress;

struct KnowledgeOptions {
  std::function<void(const std::string&)> notify;  // takes warnings and notes for the user
  OnError on_error = OnError::kStop;
  const std::atomic<bool>* stop = nullptr;  // once set, a wait for an endpoint throws model::Stopped
  std::function<void()> before_waiting;     // called before waiting for an endpoint that is down
  const Ontology* ontology = nullptr;       // borrowed; with one, the default graph is what is entailed
  std::function<void(const LoadProgress*)> on_load;  // while dumps are first read; null at the end
  bool writes_stores = false;
};

// An endpoint cut an answer that can be neither split nor paged. A narrower question may still succeed.
struct TooManyRows : model::DataError {
  using DataError::DataError;
};

// What has been asked of the sources so far.
struct Traffic {
  std::uint64_t requests = 0;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

// All the knowledge of a run behind one interface. Every graph of a dump or store is part of its default
// graph, and blank nodes of different sources never meet. Use it from one thread. It holds no engine ids
// across a TermTable::reclaim. Failures throw model::DataError.
class Knowledge {
 public:
  Knowledge(const std::vector<SourceLocation>& sources, model::TermTable& terms,
            KnowledgeOptions options = {});
  ~Knowledge();

  // Starts sparql::evaluate; local sources complete at once. An endpoint's replies arrive in the background
  // and are read in `get`, so the future cannot be polled. `lookup` and this must outlive the future.
  [[nodiscard]] std::future<std::vector<model::Table>> ask(const sparql::Lookup& lookup,
                                                           const model::Table& keys);

  // As sparql::evaluate over `dataset`, but an endpoint applies what it can of the filters and the limit.
  [[nodiscard]] sparql::QueryResult answer(const sparql::Query& query);

  // Valid until the next `refresh`.
  [[nodiscard]] const sparql::Dataset& dataset() const;

  // As `dataset`, without the ontology and what is entailed.
  [[nodiscard]] const sparql::Dataset& asserted() const;

  // As `dataset`, but the default graph also has `triples` (three columns, all bound) and what is entailed
  // with them. Nothing of it shows in any other dataset. It is valid until the next
  // `refresh` or TermTable::reclaim. What it remembers between events needs no marking.
  [[nodiscard]] std::unique_ptr<sparql::Dataset> with_event(const model::Table& triples);

  // `triples`, and after them what the ontology derives from them and the knowledge, as far as it fits one of
  // the `wanted`.
  [[nodiscard]] model::Table with_consequences(const model::Table& triples,
                                               std::span<const sparql::TriplePattern> wanted);
  // False if no axiom bears on its triples.
  [[nodiscard]] bool entails_for(const sparql::Pattern& pattern) const;

  // Null if there is none.
  [[nodiscard]] const Ontology* ontology() const;

  // Moves on to a store's latest commit, and reads again the sources whose REFRESH is due. Cheap enough to
  // call for every batch, while no look-up is under way. Returns the version, which grows with each change.
  std::uint64_t refresh();
  [[nodiscard]] std::uint64_t version() const;

  // Throws model::UsageError unless the source of that name is one store. `user` wants to change it.
  void require_store(const std::string& name, const std::string& user) const;
  // Commits triples to that store, for a later `refresh` to see. Without `writes_stores`, it returns false.
  bool change(const std::string& name, const model::Table& removed, const model::Table& added);
  // For a note to the user.
  void notify(const std::string& note) const;

  [[nodiscard]] Traffic traffic() const;

  // Whether some source is an endpoint.
  [[nodiscard]] bool is_remote() const;
  // Whether `value` is an endpoint's blank node, which means nothing outside the reply that brought it.
  [[nodiscard]] bool is_transient(model::Value value) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace semcep::kb
