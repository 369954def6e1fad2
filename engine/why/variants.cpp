#include "engine/why/variants.h"

#include <algorithm>

#include <fmt/format.h>

namespace semcep::engine::why {
namespace {

using patterns::ComplexEvent;
using patterns::PatternNode;
using patterns::Reference;
using sparql::Expression;
using sparql::Pattern;
using sparql::Slot;

// Builds a condition up again piece by piece, in written order, with a variant for each piece that can fail.
class BlockCutter {
 public:
  BlockCutter(const patterns::Condition& condition, const Printer& print, std::vector<Variant>& out)
      : print_(print), out_(out), alone_(every_event_of(condition.source.stream)) {
    alone_.variables = print.variables;
    alone_.steps.front().source = condition.source;
    for (const patterns::Condition::Input& input : condition.inputs) {
      const auto kind = input.attribute ? Reference::Kind::kAttribute : Reference::Kind::kTime;
      alone_.references.push_back({kind, input.slot, {{0, input.attribute}}});
    }
    cut(condition.body);
    for (const Expression& filter : condition.filters) {
      block().filters.push_back(filter);
      add("filter", "FILTER " + print_(filter), filter.span).reads = sparql::mentioned(filter);
    }
  }

  [[nodiscard]] const ComplexEvent& whole() const { return alone_; }

 private:
  sparql::Block& block() { return alone_.steps.front().block; }

  Variant& add(std::string kind, std::string text, model::Span span) {
    return out_.emplace_back(Variant{std::move(kind), std::move(text), span, alone_});
  }

  [[nodiscard]] std::string text_of(const sparql::TriplePattern& triple) const {
    const auto is = [&](model::Value term, std::string_view iri) {
      return term.kind() == model::Kind::kIri && print_.terms.text(term) == iri;
    };
    if (!is(triple.predicate.constant, patterns::kRole) || !triple.subject.is_variable())
      return print_(triple);
    return name_of(print_.variables, triple.subject.slot) + (is(triple.object.constant, patterns::kSubject)
                                                                 ? " is a subject in the event's graph"
                                                                 : " is the event's node");
  }

  void cut(const Pattern& pattern) {
    using Op = Pattern::Op;
    if (pattern.op == Op::kJoin) {
      cut(pattern.children.front());
      for (const Pattern& child : std::span(pattern.children).subspan(1)) join(child);
    } else if (pattern.op == Op::kLeftJoin || pattern.op == Op::kExtend || pattern.op == Op::kMinus) {
      cut(pattern.children.front());
      block().body = pattern;
      if (pattern.op == Op::kMinus) add("group", "MINUS " + print_(pattern.children.back()), pattern.span);
    } else {
      join(pattern);
    }
  }

  void join(const Pattern& part) {
    Pattern& body = block().body;
    if (part.op != Pattern::Op::kBgp) {
      const bool is_first = body.op == Pattern::Op::kBgp && body.triples.empty();
      body = is_first ? part : Pattern{.op = Pattern::Op::kJoin, .children = {body, part}};
      add("group", print_(part), part.span);
      return;
    }
    if (part.triples.empty()) return;
    if (body.op != Pattern::Op::kBgp) body = {.op = Pattern::Op::kJoin, .children = {body, Pattern{}}};
    for (const sparql::TriplePattern& triple : part.triples) {
      (body.op == Pattern::Op::kBgp ? body : body.children.back()).triples.push_back(triple);
      // The triples of a list share their subject, and with it their start.
      const model::Span span = triple.predicate.span.end == 0 ? triple.span : triple.predicate.span;
      add("triple", text_of(triple), span).triple = triple;
    }
  }

  const Printer& print_;
  std::vector<Variant>& out_;
  ComplexEvent alone_;
};

// The positive steps up to `last`, without the other branches of the ORs around it.
class Prefix {
 public:
  Prefix(const ComplexEvent& event, const patterns::Conditions& conditions, std::size_t last) {
    const std::vector<patterns::Enclosure> around = patterns::enclosures_of(event)[last];
    for (std::size_t step = 0; step <= last; ++step) {
      const auto is_rival = [&](const patterns::Enclosure& part) {
        return part.op == PatternNode::Op::kOr && part.before().has(step);
      };
      if (!event.steps[step].negated && std::ranges::none_of(around, is_rival)) kept_.push_back(step);
    }
    statement = {.name = event.name,
                 .variables = conditions.variables,
                 .pattern = *pruned(event.pattern),
                 .policy = event.policy,
                 .window = event.window,
                 .span = event.span};
    for (const std::size_t step : kept_) {
      const patterns::StepConditions& split = conditions.steps[step];
      statement.steps.emplace_back(event.steps[step]).block = {split.correlated.value_or(split.own.body),
                                                               split.own.filters};
    }
    statement.steps.back().least = std::max<std::size_t>(statement.steps.back().least, 1);
    for (const Reference& reference : event.references) keep(reference);
    for (const patterns::JoinFilter& filter : conditions.filters) keep(filter);
  }

