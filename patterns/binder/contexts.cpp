// Links the contexts of a program by their bridge rules.
#include <algorithm>

#include <fmt/core.h>

#include "model/components.h"
#include "patterns/binder/rule_blocks.h"
#include "patterns/dependencies.h"

namespace semcep::patterns::binder {
namespace {

using Origin = Predicate::Origin;

class Linker {
 public:
  Linker(Context& context, std::vector<RuleDraft> drafts)
      : context_(context), program_(context.program), drafts_(std::move(drafts)) {}

  void link(std::vector<std::string>& wordings) {
    name_contexts();
    model::Needs needs;
    for (const RuleDraft& draft : drafts_) needs.push_back(contexts_read_by(draft));
    if (context_.errors() > 0) return;
    const model::Components cycles = model::components_of(needs);
    for (std::size_t reader = 0; reader < drafts_.size(); ++reader) {
      for (Predicate& predicate : drafts_[reader].context.predicates) {
        if (predicate.origin != Origin::kContext) continue;
        const std::size_t other = numbers_.at(predicate.other);
        if (cycles.of_node[other] != cycles.of_node[reader])
          predicate.source = changes_of(drafts_[other], predicate);
      }
    }
    for (const std::vector<std::size_t>& members : cycles.members) merge(members, wordings);
    drop_merged_reasoners(wordings);
    refuse_other_cycles();
  }

 private:
  [[nodiscard]] model::Span span_of(const RuleDraft& draft) const {
    return program_.reasoners[draft.reasoner].span;
  }

  void name_contexts() {
    for (std::size_t number = 0; number < drafts_.size(); ++number) {
      const std::string& name = drafts_[number].context.name;
      if (name.empty()) continue;
      const Context::Symbol* symbol = context_.find({{name}});
      const bool is_taken =
          symbol != nullptr && (!symbol->producer || program_.producers[*symbol->producer].result.has_start);
      if (!numbers_.emplace(name, number).second || is_taken)
        context_.error(span_of(drafts_[number]), fmt::format("'{}' is declared twice", name),
                       "rename this context");
    }
  }

  std::optional<std::size_t> context_named(const std::string& name, model::Span span) {
    if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
    std::vector<std::string> names;
    names.reserve(numbers_.size());
    for (const auto& [known, number] : numbers_) names.push_back(known);
    if (!context_.is_excused(name)) {
      context_.error(
          span, fmt::format("there is no context '{}'", name),
          suggestion(
              name, names,
              "name a RULES block so; a stream, event, query or knowledge is declared before its use"));
    }
    return std::nullopt;
  }

  std::vector<std::size_t> contexts_read_by(const RuleDraft& draft) {
    std::vector<std::size_t> read;
    for (const Predicate& predicate : draft.context.predicates) {
      const auto other = predicate.origin == Origin::kContext ? context_named(predicate.other, predicate.span)
                                                              : std::nullopt;
      if (!other) continue;
      read.push_back(*other);
      const RuleContext& believer = drafts_[*other].context;
      if (believer.find(predicate.name, predicate.arity)) continue;
      std::vector<std::string> known;
      for (const Predicate& each : believer.predicates) {
        if (believer.find(each.name, each.arity)) known.push_back(each.signature());
      }
      context_.error(predicate.span, fmt::format("'{}' has no {}", predicate.other, predicate.signature()),
                     suggestion(predicate.signature(), known, "conclude it there"));
    }
    for (const syntax::Name& name : draft.delayed) {
      const std::optional<std::size_t> other = context_named(name.value, name.span);
      if (other && std::ranges::count(read, *other) == 0)
        context_.warning(name.span,
                         name.value == draft.context.name
                             ? "a context sees its own beliefs at once"
                             : fmt::format("no rule of this block reads '{}'", name.value),
                         "leave out this DELAY");
    }
    return read;
  }

