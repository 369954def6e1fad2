#include "tests/embed/fronts.h"

#include <algorithm>
#include <sstream>

#include "engine/include/semcep/semcep.h"
#include "engine/shard/layout.h"
#include "engine/shard/router.h"
#include "engine/shard/shard.h"
#include "engine/shard/transcriber.h"

namespace semcep::twin {
namespace {

using engine::shard::Shard;

constexpr std::size_t kKeyGroups = 12;

struct Transcript {
  std::string records;
  model::Time time = 0;
};

std::vector<Transcript> shuffled_transcripts(const Feed& feed, Dice& dice) {
  std::vector<Transcript> all;
  for (const auto& [stream, messages] : feed.messages) {
    engine::shard::Transcriber transcriber({.program = feed.program}, stream);
    for (std::uint64_t rank = 0; const std::string& message : messages) {
      const auto transcript = transcriber.transcribe(message, {.name = stream, .rank = rank++});
      all.push_back({std::string(transcript.records), transcript.newest});
    }
  }
  std::ranges::stable_sort(all, {}, &Transcript::time);
  const int reach = dice.one_of({0, 3, 50});
  for (int at = 0; at < std::ssize(all); ++at)
    std::swap(all[at], all[dice.between(std::max(0, at - reach), at)]);
  return all;
}

class Cluster {
 public:
  Cluster(engine::RunOptions options, bool has_key, Dice& dice, std::string& output)
      : options_(std::move(options)), has_key_(has_key), dice_(dice), output_(output) {
    for (int routers = 2; routers > 0; --routers)
      routers_.push_back(std::make_unique<engine::shard::Router>(options_, kKeyGroups));
    rescale();
  }

  void run(const std::vector<Transcript>& transcripts) {
    for (auto next = transcripts.begin(); next != transcripts.end(); ++next) {
      routers_[dice_.between(0, 1)]->route(
          next->records, model::kDawn, [&](std::size_t group, std::string_view records) {
            shards_[group * shards_.size() / kKeyGroups]->take(group, records);
          });
      const model::Time watermark =
          std::ranges::min(std::span(next, transcripts.end()), {}, &Transcript::time).time;
      for (const auto& shard : shards_) {
        if (dice_.chance(40)) shard->advance(watermark - dice_.one_of({0, 0, 2}) * model::kSecond);
      }
      if (dice_.chance(10)) rescale();
    }
    const model::Time newest =
        transcripts.empty() ? model::kDawn : std::ranges::max(transcripts, {}, &Transcript::time).time;
    for (const auto& shard : shards_) shard->finish(newest);
  }

 private:
  [[nodiscard]] std::size_t first_group_of(std::size_t shard) const {
    return shard * kKeyGroups / shards_.size();
  }

  void rescale() {
    Shard::States states;
    for (std::size_t at = 0; at < shards_.size(); ++at)
      states.merge(shards_[at]->save(first_group_of(at), first_group_of(at + 1) - 1));
    shards_.resize(has_key_ ? dice_.between(1, 4) : 1);
    for (std::size_t at = 0; at < shards_.size(); ++at) {
      const Shard::States own(states.lower_bound(first_group_of(at)),
                              states.lower_bound(first_group_of(at + 1)));
      shards_[at] = std::make_unique<Shard>(
          options_, kKeyGroups, own,
          [this](std::size_t, model::Time, std::string_view json) { output_.append(json) += '\n'; });
    }
  }

  engine::RunOptions options_;
  bool has_key_;
  Dice& dice_;
  std::string& output_;
  std::vector<std::unique_ptr<engine::shard::Router>> routers_;
  std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace

std::string through_library(const Feed& feed, Dice& dice) {
  std::string output;
  const auto write = [&](const Match& match) { output.append(match.json()) += '\n'; };
  const Program program = Program::load(feed.program);
  const Options options{.threads = dice.one_of<std::size_t>({1, 1, 2}),
                        .max_delay = std::chrono::seconds(dice.one_of({0, 0, 3})),
                        .close_windows = feed.close_windows};
  Engine engine(program, write, options);
  std::map<std::string, std::span<const std::string>> left(feed.messages.begin(), feed.messages.end());
  for (std::erase_if(left, [](const auto& each) { return each.second.empty(); }); !left.empty();) {
    const auto chosen = std::next(left.begin(), dice.between(0, static_cast<int>(left.size()) - 1));
    auto& [stream, messages] = *chosen;
    std::string text;
    for (int count = dice.between(1, 4); count > 0 && !messages.empty();
         --count, messages = messages.subspan(1))
      text.append(messages.front()) += '\n';
    engine.push_text(stream, text);
    if (messages.empty()) left.erase(chosen);
    if (dice.chance(20)) engine = Engine(program, write, options, engine.save());
  }
  engine.finish();
  return output;
}

std::string through_shards(const Feed& feed, Dice& dice) {
  std::string output;
  const std::vector<Transcript> transcripts = shuffled_transcripts(feed, dice);
  engine::RunOptions options{.program = feed.program, .close_windows = feed.close_windows};
  options.batch_size = dice.one_of({1, 3, 4096});
  options.reclaim_after = dice.one_of({1, 1000});
  for (const engine::shard::Branch& branch : engine::shard::branches_of(engine::Job(options))) {
    options.emit = branch.emit;
    Cluster(options, !branch.key.empty(), dice, output).run(transcripts);
  }
  return output;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string> sorted_lines(const std::string& text) {
  std::vector<std::string> lines = lines_of(text);
  std::ranges::sort(lines);
  return lines;
}

}  // namespace semcep::twin
