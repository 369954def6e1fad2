#include "patterns/binder/query_windows.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "model/vocabulary.h"
#include "patterns/binder/graphs.h"
#include "sparql/analysis.h"

namespace semcep::patterns::binder {
namespace {

using model::Value;
using sparql::Expression;
using sparql::Node;
using sparql::Pattern;
using sparql::TriplePattern;
using sparql::WrittenWindow;
using Op = Pattern::Op;
using Scope = WrittenWindow::Scope;

// Each copies its group for each window, with those inside it.
constexpr int kMostVariableGraphs = 200;
constexpr const char* kHintForProperties =
    "each attribute is a property in the program's ':' prefix, or else in urn:semcep:";

template <typename T>
std::size_t place_in(std::vector<T>& list, const T& item) {
  const std::size_t place = std::ranges::find(list, item) - list.begin();
  if (place == list.size()) list.push_back(item);
  return place;
}

Pattern above(Op op, std::vector<Pattern> children) { return {.op = op, .children = std::move(children)}; }

Expression expression_of(const Node& node) {
  return node.is_variable() ? sparql::make_variable(node.slot) : sparql::make_constant(node.constant);
}

class WindowBinder {
 public:
  WindowBinder(Context& context, const sparql::WindowedQuery& written, Query& query)
      : context_(context), written_(written), query_(query), at_(context.terms.iri(sparql::kAt)) {}

  void add_windows(std::vector<Source>& sources) {
    query_.graphs.emplace_back();
    for (const WrittenWindow& window : written_.windows) {
      if (window.scope == Scope::kDefaultGraph)
        query_.graphs.front().windows.push_back(query_.windows.size());
      if (window.scope == Scope::kNamedGraph && named(window.name.constant) < query_.windows.size()) {
        context_.error(window.name.span,
                       fmt::format("two windows are named {}", context_.text(window.name.span)),
                       "rename one");
      }
      query_.windows.push_back({.size = window.size, .text = text_of(window)});
      const std::optional<Source> source = source_of_window(context_, window.stream);
      if (!source) continue;
      query_.windows.back().source = place_in(sources, *source);
      const Stream& stream = context_.program.streams[source->stream];
      if (!stream.has_graphs()) query_.windows.back().mapping = default_mapping(context_, stream.schema);
    }
    for (const Node& name : written_.window_names) {
      if (name.is_variable() || named(name.constant) < written_.windows.size()) continue;
      context_.error(name.span, fmt::format("there is no named window {}", context_.text(name.span)),
                     fmt::format("declare it: FROM NAMED WINDOW {} ON STREAM <...> [RANGE 1m STEP 1m]",
                                 context_.text(name.span)));
    }
  }

  // `graph` is the one of windows that is active, if any.
  void resolve(Pattern& pattern, std::optional<std::size_t> graph) {
    if (pattern.op == Op::kBgp) return resolve_triples(pattern, graph);
    if (pattern.op == Op::kGraph) return resolve_graph(pattern);
    if (pattern.op == Op::kService) {
      ++services_;
      resolve(pattern.children.front(), std::nullopt);
      --services_;
      return;
    }
    for (Pattern& child : pattern.children) resolve(child, graph);
    for (Expression& expression : pattern.expressions) resolve(expression, graph);
    for (sparql::Select& select : pattern.select) resolve(select, graph);
  }

  void warn_of_unread_windows() const {
    for (std::size_t number = 0; number < written_.windows.size(); ++number) {
      const WrittenWindow& window = written_.windows[number];
      if (window.scope == Scope::kDefaultGraph && query_.windows[number].mapping &&
          !fitting_.contains(number))
        context_.warning(window.span, "no triple has a property of this window's events", kHintForProperties);
      if (window.scope != Scope::kNamedGraph || std::ranges::count(query_.graphs, WindowGraph{{number}}) > 0)
        continue;
      context_.warning(
          window.name.span, "nothing reads this window",
          fmt::format("put its triples in WINDOW {} {{ ... }}", context_.text(window.name.span)));
    }
  }

 private:
  [[nodiscard]] std::string text_of(const WrittenWindow& window) const {
    const std::string_view text = context_.program.files.text(window.span);
    std::string line;
    for (const char c : text.substr(0, text.find('{'))) {
      const bool is_space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
      if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
    }
    return line.substr(0, line.find_last_not_of(' ') + 1);
  }

  // The number of the window of that name, or one past the last.
  [[nodiscard]] std::size_t named(Value name) const {
    return std::ranges::find(written_.windows, name, [](const auto& each) { return each.name.constant; }) -
           written_.windows.begin();
  }

