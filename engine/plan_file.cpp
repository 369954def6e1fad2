#include "engine/plan_file.h"

#include <algorithm>
#include <filesystem>

#include <boost/json/src.hpp>
#include <fmt/format.h>

#include "engine/plan_names.h"
#include "engine/text_file.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

namespace json = boost::json;
using model::UsageError;
using planner::Access;

constexpr const char* kWriteAnew =
    "'semcep explain PROGRAM --format json' writes a plan file for the program as it is";

std::string content_of(const std::string& path) {
  if (std::error_code unknown; path == "-" || !std::filesystem::exists(path, unknown)) {
    throw UsageError(fmt::format("--plan: '{}' is neither a strategy nor a file", model::printable(path)),
                     hint_for_name(path, {"auto", "single", "two-step", "multi"}, "the strategies"));
  }
  return read_text_file(path, "a plan file");
}

json::value parse(const std::string& path) {
  const std::string text = content_of(path);
  json::stream_parser parser;
  json::error_code error;
  const auto offset = static_cast<std::uint32_t>(parser.write(text, error));
  if (!error) parser.finish(error);
  if (!error) return parser.release();

  model::SourceFiles files;
  const model::Span span{files.add(path, text), offset, offset};
  throw model::ProgramError(files.render({span, "the plan file is not valid JSON: " + error.message()}));
}

// A value of the file, which knows its place: `keys[0].steps[1]`.
class Node {
 public:
  Node(const std::string& file, const json::value& value, std::string place = {})
      : file_(&file), value_(&value), place_(std::move(place)) {}

  [[noreturn]] void fail(const std::string& message, const std::string& hint = {}) const {
    throw UsageError(fmt::format("{}: {}{}{}", *file_, place_, place_.empty() ? "" : ": ", message), hint);
  }

  // Members that nobody asks for are ignored, unless they look like a slip for one that is missing.
  [[nodiscard]] std::optional<Node> find(const std::string& name) const {
    if (!value_->is_object()) fail("expected an object, in braces");
    const json::object& object = value_->get_object();
    if (const json::value* member = object.if_contains(name))
      return Node(*file_, *member, place_.empty() ? name : place_ + "." + name);
    for (const json::key_value_pair& member : object) {
      const std::string_view other(member.key().data(), member.key().size());
      if (model::closest_name(other, {&name, 1}))
        fail(fmt::format("unknown member '{}'", model::printable(other)),
             fmt::format("did you mean '{}'?", name));
    }
    return std::nullopt;
  }

  [[nodiscard]] Node at(const std::string& name, const std::string& hint) const {
    std::optional<Node> member = find(name);
    if (!member) fail(fmt::format("'{}' is missing", name), hint);
    return std::move(*member);
  }

  [[nodiscard]] std::vector<Node> elements() const {
    if (!value_->is_array()) fail("expected a list, in square brackets");
    std::vector<Node> nodes;
    for (const json::value& element : value_->get_array())
      nodes.emplace_back(*file_, element, fmt::format("{}[{}]", place_, nodes.size()));
    return nodes;
  }

  [[nodiscard]] std::vector<Node> elements_of(const std::string& name) const {
    const std::optional<Node> list = find(name);
    return list ? list->elements() : std::vector<Node>();
  }

  [[nodiscard]] std::string text() const {
    if (!value_->is_string()) fail("expected a string, in double quotes");
    return {value_->get_string().data(), value_->get_string().size()};
  }

  [[nodiscard]] std::int64_t integer() const {
    if (!value_->is_int64()) fail("expected a whole number");
    return value_->get_int64();
  }

 private:
  const std::string* file_;
  const json::value* value_;
  std::string place_;
};

// The keys of a program, or the subgraphs or blocks of a key. Each may be taken once.
class Names {
 public:
  Names(std::string noun, std::size_t count, const auto& name_of) : noun_(std::move(noun)), is_taken_(count) {
    while (names_.size() < count) names_.push_back(name_of(names_.size()));
  }

  [[nodiscard]] std::string listed() const {
    if (names_.empty()) return fmt::format("the program has no {} there", noun_);
    return model::printable(fmt::format("the {}s are {}", noun_, fmt::join(names_, "; ")), 400);
  }

  std::size_t take(const Node& node) {
    const std::string name = node.text();
    const auto number = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (number == names_.size())
      node.fail(fmt::format("there is no {} '{}'", noun_, model::printable(name)), listed());
    if (is_taken_[number]) node.fail(fmt::format("the {} '{}' is used twice", noun_, name));
    is_taken_[number] = true;
    return number;
  }

 private:
  std::string noun_;
  std::vector<std::string> names_;
  std::vector<bool> is_taken_;
};

class PlanReader {
 public:
  PlanReader(const planner::Group& group, bool may_prefetch) : group_(group), may_prefetch_(may_prefetch) {}

