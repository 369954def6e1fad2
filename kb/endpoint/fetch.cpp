#include "kb/endpoint/fetch.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "kb/endpoint/filters.h"
#include "model/quoted_triple.h"
#include "model/text.h"

namespace semcep::kb::endpoint {
namespace {

using model::Kind;
using model::Table;
using model::Value;
using Extent = Answer::Extent;

constexpr std::size_t kKeysPerChunk = 256;
constexpr std::size_t kChunksAhead = 64;  // bounds the replies that wait to be read
constexpr std::size_t kMaxPages = 100;

// Whether the endpoint can hold `term` at all.
bool can_match(Value term, bool as_resource, const Client& client) {
  if (client.is_own_blank(term)) {
    throw model::DataError(
        "cannot ask the endpoint " + client.name() + " about one of its blank nodes: they last for one reply",
        "join through it with plain triples in one group, at one source; or load the data into a store");
  }
  const model::TermTable& terms = client.context().terms;
  if (term.kind() == Kind::kTriple) {  // a server without SPARQL-star will refuse the query
    const auto [subject, predicate, object] = terms.parts(term);
    return can_match(subject, true, client) && can_match(predicate, true, client) &&
           can_match(object, false, client);
  }
  if (term.kind() != Kind::kIri) return term.is_literal() && !as_resource;
  const std::size_t brackets = 2;  // an IRI that needs escapes is none, and would turn into another
  return spellings(term, terms).front().size() == terms.text(term).size() + brackets;
}

bool can_match(const Branch& branch, const Client& client) {
  const auto fits = [&](const sparql::Node& node, bool as_resource) {
    return node.is_variable() || can_match(node.constant, as_resource, client);
  };
  return std::ranges::all_of(branch.triples, [&](const sparql::TriplePattern& triple) {
    return fits(triple.subject, true) && fits(triple.predicate, true) && fits(triple.object, false);
  });
}

Table keys_to_ask(const Table& keys, const sparql::Slots& inputs, const sparql::Slots& resources,
                  const Client& client) {
  Table kept(keys.width());
  for (std::size_t key = 0; key < keys.size(); ++key) {
    bool fits = true;
    for (std::size_t column = 0; fits && column < inputs.size(); ++column)
      fits = can_match(keys[key][column], sparql::contains(resources, inputs[column]), client);
    if (fits) kept.add_row(keys[key]);
  }
  kept.remove_duplicates();
  return kept;
}

bool holds(const Table& rows, Kind kind) { return std::ranges::count(rows.cells(), kind, &Value::kind) > 0; }

}  // namespace

sparql::Slots resource_slots(const Branch& branch) {
  sparql::Slots slots;
  for (const sparql::TriplePattern& triple : branch.triples)
    slots = sparql::united(slots, sparql::mentioned(sparql::TriplePattern{triple.subject, triple.predicate}));
  return slots;
}

Fetch::Fetch(Client& client, std::vector<Branch> branches, const sparql::Slots& inputs, const Table& keys,
             std::optional<std::uint64_t> limit)
    : client_(client), keys_(keys_to_ask(keys, inputs, resource_slots(branches.front()), client)) {
  std::vector<Branch> asked;
  for (Branch& branch : branches) {
    solutions_.emplace_back(inputs.size() + branch.wanted.size());
    if (!can_match(branch, client)) continue;
    asked_.push_back(solutions_.size() - 1);
    asked.push_back(std::move(branch));
  }
  if (asked.empty()) keys_.truncate(0);
  question_.emplace(asked, inputs, keys_, client.context().terms);
  if (question_->is_exact()) limit_ = limit;
  start_more();
}

void Fetch::start_more() {
  while (started_ < keys_.size() && chunks_.size() < kChunksAhead) {
    const std::size_t first = std::exchange(started_, std::min(keys_.size(), started_ + kKeysPerChunk));
    chunks_.push_back(start(first, started_));
  }
}

Fetch::Chunk Fetch::start(std::size_t first, std::size_t last) {
  const bool with_digits = client_.rounds_doubles;
  QueryText query = question_->text(first, last, with_digits);
  if (limit_) query.text += fmt::format(" LIMIT {}", *limit_);
  return {first, last, with_digits, client_.send(std::move(query))};
}

std::vector<Table> Fetch::finish() {
  while (!chunks_.empty()) {
    Chunk chunk = std::move(chunks_.front());
    chunks_.pop_front();
    complete(std::move(chunk));
    start_more();
  }
  for (Table& solutions : solutions_) solutions.remove_duplicates();
  return std::move(solutions_);
}

void Fetch::complete(Chunk chunk) {
  const bool can_split = chunk.last - chunk.first > 1;
  Answer answer = client_.receive(std::move(chunk.call), can_split);
  const auto query = [&] { return question_->text(chunk.first, chunk.last, chunk.with_digits); };
  const std::size_t rows = answer.results.rows.size();
  if (limit_ && answer.extent == Extent::kCapped && rows >= *limit_) answer.extent = Extent::kWhole;
  // Some servers cut answers without a word. Their limits are round numbers.
  if (answer.extent == Extent::kWhole && rows > 0 && rows % 50 == 0 && rows != limit_ &&
      has_more(query(), rows))
    answer = {Extent::kCapped, "it cuts answers at " + model::counted(rows, "row"),
              std::move(answer.results)};

  if (answer.extent != Extent::kWhole && can_split) {
    const std::size_t middle = (chunk.first + chunk.last) / 2;
    chunks_.push_front(start(middle, chunk.last));
    chunks_.push_front(start(chunk.first, middle));
    return;
  }
  if (answer.extent == Extent::kTooMuch) give_up(answer.reason);
  if (answer.extent == Extent::kCapped) answer.results.rows = paged(query(), answer);
  if (!chunk.with_digits && answer.results.from_virtuoso && holds(answer.results.rows, Kind::kDouble)) {
    client_.rounds_doubles = true;
    chunks_.push_front(start(chunk.first, chunk.last));
    return;
  }
  add(chunk, answer.results.rows);
}

bool Fetch::has_more(QueryText query, std::size_t rows) {
  query.text += fmt::format(" LIMIT 1 OFFSET {}", rows);
  const Answer next = client_.receive(client_.send(std::move(query)));
  return next.extent != Extent::kWhole || !next.results.rows.empty();
}

// Virtuoso will not slice a sorted answer beyond its limit, unless the sorting is in a subquery.
Table Fetch::paged(const QueryText& query, const Answer& capped) {
  const std::size_t size = capped.results.rows.size();
  if (size == 0) give_up(capped.reason);
  if (!has_more(query, size)) return capped.results.rows;
  if (has_more(query, kMaxPages * size))
    give_up(fmt::format("{}, and there are over {} pages", capped.reason, kMaxPages));
  const std::string sorted = fmt::format("SELECT ?{0} WHERE {{ {{ {1} ORDER BY ?{0} }} }} LIMIT {2}",
                                         fmt::join(query.columns, " ?"), query.text, size);
  Table all(query.columns.size());
  for (std::size_t page = 0; page <= kMaxPages && all.size() == page * size; ++page) {
    const Answer answer =
        client_.receive(client_.send({fmt::format("{} OFFSET {}", sorted, all.size()), query.columns}));
    const Table& rows = answer.results.rows;
    if (answer.extent != Extent::kWhole && rows.size() != size) give_up(answer.reason);
    if (std::ranges::any_of(rows.cells(),
                            [&](Value term) { return model::has_blank(term, client_.context().terms); }))
      give_up(capped.reason + ", and blank nodes cannot be told apart across pages");
    for (std::size_t row = 0; row < rows.size(); ++row) all.add_row(rows[row]);
  }
  // If no row came twice, none was missed, whatever the server makes of ORDER BY.
  const std::size_t received = all.size();
  all.remove_duplicates();
  if (all.size() != received || received <= size || received > kMaxPages * size)
    give_up(capped.reason + ", and its pages do not fit together");
  return all;
}

void Fetch::add(const Chunk& chunk, Table& rows) try {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto solution = question_->read(rows[row], chunk.first, chunk.last);
    if (!solution) continue;
    const std::span<Value> added = solutions_[asked_[solution->branch]].add_row();
    std::ranges::copy(solution->values, std::ranges::copy(keys_[solution->key], added.begin()).out);
  }
} catch (const MalformedResults& error) {
  throw model::DataError(
      fmt::format("the endpoint {} gave a wrong answer: {}", client_.name(), error.what()));
}

void Fetch::give_up(const std::string& reason) const {
  throw TooManyRows(fmt::format("cannot get a whole answer from the endpoint {}: {}", client_.name(), reason),
                    "ask for less, raise the server's limits, or load the data into a store");
}

}  // namespace semcep::kb::endpoint