  Source changes_of(RuleDraft& believer, const Predicate& wanted) {
    const std::optional<std::size_t> predicate = believer.context.find(wanted.name, wanted.arity);
    const auto known = std::ranges::find_if(believer.outputs, [&](const auto& each) {
      return !each.second.is_shown && each.second.predicate == predicate;
    });
    const std::string name = wanted.other + "::" + wanted.signature();
    return {
        context_.stream_of(known != believer.outputs.end()
                               ? known->first
                               : add_output(context_, believer, {0, predicate}, name, span_of(believer)))};
  }

  // Into the reasoner of the first.
  void merge(const std::vector<std::size_t>& members, std::vector<std::string>& wordings) {
    const std::size_t number = drafts_[members.front()].reasoner;
    Reasoner& reasoner = program_.reasoners[number];
    Rules rules{drafts_[members.front()].clock};
    std::map<std::size_t, Rules::Output> outputs;
    for (const std::size_t member : members) {
      RuleDraft& draft = drafts_[member];
      if (draft.clock != rules.clock) {
        context_.error(span_of(draft),
                       fmt::format("'{}' and '{}' read each other, but have different clocks",
                                   rules.contexts.front().name, draft.context.name),
                       "give them one CLOCK");
      }
      if (draft.context.has_feedback && members.size() == 1)
        context_.warning(span_of(draft), "this context is in no cycle, so FEEDBACK has no effect",
                         "leave it out");
      if (draft.reasoner != number) {
        reasoner.name += ", " + draft.context.name;
        wordings[number] += wordings[draft.reasoner];
      }
      for (auto [producer, output] : draft.outputs) {
        output.context = rules.contexts.size();
        outputs[producer] = output;
        program_.producers[producer].index = number;
      }
      for (const Predicate& predicate : draft.context.predicates) {
        if (predicate.source && std::ranges::count(reasoner.sources, *predicate.source) == 0)
          reasoner.sources.push_back(*predicate.source);
      }
      rules.contexts.push_back(std::move(draft.context));
    }
    for (const auto& [producer, output] : outputs) rules.outputs.push_back(output);
    if (outputs.empty())
      context_.warning(reasoner.span, "nothing reads these rules, so they do not run", "add #show p/n.");
    reasoner.rules = std::make_shared<const Rules>(std::move(rules));
  }

  void drop_merged_reasoners(std::vector<std::string>& wordings) {
    std::vector<std::size_t> renumbered;
    std::vector<Reasoner> kept;
    std::vector<std::string> kept_wordings;
    for (Reasoner& reasoner : program_.reasoners) {
      renumbered.push_back(kept.size());
      if (!reasoner.query && !reasoner.rules) continue;
      kept.push_back(std::move(reasoner));
      kept_wordings.push_back(std::move(wordings[renumbered.size() - 1]));
    }
    program_.reasoners = std::move(kept);
    wordings = std::move(kept_wordings);
    for (Producer& producer : program_.producers) {
      if (producer.kind == Producer::Kind::kReasoner) producer.index = renumbered[producer.index];
    }
  }

  void refuse_other_cycles() {
    const model::Needs needs = needs_of_producers(program_);
    for (const std::vector<std::size_t>& cycle : model::components_of(needs).members) {
      if (cycle.size() == 1 && std::ranges::count(needs[cycle.front()], cycle.front()) == 0) continue;
      const Producer& first = program_.producers[cycle.front()];
      context_.error(first.span, fmt::format("'{}' depends on its own changes as events", first.result.event),
                     "a cycle may consist only of contexts that read each other as other::atom");
    }
  }

  Context& context_;
  Program& program_;
  std::vector<RuleDraft> drafts_;
  std::map<std::string, std::size_t> numbers_;
};

}  // namespace

void link_contexts(Context& context, std::vector<RuleDraft> drafts, std::vector<std::string>& wordings) {
  if (!drafts.empty()) Linker(context, std::move(drafts)).link(wordings);
}

}  // namespace semcep::patterns::binder