  [[nodiscard]] planner::Plan read(const Node& key) const {
    Names described = subgraph_names();
    for (const Node& node : key.elements_of("subgraphs")) {
      const std::size_t subgraph = described.take(node.at("id", described.listed()));
      check_text(node, subgraph_id(subgraph), group_.subgraphs[subgraph].text);
    }
    planner::Plan plan{.blocks = read_blocks(key)};
    Names unused = subgraph_names();
    for (const Node& step : key.at("steps", R"(write "steps": [] to go straight to the blocks)").elements())
      plan.steps.push_back(read_step(step, unused));
    return plan;
  }

 private:
  [[nodiscard]] Names subgraph_names() const { return {"subgraph", group_.subgraphs.size(), subgraph_id}; }

  // Ids are only positions, so after an edit of the program they may mean something else.
  static void check_text(const Node& node, const std::string& id, const std::string& text) {
    const std::optional<Node> written = node.find("text");
    if (written && written->text() != text)
      written->fail(fmt::format("{} has changed, and is now {}", id, model::printable(text, 400)),
                    kWriteAnew);
  }

  [[nodiscard]] planner::PlanStep read_step(const Node& node, Names& unused) const {
    planner::PlanStep step{.access = read_access(node, {Access::kFetch, Access::kAsk, Access::kPrefetch})};
    for (const Node& id : node.at("subgraphs", R"(write, say, "subgraphs": ["s1"])").elements()) {
      const std::size_t subgraph = step.subgraphs.emplace_back(unused.take(id));
      check_prefetch(id, step.access, subgraph_id(subgraph), group_.subgraphs[subgraph].can_list_keys);
    }
    if (step.subgraphs.empty()) node.fail("the step has no subgraph", "remove it");
    return step;
  }

  [[nodiscard]] std::vector<Access> read_blocks(const Node& key) const {
    std::vector<Access> accesses(group_.blocks.size(), Access::kAsk);
    Names unused("block", accesses.size(), block_id);
    for (const Node& node : key.elements_of("blocks")) {
      const std::size_t block = unused.take(node.at("id", unused.listed()));
      check_text(node, block_id(block), group_.blocks[block].text);
      accesses[block] = read_access(node, {Access::kAsk, Access::kPrefetch});
      check_prefetch(node, accesses[block], block_id(block), group_.blocks[block].for_all_keys.has_value());
    }
    return accesses;
  }

  static Access read_access(const Node& owner, std::initializer_list<Access> choices) {
    const std::optional<Node> node = owner.find("access");
    if (!node) return Access::kAsk;
    std::vector<std::string_view> names;
    for (const Access access : choices) {
      if (names.emplace_back(access_name(access)) == node->text()) return access;
    }
    node->fail(fmt::format("the access cannot be '{}'", model::printable(node->text())),
               fmt::format("give one of {}", fmt::join(names, ", ")));
  }

  void check_prefetch(const Node& node, Access access, const std::string& id, bool can_list_keys) const {
    if (access != Access::kPrefetch) return;
    if (!can_list_keys) {
      node.fail(id + " cannot be prefetched, as the knowledge cannot list the keys that pass it",
                "use the access 'ask'");
    }
    if (!may_prefetch_) node.fail(id + " cannot be prefetched under --no-cache", "use the access 'ask'");
  }

  const planner::Group& group_;
  bool may_prefetch_;
};

void check_version(const Node& root) {
  const Node version =
      root.at("version", fmt::format(R"(a plan file starts with {{"version": {},)", kPlanFileVersion));
  if (version.integer() < 1) version.fail("versions count from 1");
  if (version.integer() > kPlanFileVersion) {
    version.fail(fmt::format("the file has version {}, and this semcep reads plans up to version {}",
                             version.integer(), kPlanFileVersion),
                 kWriteAnew);
  }
}

}  // namespace

std::vector<std::optional<planner::Plan>> read_plan_file(const std::string& path, const Job& job,
                                                         bool may_prefetch) {
  const json::value content = parse(path);
  const Node root(path, content);
  check_version(root);

  const std::vector<planner::Group>& groups = job.demand.groups;
  std::vector<std::optional<planner::Plan>> plans(groups.size());
  Names keys("key", groups.size(), [&](std::size_t group) { return key_name(job.program, groups[group]); });
  const std::vector<Node> entries = root.at("keys", kWriteAnew).elements();
  for (const Node& entry : entries) {
    const bool is_implied = groups.size() == 1 && entries.size() == 1 && !entry.find("key");
    const std::size_t group = is_implied ? 0 : keys.take(entry.at("key", keys.listed()));
    plans[group] = PlanReader(groups[group], may_prefetch).read(entry);
  }
  return plans;
}

}  // namespace semcep::engine
