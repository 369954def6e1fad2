#include "planner/unfolding/paths.h"

#include <algorithm>

#include "patterns/conditions.h"
#include "planner/unfolding/expressions.h"

namespace semcep::planner::unfolding {
namespace {

using sparql::Path;
using sparql::Slots;

constexpr std::size_t kLongestPath = 256;

bool may_be_empty(const Path& path) { return patterns::may_be_empty({.path = std::make_shared<Path>(path)}); }

std::size_t size_of(const Path& path) {
  std::size_t size = 1;
  for (const Path& part : path.parts) size += size_of(part);
  return size;
}

Path never_empty(const Path& path);

Path never_empty_sequence(const Path& path) {
  Path result = never_empty(path.parts.front());
  bool may_skip = may_be_empty(path.parts.front());
  for (const Path& part : std::span(path.parts).subspan(1)) {
    const Path next = never_empty(part);
    Path ways{.op = Path::Op::kAlternative, .parts = {{.op = Path::Op::kSequence, .parts = {result, next}}}};
    if (may_be_empty(part)) ways.parts.push_back(result);
    if (may_skip) ways.parts.push_back(next);
    may_skip = may_skip && may_be_empty(part);
    result = ways.parts.size() == 1 ? ways.parts.front() : ways;
    if (size_of(result) > kLongestPath) throw Obstacle("it has too long a path");
  }
  return result;
}

// Its sequences have two parts.
Path never_empty(const Path& path) {
  if (path.op == Path::Op::kNegated) throw Obstacle("it has a path by any property but some");
  if (path.op == Path::Op::kSequence) return never_empty_sequence(path);
  if (path.op == Path::Op::kZeroOrOne) return never_empty(path.parts.front());
  Path result{.op = path.op == Path::Op::kZeroOrMore ? Path::Op::kOneOrMore : path.op, .iri = path.iri};
  for (const Path& part : path.parts) result.parts.push_back(never_empty(part));
  return result;
}

TriplePattern between(const Node& start, TriplePattern triple, const Node& end) {
  substitute(triple, [&](Slot slot) { return slot == 0 ? start : end; });
  return triple;
}

class Anchors {
 public:
  Anchors(const Slots& given, bool through_paths) : given_(given), through_paths_(through_paths) {}

  // `nodes` are bound to nodes of the graph by what the pattern is joined with.
  [[nodiscard]] bool are_lacking(const Pattern& pattern, Slots nodes) const {
    if (pattern.op == Pattern::Op::kGraph || pattern.op == Pattern::Op::kService) return false;
    const Slots own = nodes_of(pattern, {});
    nodes = nodes_of(pattern, std::move(nodes));
    const auto is_free = [&](const Node& end) {
      return end.is_variable() && !sparql::contains(given_, end.slot) && !sparql::contains(nodes, end.slot);
    };
    for (const TriplePattern& triple : pattern.triples) {
      if (is_free(triple.subject) && is_free(triple.object)) return true;
    }
    const bool has_right = pattern.op == Pattern::Op::kLeftJoin || pattern.op == Pattern::Op::kMinus;
    for (const Pattern& child : pattern.children) {
      if (are_lacking(child, has_right && &child != pattern.children.data() ? own : nodes)) return true;
    }
    return std::ranges::any_of(pattern.expressions,
                               [&](const auto& each) { return are_lacking(each, own); }) ||
           std::ranges::any_of(pattern.select, [&](const auto& each) { return are_lacking(each); });
  }

 private:
  [[nodiscard]] bool are_lacking(const Expression& expression, const Slots& nodes) const {
    const auto lacks = [&](const auto& part) { return are_lacking(part, nodes); };
    return std::ranges::any_of(expression.arguments, lacks) || std::ranges::any_of(expression.pattern, lacks);
  }

  [[nodiscard]] bool are_lacking(const sparql::Select& select) const {
    Pattern modifiers{.op = Pattern::Op::kSelect, .select = {select}};
    modifiers.select.front().where = {};
    bool lacks = are_lacking(select.where, {});
    sparql::walk(modifiers, {.expression = [&](const Expression& part) { lacks |= are_lacking(part, {}); }});
    return lacks;
  }

  [[nodiscard]] Slots nodes_of(Pattern pattern, Slots nodes) const {
    const std::vector<TriplePattern*> triples = patterns::mandatory_triples(pattern);
    for (bool grows = true; grows;) {
      const std::size_t before = nodes.size();
      for (const TriplePattern* triple : triples) {
        const Slots ends =
            sparql::mentioned(TriplePattern{.subject = triple->subject, .object = triple->object});
        if (!patterns::may_be_empty(*triple) || (through_paths_ && !sparql::common(ends, nodes).empty()))
          nodes = sparql::united(nodes, ends);
      }
      grows = nodes.size() > before;
    }
    return nodes;
  }

  const Slots& given_;
  bool through_paths_;
};

}  // namespace

TriplePattern PathRules::goal_of(const TriplePattern& triple) {
  if (!triple.path) return triple;
  const auto [goal, is_new] = goals_.try_emplace(triple.path.get());
  if (is_new) goal->second = define(never_empty(*triple.path));
  return between(triple.subject, goal->second, triple.object);
}

TriplePattern PathRules::define(const Path& path) {
  const Node start{.slot = 0};
  const Node end{.slot = 1};
  const Node middle{.slot = 2};
  if (path.op == Path::Op::kLink) return {start, {.constant = path.iri}, end};
  std::vector<TriplePattern> parts;
  parts.reserve(path.parts.size());
  for (const Path& part : path.parts) parts.push_back(define(part));
  if (path.op == Path::Op::kInverse) return between(end, parts.front(), start);

  TriplePattern head{.subject = start, .object = end, .path = std::make_shared<Path>(path)};
  const auto add_chain = [&](const TriplePattern& first, const TriplePattern& second) {
    rules_.push_back(
        {.head = head, .body = {between(start, first, middle), between(middle, second, end)}, .width = 3});
  };
  if (path.op == Path::Op::kSequence) {
    add_chain(parts[0], parts[1]);
    return head;
  }
  for (const TriplePattern& part : parts) rules_.push_back({.head = head, .body = {part}, .width = 2});
  if (path.op == Path::Op::kOneOrMore) add_chain(head, head);
  return head;
}

bool ranges_over_all_nodes(const Pattern& pattern, const Slots& given, bool through_paths) {
  return Anchors(given, through_paths).are_lacking(pattern, {});
}

}  // namespace semcep::planner::unfolding
