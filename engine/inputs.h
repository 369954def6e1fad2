#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/job.h"

namespace semcep::engine {

// False for a stream whose events the program makes itself.
bool takes_input(const patterns::Stream& stream);
std::vector<std::size_t> input_streams(const patterns::Program& program);
// Those of them that the producers name as their sources.
std::vector<std::size_t> inputs_read_by(const patterns::Program& program,
                                        const std::vector<std::size_t>& producers);
// By its name, or its `<iri>`.
bool goes_by(const patterns::Stream& stream, std::string_view name);

// For each stream, the files that --input gives it. Throws model::UsageError where they do not fit the
// program.
std::vector<std::vector<std::string>> assign_inputs(const Job& job,
                                                    const std::vector<std::string>& arguments);

// The size of all their files; none if one is a pipe.
std::optional<std::uint64_t> stored_bytes(const std::vector<std::string>& locations);

// A guess from the files' sizes, good to a small factor; none for a pipe.
std::optional<double> expected_events(const std::vector<std::string>& locations);

// Whether a stream's inputs are connectors' URLs. All are, or none.
bool is_live(const std::vector<std::string>& locations);
// Throws model::UsageError, for a command that reads its inputs to their end more than once.
void refuse_live(const std::vector<std::string>& locations, const std::string& command);
// The same for standard input and pipes, and then for both kinds.
void refuse_pipe(const std::string& location, const std::string& command);
void require_rereadable(const std::vector<std::string>& locations, const std::string& command);

}  // namespace semcep::engine