  // The first graph also has the knowledge, so an equal one is another.
  std::size_t number_of(const WindowGraph& graph) {
    const std::size_t number =
        std::ranges::find(query_.graphs.begin() + 1, query_.graphs.end(), graph) - query_.graphs.begin();
    if (number == query_.graphs.size()) query_.graphs.push_back(graph);
    return number;
  }

  static Pattern in_graph(std::size_t graph, std::vector<TriplePattern> triples) {
    Pattern located = above(Op::kGraph, {{.triples = std::move(triples)}});
    located.name.constant = Value::integer(static_cast<std::int64_t>(graph));
    return located;
  }

  Pattern in_window(std::size_t window, Pattern group, model::Span span) {
    if (services_ > 0)
      context_.error(span, "a window cannot be read inside a SERVICE", "put the two side by side");
    resolve(group, number_of({{window}}));
    return group;
  }

  void resolve_graph(Pattern& pattern) {
    if (pattern.name.is_variable()) return resolve_variable_graph(pattern);
    const Value name = pattern.name.constant;
    const std::size_t window = name.kind() == model::Kind::kInteger ? name.as_integer() : named(name);
    Pattern& child = pattern.children.front();
    if (window == written_.windows.size()) {
      if (services_ == 0) query_.static_graphs.push_back(pattern.name);
      return resolve(child, std::nullopt);
    }
    if (const std::optional<Node>& time = written_.windows[window].time) tie_to_time(child, *time);
    pattern = in_window(window, std::move(child), pattern.span);
  }

  // GRAPH ranges over the named windows and the graphs of the knowledge, and WINDOW over the former.
  void resolve_variable_graph(Pattern& pattern) {
    if (++variable_graphs_ == kMostVariableGraphs) {
      context_.error(pattern.name.span, "variables range over windows in too many ways",
                     "nest fewer of them, or name the windows");
    }
    if (variable_graphs_ >= kMostVariableGraphs) return;
    std::vector<Pattern> branches;
    for (std::size_t window = 0; services_ == 0 && window < written_.windows.size(); ++window) {
      if (written_.windows[window].scope != Scope::kNamedGraph) continue;
      Pattern name{.op = Op::kValues, .slots = {pattern.name.slot}, .rows = model::Table(1, 1)};
      name.rows[0][0] = written_.windows[window].name.constant;
      branches.push_back(above(Op::kJoin, {in_window(window, pattern.children.front(), pattern.span), name}));
    }
    const auto stands_here = [&](const Node& name) { return name.span.begin == pattern.name.span.begin; };
    if (std::ranges::none_of(written_.window_names, stands_here)) {
      resolve(pattern.children.front(), std::nullopt);
      branches.push_back(pattern);
    }
    if (branches.empty()) {
      return context_.error(pattern.name.span, "the query has no named window",
                            "declare one: FROM NAMED WINDOW <w> ON STREAM <...> [RANGE 1m STEP 1m]");
    }
    pattern = branches.size() == 1 ? std::move(branches.front()) : above(Op::kUnion, std::move(branches));
  }

  // In `STREAM <s> @ ?time { }`, each triple is asserted at that time.
  void tie_to_time(Pattern& group, const Node& time) {
    Pattern& triples = group.op == Op::kFilter ? group.children.front() : group;
    const auto is_plain = [&](const TriplePattern& triple) {
      return !triple.path && triple.predicate.constant != at_;
    };
    if (triples.op != Op::kBgp || !std::ranges::all_of(triples.triples, is_plain)) {
      return context_.error(time.span, "a group with a time holds only plain triples and filters",
                            "give single subjects a time instead, as in ?reading @ ?time");
    }
    std::vector<Pattern> parts{triples};
    for (const TriplePattern& triple : triples.triples) {
      const Slot quoted = query_.body.variables.size();
      query_.body.variables.push_back({.role = sparql::Variable::Role::kHidden, .span = triple.span});
      parts.front() = above(Op::kExtend, {std::move(parts.front())});
      parts.front().slots = {quoted};
      parts.front().expressions = {sparql::make_call(
          sparql::Function::kTriple,
          {expression_of(triple.subject), expression_of(triple.predicate), expression_of(triple.object)})};
      parts.push_back({.triples = {{{quoted}, {.constant = context_.terms.iri(kAssertedAt)}, time}}});
    }
    if (parts.size() > 1) triples = above(Op::kJoin, std::move(parts));
  }

