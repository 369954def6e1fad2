#include "enrichment/questions.h"

#include <numeric>

#include "enrichment/statistics.h"

namespace semcep::enrichment {
namespace {

using model::SharedTable;
using model::Table;
using model::Value;
using planner::Access;
using planner::Work;
using sparql::Pattern;
using sparql::Slot;

sparql::Slots first_slots(std::size_t count) {
  sparql::Slots slots(count);
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

Slot widest(const planner::Group& group) {
  std::size_t width = group.key.size();
  for (const planner::Subgraph& subgraph : group.subgraphs) width = std::max(width, subgraph.width);
  return static_cast<Slot>(width);
}

// The end of the last triple that the chain does not come in by.
sparql::Node& leaf_of(std::vector<sparql::TriplePattern>& triples, std::size_t key_width) {
  const sparql::Slots reached = sparql::united(
      first_slots(key_width), sparql::mentioned(Pattern{.triples = {triples.begin(), triples.end() - 1}}));
  sparql::TriplePattern& last = triples.back();
  return sparql::contains(reached, last.subject.slot) ? last.object : last.subject;
}

}  // namespace

void require_lasting(const Table& solutions, std::span<const std::size_t> columns, const std::string& user,
                     const kb::Knowledge& knowledge) {
  for (std::size_t row = 0; row < solutions.size(); ++row) {
    for (const std::size_t column : columns) {
      if (!knowledge.is_transient(solutions[row][column])) continue;
      throw model::DataError(user +
                                 " joins with another event through a blank node of an endpoint, whose label "
                                 "holds for one reply alone",
                             "join through an IRI or a literal, or load the data into a store");
    }
  }
}

Questions::Questions(const planner::Group& group, kb::Knowledge& knowledge, model::TermTable& terms)
    : group_(group),
      knowledge_(knowledge),
      tag_slot_(widest(group)),
      value_slot_(tag_slot_ + 1),
      row_(value_slot_ + 1) {
  for (const planner::Subgraph& subgraph : group.subgraphs) opened_.push_back(open(subgraph, terms));
}

Questions::Opened Questions::open(const planner::Subgraph& subgraph, model::TermTable& terms) const {
  Pattern chain{.triples = subgraph.triples};
  std::vector<sparql::Expression> filters = subgraph.filters;
  Opened opened;
  sparql::Node& leaf = leaf_of(chain.triples, group_.key.size());
  // An endpoint may respell other literals, and then only it can tell which of its values is the constant.
  if (leaf.constant.kind() == model::Kind::kIri || leaf.constant.kind() == model::Kind::kString) {
    leaf.slot = value_slot_;
    filters.push_back(sparql::make_call(sparql::Function::kSameTerm, {sparql::make_variable(value_slot_),
                                                                      sparql::make_constant(leaf.constant)}));
  }
  const Slot leaf_slot = leaf.slot;
  const auto to_value = [&](Slot& slot) {
    if (slot == leaf_slot && slot >= group_.key.size()) slot = value_slot_;
  };
  sparql::for_each_slot(chain, to_value);
  const sparql::Slots at_hand = sparql::united(first_slots(group_.key.size()), {value_slot_});
  std::vector<sparql::Expression> sent;
  for (sparql::Expression& filter : filters) {
    sparql::for_each_slot(filter, to_value);
    if (sparql::without(sparql::mentioned(filter), at_hand).empty()) {
      opened.checks.emplace_back(filter, terms);
    } else {
      sent.push_back(std::move(filter));
    }
  }
  opened.pattern = sparql::make_filter(std::move(chain), std::move(sent));
  return opened;
}

const sparql::Lookup& Questions::lookup_of(std::span<const std::size_t> subgraphs, Access access) {
  const auto [known, is_new] = lookups_.try_emplace({{subgraphs.begin(), subgraphs.end()}, access});
  sparql::Lookup& lookup = known->second;
  if (!is_new) return lookup;

  lookup = {
      .pattern = {.op = Pattern::Op::kUnion}, .width = row_.size(), .inputs = first_slots(group_.key.size())};
  if (access == Access::kFetch) lookup.outputs.push_back(value_slot_);
  const auto pattern_of = [&](std::size_t subgraph) {
    return access == Access::kFetch ? opened_[subgraph].pattern : group_.subgraphs[subgraph].pattern();
  };
  if (subgraphs.size() == 1) {
    lookup.pattern = pattern_of(subgraphs.front());
    return lookup;
  }
  lookup.outputs.push_back(tag_slot_);
  for (std::size_t tag = 0; tag < subgraphs.size(); ++tag) {
    lookup.pattern.children.push_back(
        {.op = Pattern::Op::kExtend,
         .children = {pattern_of(subgraphs[tag])},
         .expressions = {sparql::make_constant(Value::integer(static_cast<std::int64_t>(tag)))},
         .slots = {tag_slot_}});
  }
  return lookup;
}

bool Questions::passes_checks(const Opened& opened, std::span<const Value> key, Value value) {
  std::ranges::copy(key, row_.begin());
  row_[value_slot_] = value;
  return std::ranges::all_of(opened.checks,
                             [&](const sparql::CompiledExpression& check) { return check.holds(row_); });
}

std::vector<std::uint32_t> Questions::test(std::span<const std::size_t> subgraphs, Access access,
                                           const Table& keys, Work& work) {
  std::vector<std::uint32_t> holding(keys.size());
  counted_ = knowledge_.traffic();
  if (access == Access::kPrefetch) {
    const auto is_at_hand = [&](std::size_t subgraph) { return keys_passing(subgraph, work) != nullptr; };
    if (!std::ranges::all_of(subgraphs, is_at_hand)) return test(subgraphs, Access::kAsk, keys, work);
    for (std::size_t tag = 0; tag < subgraphs.size(); ++tag) {
      const KeyIndex& passing = keys_passing(subgraphs[tag], work)->index;
      for (std::size_t key = 0; key < keys.size(); ++key)
        holding[key] |= passing.find(keys[key]) ? 1U << tag : 0;
    }
    return holding;
  }

  const std::vector<Table> answers = knowledge_.ask(lookup_of(subgraphs, access), keys).get();
  count_traffic(work);
  work.sent += static_cast<double>(keys.size() * subgraphs.size());
  for (const std::size_t subgraph : subgraphs)
    work.probes += static_cast<double>(keys.size() * group_.subgraphs[subgraph].triples.size());
  for (std::size_t key = 0; key < keys.size(); ++key) {
    for (std::size_t number = 0; number < answers[key].size(); ++number) {
      const std::span<const Value> row = answers[key][number];
      const std::size_t tag = subgraphs.size() == 1 ? 0 : static_cast<std::size_t>(row.back().as_integer());
      if (tag >= subgraphs.size())
        throw model::DataError("the knowledge answered a question that it was not asked");
      if (access == Access::kAsk || passes_checks(opened_[subgraphs[tag]], keys[key], row.front()))
        holding[key] |= 1U << tag;
    }
  }
  return holding;
}

Questions::Answer Questions::solve(std::size_t number, Access access, const Table& keys, Work& work) {
  const planner::Block& block = group_.blocks[number];
  Answer answer;
  answer.questions_ = this;
  answer.block_ = &block;
  counted_ = knowledge_.traffic();
  if (const Prefetched* all = access == Access::kPrefetch ? all_solutions(number, work) : nullptr) {
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const std::optional<std::uint32_t> found = all->index.find(keys[key]);
      answer.known_.push_back(found ? all->solutions[*found] : nullptr);
    }
  } else {
    answer.asked_ = knowledge_.ask(block.lookup, keys);
    count_traffic(work);
    work.sent += static_cast<double>(keys.size());
    work.probes += static_cast<double>(keys.size() * block.triples);
  }
  return answer;
}

std::vector<SharedTable> Questions::Answer::get(Work& work) {
  if (asked_.valid()) {
    for (Table& solutions : asked_.get()) {
      known_.push_back(solutions.empty() ? nullptr : std::make_shared<const Table>(std::move(solutions)));
    }
    questions_->count_traffic(work);
  }
  for (const SharedTable& solutions : known_) {
    if (solutions) require_lasting(*solutions, block_->joined, block_->users.front(), questions_->knowledge_);
  }
  return std::move(known_);
}

const Questions::Prefetched* Questions::keys_passing(std::size_t number, Work& work) {
  auto known = prefetched_subgraphs_.find(number);
  if (known == prefetched_subgraphs_.end()) {
    const planner::Subgraph& subgraph = group_.subgraphs[number];
    const sparql::Lookup lookup{.pattern = subgraph.pattern(),
                                .width = subgraph.width,
                                .outputs = first_slots(group_.key.size()),
                                .grouping_outputs = group_.key.size()};
    known = prefetched_subgraphs_.emplace(number, prefetch(lookup, subgraph.triples.size(), work)).first;
  }
  return known->second ? &*known->second : nullptr;
}

const Questions::Prefetched* Questions::all_solutions(std::size_t number, Work& work) {
  auto known = prefetched_blocks_.find(number);
  if (known == prefetched_blocks_.end()) {
    const planner::Block& block = group_.blocks[number];
    known = prefetched_blocks_.emplace(number, prefetch(*block.for_all_keys, block.triples, work)).first;
  }
  return known->second ? &*known->second : nullptr;
}

std::optional<Questions::Prefetched> Questions::prefetch(const sparql::Lookup& lookup, std::size_t triples,
                                                         Work& work) {
  Table rows;
  try {
    rows = std::move(knowledge_.ask(lookup, model::kEmptySolution).get().front());
  } catch (const kb::TooManyRows&) {
    prefetch_was_refused_ = true;
    count_traffic(work);
    return std::nullopt;
  }
  count_traffic(work);
  work.probes += static_cast<double>(rows.size() * triples) +
                 prices_of(knowledge_).probes_of_paging(static_cast<double>(rows.size()));
  const std::size_t key_width = group_.key.size();
  Prefetched prefetched{KeyIndex(key_width)};
  std::vector<Table> solutions;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t key = prefetched.index.find_or_add(rows[row].first(key_width));
    if (key == solutions.size()) solutions.emplace_back(rows.width() - key_width);
    solutions[key].add_row(rows[row].subspan(key_width));
  }
  for (Table& each : solutions)
    prefetched.solutions.push_back(std::make_shared<const Table>(std::move(each)));
  return prefetched;
}

void Questions::count_traffic(Work& work) {
  const kb::Traffic before = std::exchange(counted_, knowledge_.traffic());
  work.requests += static_cast<double>(counted_.requests - before.requests);
  work.rows += static_cast<double>(counted_.rows - before.rows);
  work.bytes += static_cast<double>(counted_.bytes - before.bytes);
}

void Questions::forget() {
  prefetched_subgraphs_.clear();
  prefetched_blocks_.clear();
}

void Questions::mark(model::LiveTerms& live) const {
  for (const auto* all : {&prefetched_subgraphs_, &prefetched_blocks_}) {
    for (const auto& [number, prefetched] : *all) {
      if (!prefetched) continue;
      live.keep(prefetched->index.keys().cells());
      for (const SharedTable& solutions : prefetched->solutions) live.keep(solutions->cells());
    }
  }
}

}  // namespace semcep::enrichment