  ComplexEvent statement;
  std::vector<patterns::JoinFilter> new_filters;  // that the last step decides; `statement` lacks them

 private:
  [[nodiscard]] std::optional<std::size_t> number_of(std::size_t step) const {
    const auto found = std::ranges::find(kept_, step);
    if (found == kept_.end()) return std::nullopt;
    return found - kept_.begin();
  }

  [[nodiscard]] std::optional<PatternNode> pruned(const PatternNode& node) const {
    PatternNode result{.op = node.op, .window = node.window, .link = node.link};
    if (node.op == PatternNode::Op::kStep) {
      if (!number_of(node.step)) return std::nullopt;
      result.step = *number_of(node.step);
      return result;
    }
    for (const PatternNode& operand : node.operands) {
      if (auto kept = pruned(operand)) result.operands.push_back(std::move(*kept));
    }
    if (result.operands.empty()) return std::nullopt;
    if (result.operands.size() > 1) return result;
    PatternNode only = std::move(result.operands.front());
    only.link = node.link;
    if (node.window) only.window = std::min(*node.window, only.window.value_or(*node.window));
    return only;
  }

  void keep(const Reference& reference) {
    Reference kept{reference.kind, reference.slot};
    for (const Reference::Origin& origin : reference.origins) {
      if (const auto step = number_of(origin.step)) kept.origins.push_back({*step, origin.attribute});
    }
    if (!kept.origins.empty()) statement.references.push_back(std::move(kept));
  }

  void keep(const patterns::JoinFilter& filter) {
    const std::optional<std::size_t> owner = number_of(filter.step);
    std::size_t decider = filter.step;
    for (const std::vector<std::size_t>& steps : filter.awaited)
      decider = std::max(decider, std::ranges::max(steps));
    if (!owner || decider > kept_.back()) return;
    if (decider == kept_.back()) {
      new_filters.push_back({*owner, filter.expression});
    } else {
      statement.steps[*owner].block.filters.push_back(filter.expression);
    }
  }