  // Under a default mapping, all that a window has is known.
  void check_property(const TriplePattern& triple, std::size_t graph) {
    const Value property = triple.predicate.constant;
    const bool may_be_any = triple.path || triple.predicate.is_variable() || property == at_ ||
                            property == context_.terms.iri(kAssertedAt) ||
                            !context_.program.ontologies.empty();
    bool is_given = false;
    for (const std::size_t window : query_.graphs[graph].windows) {
      const std::optional<GraphMapping>& mapping = query_.windows[window].mapping;
      if (!may_be_any && mapping && std::ranges::none_of(mapping->triples, [&](const TriplePattern& each) {
            return each.predicate.constant == property;
          }))
        continue;
      is_given = true;
      fitting_.insert(window);
    }
    if (!is_given && graph > 0 && variable_graphs_ == 0)
      context_.warning(triple.predicate.span, "the events of this window have no such property",
                       kHintForProperties);
  }

  // Those with `@` read the graph of times.
  void resolve_triples(Pattern& pattern, std::optional<std::size_t> graph) {
    std::vector<TriplePattern> plain;
    std::vector<TriplePattern> timed;
    for (const TriplePattern& triple : pattern.triples) {
      const Value property = triple.predicate.constant;
      (property == at_ || property == context_.terms.iri(kAssertedAt) ? timed : plain).push_back(triple);
    }
    if (!graph || query_.graphs[*graph].windows.empty()) {
      query_.needs_default_knowledge |= graph && !plain.empty() && query_.body.from.empty();
      if (timed.empty()) return;
      return context_.error(timed.front().span, "only the triples of a window have a time",
                            "move this into a WINDOW or STREAM group");
    }
    for (const TriplePattern& triple : pattern.triples) check_property(triple, *graph);
    std::vector<Pattern> parts;
    if (!plain.empty()) parts.push_back(in_graph(*graph, std::move(plain)));
    if (!timed.empty())
      parts.push_back(in_graph(number_of({query_.graphs[*graph].windows, true}), std::move(timed)));
    if (!parts.empty())
      pattern = parts.size() == 1 ? std::move(parts.front()) : above(Op::kJoin, std::move(parts));
  }

  void resolve(Expression& expression, std::optional<std::size_t> graph) {
    for (Expression& argument : expression.arguments) resolve(argument, graph);
    for (Pattern& inner : expression.pattern) resolve(inner, graph);
  }

  void resolve(sparql::Select& select, std::optional<std::size_t> graph) {
    resolve(select.where, graph);
    for (std::vector<sparql::Assignment>* list : {&select.group_by, &select.projection}) {
      for (sparql::Assignment& assignment : *list) {
        if (assignment.expression) resolve(*assignment.expression, graph);
      }
    }
    for (Expression& condition : select.having) resolve(condition, graph);
    for (sparql::OrderKey& key : select.order_by) resolve(key.expression, graph);
  }

  Context& context_;
  const sparql::WindowedQuery& written_;
  Query& query_;
  Value at_;
  int services_ = 0;  // that are open
  int variable_graphs_ = 0;
  std::set<std::size_t> fitting_;  // the windows that some triple may match
};

}  // namespace

GraphMapping default_mapping(Context& context, const model::Schema& schema) {
  const auto& prefixes = context.program.prologue.prefixes;
  const std::string vocabulary = prefixes.contains("") ? prefixes.at("") : "urn:semcep:";
  const auto named = [&](const std::string& name) {
    return Node{.constant = context.terms.iri(model::iri_of_name(vocabulary, name))};
  };
  const Node event{static_cast<Slot>(schema.attributes.size())};
  GraphMapping mapping{{{event, {.constant = context.terms.iri(model::iri::kType)}, named(schema.name)}},
                       schema.attributes.size() + 1};
  for (Slot slot = 0; slot < event.slot; ++slot)
    mapping.triples.push_back({event, named(schema.attributes[slot].name), {slot}});
  return mapping;
}

std::optional<Source> source_of_window(Context& context, const Node& stream) {
  const std::string text(context.terms.text(stream.constant));
  if (stream.constant.kind() != model::Kind::kIri) return context.source({text, stream.span});
  if (const Context::Symbol* symbol = context.find({{}, stream.constant}))
    return context.source({symbol->name, stream.span});

  std::vector<Stream>& streams = context.program.streams;
  const std::size_t number =
      std::ranges::find_if(streams,
                           [&](const Stream& each) { return each.rdf && each.rdf->stream_iri == text; }) -
      streams.begin();
  if (number == streams.size()) {
    streams.push_back(
        {.schema = {"<" + text + ">", {{"time", model::AttributeType::kTimestamp}}, 0}, .span = stream.span});
    read_as_rdf(streams.back(), {text});
  }
  return Source{number};
}

void bind_windows(Context& context, const sparql::WindowedQuery& written, Pattern& whole, Query& query,
                  std::vector<Source>& sources) {
  WindowBinder binder(context, written, query);
  binder.add_windows(sources);
  binder.resolve(whole, 0);
  binder.warn_of_unread_windows();
}

}  // namespace semcep::patterns::binder
