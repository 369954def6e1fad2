#include "engine/federation/links.h"

#include <algorithm>
#include <list>

#include "engine/federation/link.h"
#include "engine/federation/push_plan.h"
#include "engine/pipeline.h"
#include "engine/sources.h"

namespace semcep::engine::federation {

class Links::Implementation {
 public:
  Implementation(Job& job, const RunOptions& options, kb::Knowledge& knowledge)
      : job_(job), options_(options), knowledge_(knowledge), excerpts_(job, options) {}

  void add(const std::vector<std::vector<std::string>>& inputs, std::size_t stream,
           const std::string& location, Pipeline& pipeline, const Origin& origin) {
    const NodeUrl url(location);
    PushPlan::Circumstances circumstances = circumstances_of(inputs, stream, url.level);
    circumstances.is_published =
        std::ranges::count(origin.published, job_.program.streams[stream].schema.name) > 0;
    Source& source = sources_.emplace_back(
        Source{location, url, stream, PushPlan(job_, excerpts_, circumstances, origin.checkpoint)});
    std::map<std::size_t, Link::Route> routes;
    for (const Statement& statement : source.plan.delegated()) {
      pipeline.delegate(statement.front(), [&](Stage::Output output) {
        auto stage = std::make_unique<RemoteStage>(stream, statement, std::move(output));
        for (std::size_t at = 0; at < statement.size(); ++at)
          routes[statement[at]] = {stage.get(), at, &job_.program.producers[statement[at]].result};
        return stage;
      });
    }
    for (const auto& [producer, route] : routes) source.routes.push_back(route);
  }

  // Null if it is none of these.
  std::unique_ptr<connectors::Transport> open(const connectors::Url& url,
                                              const connectors::TransportOptions& options) {
    const auto source = std::ranges::find_if(
        sources_, [&](const Source& each) { return each.link == nullptr && each.location == url.written; });
    if (source == sources_.end()) return nullptr;
    const patterns::Stream& stream = job_.program.streams[source->stream];
    Subscriber::Plan plan{
        source->url, stream.schema, source->plan.statements(), {.max_memory = options_.max_memory}};
    const auto reads = [&](const Statement& statement) { return reads_knowledge(statement, job_); };
    if (std::ranges::any_of(source->plan.delegated(), reads)) plan.host.resources = excerpts_.resources();
    auto link =
        std::make_unique<Link>(std::move(plan), source->routes, stream.rdf.has_value(), options, job_.terms);
    source->link = link.get();
    return link;
  }

  void follow_knowledge() {
    if (version_ == knowledge_.version()) return;
    for (Source& source : sources_) source.link->offer(source.plan.offers(knowledge_).pushes);
    version_ = knowledge_.version();
  }

 private:
  struct Source {
    std::string location;
    NodeUrl url;
    std::size_t stream;
    PushPlan plan;
    std::vector<Link::Route> routes;
    Link* link = nullptr;
  };

  Job& job_;
  const RunOptions& options_;
  kb::Knowledge& knowledge_;
  Excerpts excerpts_;
  std::list<Source> sources_;
  std::optional<std::uint64_t> version_;
};

Links::Links(Job& job, const RunOptions& options, const std::vector<std::vector<std::string>>& inputs,
             kb::Knowledge& knowledge, Pipeline& pipeline, const Origin& origin) {
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    for (const std::string& location : inputs[stream]) {
      if (!is_node_url(location)) continue;
      if (!implementation_) implementation_ = std::make_unique<Implementation>(job, options, knowledge);
      implementation_->add(inputs, stream, location, pipeline, origin);
    }
  }
}

Links::~Links() = default;

connectors::TransportFactory Links::opener(connectors::TransportFactory others) {
  if (!implementation_) return others;
  return
      [this, others = std::move(others)](const connectors::Url& url, connectors::TransportOptions options) {
        std::unique_ptr<connectors::Transport> link = implementation_->open(url, options);
        return link ? std::move(link) : others(url, std::move(options));
      };
}

void Links::follow_knowledge() {
  if (implementation_) implementation_->follow_knowledge();
}

}  // namespace semcep::engine::federation
