// Plan files: what `explain --format json` writes, as the user edits it. docs/cli.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/job.h"
#include "planner/plan.h"

namespace semcep::engine {

inline constexpr int kPlanFileVersion = 1;

// The plans by group; none for a key that the file leaves out. Throws model::UsageError unless the file can
// be read and each plan can run.
std::vector<std::optional<planner::Plan>> read_plan_file(const std::string& path, const Job& job,
                                                         bool may_prefetch);

}  // namespace semcep::engine
