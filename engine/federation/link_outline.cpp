#include "engine/federation/link_outline.h"

#include "engine/federation/node_url.h"
#include "engine/federation/push_plan.h"

namespace semcep::engine::federation {

std::vector<LinkOutline> outline_links(const Job& job, const RunOptions& options,
                                       const std::vector<std::vector<std::string>>& inputs,
                                       kb::Knowledge& knowledge) {
  Excerpts excerpts(job, options);
  std::vector<LinkOutline> outlines;
  for (std::size_t stream = 0; stream < inputs.size(); ++stream) {
    for (const std::string& location : inputs[stream]) {
      if (!is_node_url(location)) continue;
      const NodeUrl url(location);
      PushPlan plan(job, excerpts, circumstances_of(inputs, stream, url.level), {});
      const PushPlan::Offers offers = plan.offers(knowledge);
      LinkOutline& outline = outlines.emplace_back(LinkOutline{
          job.program.streams[stream].schema.name, url.shown, {}, offers.conditions, offers.obstacles});
      if (offers.pushes.empty()) continue;
      for (const Statement& statement : plan.delegated())
        outline.statements.push_back(name_of(statement, job.program));
    }
  }
  return outlines;
}

}  // namespace semcep::engine::federation