  std::vector<std::size_t> kept_;
};

// A window around the last step of a statement.
struct OpenWindow {
  std::int64_t* length = nullptr;
  std::int64_t written = 0;
  std::string text;
  std::optional<Variant::Limit> limit;
};

std::size_t first_step(const PatternNode& part) {
  const PatternNode* node = &part;
  while (!node->operands.empty()) node = &node->operands.front();
  return node->step;
}

// Innermost first.
std::vector<OpenWindow> windows_of(ComplexEvent& event) {
  std::vector<OpenWindow> windows;
  const std::size_t end = event.steps.size();
  const auto add = [&](std::int64_t& length, std::string_view words, Variant::Limit limit) {
    limit.length = length;
    windows.push_back({&length, length, fmt::format("{} {}", words, model::format_duration(length)), limit});
  };
  if (event.window && event.window->counts_events) {
    const std::int64_t length = event.window->length;
    windows.push_back({&event.window->length, length, fmt::format("WITHIN {} EVENTS", length)});
  } else if (event.window) {
    add(event.window->length, "WITHIN", {.steps = {0, end}});
  }
  std::size_t group = 0;
  for (PatternNode* node = &event.pattern;; node = &node->operands.back()) {
    const std::size_t first = first_step(*node);
    if (node->link) add(*node->link, "SEQ WITHIN", {.steps = {first, end}, .after = {{group, first}}});
    if (node->window) add(*node->window, "(...) WITHIN", {.steps = {first, end}});
    if (node->operands.empty()) break;
    group = first;
  }
  std::ranges::reverse(windows);
  return windows;
}

// The variables of the last step that an earlier one binds too.
sparql::Slots shared_variables(const ComplexEvent& event) {
  sparql::Slots earlier;
  for (const patterns::Step& step : std::span(event.steps).first(event.steps.size() - 1))
    earlier = sparql::united(earlier, sparql::in_scope(step.block.body));
  for (const Reference& reference : event.references) earlier = sparql::without(earlier, {reference.slot});
  return sparql::common(earlier, sparql::in_scope(event.steps.back().block.body));
}

void rename(patterns::Step& step, Slot from, Slot to) {
  const auto visit = [&](Slot& slot) { slot = slot == from ? to : slot; };
  sparql::for_each_slot(step.block.body, visit);
  for (Expression& filter : step.block.filters) sparql::for_each_slot(filter, visit);
  std::ranges::for_each(step.same, visit);
}

std::string shape_text(const ComplexEvent& event, const PatternNode& node) {
  using Op = PatternNode::Op;
  if (node.op == Op::kStep)
    return event.steps[node.step].alias + (event.steps[node.step].repeated ? "..." : "");
  const char* word = node.op == Op::kSeq   ? " SEQ "
                     : node.op == Op::kAnd ? " AND "
                     : node.op == Op::kOr  ? " OR "
                                           : " SIM ";
  std::string text;
  for (const PatternNode& operand : node.operands)
    text.append(text.empty() ? "" : word).append(shape_text(event, operand));
  return &node == &event.pattern ? text : fmt::format("({})", text);
}

}  // namespace

ComplexEvent every_event_of(std::size_t stream) {
  return {.name = "why", .steps = {{.alias = "event", .source = {stream}}}};
}

Variants::Variants(const patterns::Program& program, const ComplexEvent& event, const model::TermTable& terms)
    : program_(program), event_(event), terms_(terms), conditions_(patterns::conditions_of(event, program)) {}

std::vector<Variant> Variants::of_events(std::size_t step) const {
  const patterns::Step& written = event_.steps[step];
  const model::Schema& schema = program_.streams[written.source.stream].schema;
  std::vector<Variant> variants{{"stream", schema.name, written.span, every_event_of(written.source.stream)}};

  std::vector<const patterns::LogicalEvent*> sources;
  for (auto source = written.source.logical_event; source;
       source = sources.front()->step.source.logical_event)
    sources.insert(sources.begin(), &program_.logical_events[*source]);
  for (const patterns::LogicalEvent* source : sources) {
    const Printer print{program_, terms_, source->variables};
    const std::size_t first = variants.size();
    const BlockCutter cutter(patterns::condition_of(*source, program_), print, variants);
    for (Variant& variant : std::span(variants).subspan(first)) {
      variant.text = fmt::format("{}: {}", source->name, variant.text);
      if (variant.span.end == 0) variant.span = source->step.span;
    }
  }

  const Printer print{program_, terms_, conditions_.variables};
  const BlockCutter cutter(conditions_.steps[step].own, print, variants);
  ComplexEvent partitioned = cutter.whole();
  for (const std::size_t attribute : written.partition) {
    partitioned.steps.front().partition.push_back(attribute);
    variants.push_back({"partition",
                        fmt::format("PARTITION BY {} has a value", schema.attributes[attribute].name),
                        written.span, partitioned});
  }
  return variants;
}

std::vector<Variant> Variants::of_runs(std::size_t step, int stretch) const {
  if (event_.steps[step].negated) return {};
  Prefix prefix(event_, conditions_, step);
  ComplexEvent& event = prefix.statement;
  patterns::Step& last = event.steps.back();
  const bool is_correlated = conditions_.steps[step].correlated.has_value();
  const bool is_one_event = event.steps.size() == 1 && last.most == 1;
  if (is_one_event && prefix.new_filters.empty() && !is_correlated) return {};

  std::vector<Variant> variants;
  const auto add = [&](std::string kind, std::string text, model::Span span) -> Variant& {
    return variants.emplace_back(
        Variant{std::move(kind), std::move(text), span.end == 0 ? last.span : span, event});
  };
  const Printer print{program_, terms_, conditions_.variables};
  const std::vector<OpenWindow> windows = is_one_event ? std::vector<OpenWindow>() : windows_of(event);
  for (const OpenWindow& window : windows)
    *window.length = std::min(window.written, model::kForever / 2 / stretch) * stretch;
  const sparql::Slots shared = shared_variables(event);
  auto stand_in = static_cast<Slot>(event.variables.size());  // the first of those that keep them apart
  for (const Slot variable : shared) {
    rename(last, variable, static_cast<Slot>(event.variables.size()));
    event.variables.push_back({fmt::format("apart{}", variable), sparql::Variable::Role::kHidden});
  }

  const std::string wider = windows.empty() ? "" : fmt::format(", in windows {} times as long", stretch);
  Variant& shape = add("shape", shape_text(event, event.pattern) + wider, last.span);
  if (is_correlated) {
    shape.event.steps.back().block.body = {};
    shape.event.steps.back().same.clear();
    add("join", print(*conditions_.steps[step].correlated), event_.steps[step].block.span);
  }
  for (const Slot variable : shared) {
    rename(last, stand_in++, variable);
    add("join", name_of(conditions_.variables, variable) + " is as in the steps before", last.span).reads = {
        variable};
  }
  for (const patterns::JoinFilter& filter : prefix.new_filters) {
    event.steps[filter.step].block.filters.push_back(filter.expression);
    const bool is_lifted =
        filter.expression.span.end == 0 && filter.expression.function == sparql::Function::kSameTerm;
    add("join",
        is_lifted ? print(filter.expression.arguments.back()) + " fits the triples that name it"
                  : "FILTER " + print(filter.expression),
        filter.expression.span)
        .reads = sparql::mentioned(filter.expression);
  }
  for (const OpenWindow& window : windows) {
    *window.length = window.written;
    add("window", window.text, last.span).limit = window.limit;
  }
  return variants;
}

void confine(ComplexEvent& event, std::size_t step, model::Time first, model::Time last) {
  const Expression time = sparql::make_variable(static_cast<Slot>(event.variables.size()));
  event.variables.push_back({fmt::format("time{}", step), sparql::Variable::Role::kParameter});
  event.references.push_back({Reference::Kind::kTime, time.slot, {{step}}});
  const auto constant = [](model::Time at) { return sparql::make_constant(model::Value::date_time(at)); };
  std::vector<Expression>& filters = event.steps[step].block.filters;
  filters.push_back(sparql::make_call(sparql::Function::kLessOrEqual, {constant(first), time}));
  filters.push_back(sparql::make_call(sparql::Function::kLessOrEqual, {time, constant(last)}));
}

std::vector<Variant> Variants::of_matches() const {
  ComplexEvent event = event_;
  event.having.reset();
  event.for_each.clear();
  event.longest = event.consume = false;
  event.suppress.reset();
  // A NOT that never holds still has its deadline, and its share in the partition.
  for (patterns::Step& step : event.steps) {
    if (step.negated) step.block.filters.push_back(sparql::make_constant(model::Value::boolean(false)));
  }

  std::vector<Variant> variants{{"pattern", "the whole pattern", event.span, event}};
  for (std::size_t number = 0; number < event.steps.size(); ++number) {
    patterns::Step& step = event.steps[number];
    if (!step.negated) continue;
    step.block.filters.pop_back();
    variants.push_back(
        {.kind = "not", .text = "NOT " + step.alias, .span = step.span, .event = event, .negated = number});
  }
  const auto restore = [&](auto ComplexEvent::*clause, bool is_written, const char* kind, const char* text) {
    event.*clause = event_.*clause;
    if (is_written) variants.push_back({kind, text, event.span, event});
  };
  restore(&ComplexEvent::having, event_.having.has_value(), "having", "HAVING");
  if (event_.having) {
    Variant& having = variants.back();
    having.text += " " + Printer{program_, terms_, event_.variables}(*event_.having);
    having.span = event_.having->span;
    for (const Slot slot : sparql::mentioned(*event_.having)) {
      if (std::ranges::count(event_.references, slot, &Reference::slot) > 0) {
        variants[variants.size() - 2].shown.push_back(sparql::make_variable(slot));
      } else {
        having.reads.push_back(slot);
      }
    }
  }
  restore(&ComplexEvent::for_each, !event_.for_each.empty(), "for_each", "FOR EACH");
  restore(&ComplexEvent::longest, event_.longest, "longest", "LONGEST");
  restore(&ComplexEvent::consume, event_.consume, "consume", "CONSUME");
  restore(&ComplexEvent::suppress, event_.suppress.has_value(), "suppress", "SUPPRESS");
  return variants;
}

}  // namespace semcep::engine::why
