#include <algorithm>

#include <fmt/core.h>

#include "patterns/binder/rule.h"
#include "patterns/binder/rule_types.h"

namespace semcep::patterns::binder {
namespace {

void bind_times(Context& context, const syntax::RuleBlock& block, RuleDraft& draft) {
  const auto points_of = [&](const syntax::Constant& written) {
    const model::Duration length = context.duration(written).value_or(0);
    return length / draft.clock + (length % draft.clock > 0 ? 1 : 0);
  };
  if (block.takes) draft.context.takes = points_of(*block.takes);
  for (const auto& [length, other] : block.delays) {
    if (std::ranges::count(draft.delayed, other.value, &syntax::Name::value) > 0)
      context.error(other.span, fmt::format("there is already a DELAY from '{}'", other.value),
                    "keep one of them");
    draft.context.delays.emplace_back(other.value, points_of(length));
    draft.delayed.push_back(other);
  }
  if (block.restarts && !block.takes)
    context.warning(block.keyword, "without TAKES this block is never busy",
                    "add TAKES, or leave out ON BUSY");
  draft.context.restarts = block.restarts;
  draft.context.has_feedback = block.has_feedback;
}

void check_count_windows(Context& context, const RuleContext& block) {
  for (const Rule& rule : block.rules) {
    for (const Literal& literal : rule.literals) {
      const Predicate& predicate = block.predicates[literal.atom.predicate];
      if (!literal.window.counts_events || !predicate.source ||
          !(predicate.is_concluded || predicate.is_stored))
        continue;
      context.error(
          predicate.span,
          fmt::format("rules conclude {}, so it cannot stand in a window of events", predicate.signature()),
          "give the conclusion another name");
    }
  }
}

// Checkpoints know the block by it.
std::string name_of(const syntax::RuleBlock& block, const Program& program) {
  if (block.name) return block.name->value;
  const std::string name = block.list.shows.empty() ? "" : "block of " + block.list.shows.front().name;
  const bool is_fit = !name.empty() && std::ranges::count(program.reasoners, name, &Reasoner::name) == 0;
  return is_fit ? name : fmt::format("block {}", program.reasoners.size() + 1);
}

void add_show(Context& context, Predicates& predicates, RuleDraft& draft, const syntax::Show& show) {
  std::optional<std::size_t> predicate = draft.context.find(show.predicate, show.arity);
  if (!predicate && context.find({{show.predicate}}) != nullptr && show.arity < 1000)
    predicate = predicates.of(
        {.name = show.predicate, .arguments = std::vector<syntax::RuleTerm>(show.arity), .span = show.span});
  if (!predicate) {
    std::vector<std::string> known;
    for (const Predicate& each : draft.context.predicates) {
      if (draft.context.find(each.name, each.arity)) known.push_back(each.signature());
    }
    const std::string signature = fmt::format("{}/{}", show.predicate, show.arity);
    context.excuse(show.name);
    return context.error(show.span, fmt::format("this block has no {}", signature),
                         suggestion(signature, known, "conclude it in a rule"));
  }
  const auto is_the_same = [&](const auto& each) {
    return each.second.predicate == predicate &&
           context.program.producers[each.first].result.event == show.name;
  };
  if (std::ranges::any_of(draft.outputs, is_the_same)) return;
  const std::size_t producer = add_output(context, draft, {0, predicate, true}, show.name, show.span);
  const Context::Symbol* earlier = context.find({{show.name}});
  if (earlier == nullptr) return context.declare({{show.name, show.span}}, {.producer = producer});
  if (!earlier->producer) return;
  context.warning(show.span,
                  fmt::format("the statement at {} also reports '{}'",
                              context.program.files.place(earlier->span), show.name),
                  fmt::format("tell them apart with: #show {}/{} as name.", show.predicate, show.arity));
}

}  // namespace

std::size_t add_output(Context& context, RuleDraft& draft, Rules::Output output, const std::string& name,
                       model::Span span) {
  const std::size_t producer = context.program.producers.size();
  const model::ResultSchema result{.event = name,
                                   .columns = {{"args", model::ResultColumn::Shape::kArray}, {"holds"}},
                                   .has_start = false};
  context.program.producers.push_back(
      {Producer::Kind::kReasoner, draft.reasoner, result, std::nullopt, span});
  if (output.predicate) context.arities[producer] = draft.context.predicates[*output.predicate].arity;
  draft.outputs.emplace_back(producer, output);
  return producer;
}

RuleDraft bind_rule_block(Context& context, const syntax::RuleBlock& block) {
  RuleDraft draft{.clock = context.period(block.clock).value_or(model::kSecond),
                  .reasoner = context.program.reasoners.size()};
  if (block.name) draft.context.name = block.name->value;
  bind_times(context, block, draft);
  Predicates predicates(context, draft.context, block.list.rules);
  for (const syntax::Rule& rule : block.list.rules) bind_rule(context, predicates, draft, rule);
  predicates.warn_of_those_never_concluded();
  check_count_windows(context, draft.context);
  warn_of_terms_that_never_join(context, draft.context);

  const std::string name = name_of(block, context.program);
  const model::Span span = block.name ? block.name->span : block.keyword;
  context.program.reasoners.push_back({.name = name, .span = span});
  for (const syntax::Show& show : block.list.shows) add_show(context, predicates, draft, show);
  if (draft.outputs.empty() && draft.context.changes_knowledge())
    add_output(context, draft, {}, name + "::", span);
  return draft;
}

}  // namespace semcep::patterns::binder
