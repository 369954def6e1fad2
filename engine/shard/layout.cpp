#include "engine/shard/layout.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <xxhash.h>

#include "engine/inputs.h"
#include "patterns/dependencies.h"
#include "patterns/rules.h"

namespace semcep::engine::shard {
namespace {

using patterns::ComplexEvent;
using patterns::Program;
using Names = std::vector<std::string>;

const ComplexEvent* pattern_of(const Program& program, std::size_t producer) {
  const patterns::Producer& found = program.producers[producer];
  return found.kind == patterns::Producer::Kind::kComplexEvent ? &program.complex_events[found.index]
                                                               : nullptr;
}

Names key_of(const Program& program, const ComplexEvent& event) {
  const patterns::Step& step = event.steps.front();
  Names key;
  key.reserve(step.partition.size());
  for (const std::size_t attribute : step.partition)
    key.push_back(program.streams[step.source.stream].schema.attributes[attribute].name);
  std::ranges::sort(key);
  return key;
}

std::vector<std::size_t> columns_of(const model::Schema& schema, const Names& key) {
  std::vector<std::size_t> columns;
  columns.reserve(key.size());
  for (const std::string& name : key)
    columns.push_back(std::ranges::find(schema.attributes, name, &model::Attribute::name) -
                      schema.attributes.begin());
  return columns;
}

// Whether its column `name` is the attribute of that name of one of its events.
bool passes_on(const Program& program, const ComplexEvent& event, const std::string& name) {
  const auto result = std::ranges::find(event.result.columns, name, &model::ResultColumn::name);
  if (result == event.result.columns.end()) return false;
  const sparql::Expression& expression = event.columns[result - event.result.columns.begin()].expression;
  const auto reference = std::ranges::find(event.references, expression.slot, &patterns::Reference::slot);
  if (expression.op != sparql::Expression::Op::kVariable || reference == event.references.end()) return false;
  using Kind = patterns::Reference::Kind;
  if (reference->kind != Kind::kAttribute && reference->kind != Kind::kFirst) return false;
  return std::ranges::all_of(reference->origins, [&](const patterns::Reference::Origin& origin) {
    const model::Schema& schema = program.streams[event.steps[origin.step].source.stream].schema;
    return origin.attribute && schema.attributes[*origin.attribute].name == name;
  });
}

// Each of these says why state cannot be split by `key`, or nothing.
std::string obstacle_in_stream(const Program& program, const patterns::Stream& stream, const Names& key) {
  const std::string& name = stream.schema.name;
  if (stream.every) return fmt::format("the clock of '{}' belongs to no partition", name);
  for (const std::string& attribute : key) {
    const ComplexEvent* source = stream.producer ? pattern_of(program, *stream.producer) : nullptr;
    if (source != nullptr && !passes_on(program, *source, attribute))
      return fmt::format("'{}' does not select its own '{}' under that name", name, attribute);
  }
  for (const patterns::ComputedAttribute& computed : stream.computed) {
    if (!computed.moving) continue;
    for (const std::size_t column : columns_of(stream.schema, key)) {
      const model::Attribute& attribute = stream.schema.attributes[column];
      if (attribute.computed)
        return fmt::format("'{}' is computed, in a stream with a moving aggregate", attribute.name);
      if (std::ranges::count(computed.moving->by, column) == 0) {
        return fmt::format("the moving aggregate '{}' is not BY {}",
                           stream.schema.attributes[computed.attribute].name, attribute.name);
      }
    }
  }
  return {};
}

std::string obstacle_in_statement(const Program& program, std::size_t producer, const Names& key) {
  const ComplexEvent* event = pattern_of(program, producer);
  if (event == nullptr)
    return fmt::format("'{}' is no pattern", program.reasoners[program.producers[producer].index].name);
  const Names own = key_of(program, *event);
  if (own.empty()) return fmt::format("'{}' has no PARTITION BY", event->name);
  if (own != key)
    return fmt::format("'{}' is partitioned otherwise than a statement that reads it", event->name);
  for (const patterns::Source& source : patterns::sources_of(program, producer)) {
    for (const std::size_t stream : patterns::streams_of(program, source.stream)) {
      std::string obstacle = obstacle_in_stream(program, program.streams[stream], key);
      if (!obstacle.empty()) return obstacle;
    }
  }
  return {};
}

// For one emitted statement, with all that it reads.
Branch branch_for(const Program& program, std::size_t emitted) {
  if (!patterns::writers_of(program).empty())
    return {.obstacle = "rules change the knowledge, which Flink refuses"};
  const ComplexEvent* event = pattern_of(program, emitted);
  const Names key = event != nullptr ? key_of(program, *event) : Names();
  std::vector<std::size_t> producers = patterns::with_their_sources(program, {emitted});
  std::ranges::reverse(producers);
  for (const std::size_t producer : producers) {
    std::string obstacle = obstacle_in_statement(program, producer, key);
    if (!obstacle.empty()) return {.obstacle = std::move(obstacle)};
  }
  return {.key = key};
}

bool follows_the_clock(const Program& program, std::size_t producer) {
  return pattern_of(program, producer) == nullptr ||
         std::ranges::any_of(patterns::sources_of(program, producer), [&](const patterns::Source& source) {
           return program.streams[source.stream].every.has_value();
         });
}

std::vector<std::size_t> tests_on(const Job& job, const std::vector<std::size_t>& producers,
                                  std::size_t stream) {
  std::vector<std::size_t> wanted;
  for (const planner::StatementDemand& statement : job.demand.statements) {
    if (std::ranges::count(producers, statement.producer) == 0) continue;
    const bool counts_events = patterns::counts_events(job.program.complex_events[statement.event]);
    for (const std::vector<std::size_t>& tests :
         counts_events ? statement.source_tests : statement.step_tests) {
      std::ranges::copy_if(tests, std::back_inserter(wanted),
                           [&](std::size_t test) { return job.demand.tests[test].stream == stream; });
    }
  }
  std::ranges::sort(wanted);
  wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
  return wanted;
}

void add_feeds(const Job& job, std::vector<std::size_t> emitted, Branch& branch) {
  const Program& program = job.program;
  std::ranges::copy(patterns::writers_of(program), std::back_inserter(emitted));
  const std::vector<std::size_t> producers = patterns::with_their_sources(program, emitted);
  branch.needs_every_event = std::ranges::any_of(
      producers, [&](std::size_t producer) { return follows_the_clock(program, producer); });
  for (const std::size_t stream : inputs_read_by(program, producers)) {
    const patterns::Stream& declared = program.streams[stream];
    branch.feeds.push_back({stream, columns_of(declared.schema, branch.key)});
    if (!branch.needs_every_event && !patterns::has_moving_aggregate(declared))
      branch.feeds.back().tests = tests_on(job, producers, stream);
  }
}

std::uint64_t hash_of(model::Value value, const model::TermTable& terms) {
  value = terms.denoted(value);
  if (value.is_interned()) return XXH3_64bits(terms.text(value).data(), terms.text(value).size());
  // Adding 0 makes one zero of two.
  const auto bits = value.is_number() ? std::bit_cast<std::uint64_t>(value.to_double() + 0.0)
                                      : static_cast<std::uint64_t>(value.as_integer());
  return XXH3_64bits_withSeed(nullptr, 0, bits);
}

}  // namespace

std::vector<Branch> branches_of(const Job& job) {
  std::vector<Branch> branches;
  std::vector<std::vector<std::size_t>> emitted;  // by branch
  for (const std::size_t producer : job.emitted) {
    Branch own = branch_for(job.program, producer);
    const std::size_t place = std::ranges::find(branches, own.key, &Branch::key) - branches.begin();
    if (place == branches.size()) {
      branches.push_back(std::move(own));
      emitted.emplace_back();
    } else if (branches[place].obstacle.find(own.obstacle) == std::string::npos) {
      branches[place].obstacle.append("; ").append(own.obstacle);
    }
    branches[place].emit.push_back(job.program.producers[producer].result.event);
    emitted[place].push_back(producer);
  }
  for (std::size_t place = 0; place < branches.size(); ++place)
    add_feeds(job, emitted[place], branches[place]);
  return branches;
}

Branch only_branch_of(const Job& job) {
  std::vector<Branch> branches = branches_of(job);
  if (branches.size() != 1)
    throw model::UsageError(
        fmt::format("the statements to emit make {} branches, and a task runs one", branches.size()));
  return std::move(branches.front());
}

std::size_t key_group_of(std::span<const model::Value> key, std::size_t key_groups,
                         const model::TermTable& terms) {
  std::uint64_t hash = 0;
  for (const model::Value value : key) hash += hash_of(value, terms);
  return ((hash >> 32) * key_groups) >> 32;
}

}  // namespace semcep::engine::shard
