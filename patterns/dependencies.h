// What the statements of a program read.
#pragma once

#include <vector>

#include "model/components.h"
#include "patterns/program.h"

namespace semcep::patterns {

// The streams with events that `stream` stands for: its members, or itself.
std::vector<std::size_t> streams_of(const Program& program, std::size_t stream);

// Whether the events of its sources matter that none of its steps takes.
bool counts_events(const ComplexEvent& event);
bool has_moving_aggregate(const Stream& stream);

std::vector<Source> sources_of(const Program& program, std::size_t producer);

std::vector<std::size_t> producers_of(const Program& program, std::size_t reasoner);

// For each producer, those that it reads.
model::Needs needs_of_producers(const Program& program);

// The `wanted` producers and all that they read, each after those that it reads.
std::vector<std::size_t> with_their_sources(const Program& program, const std::vector<std::size_t>& wanted);

}  // namespace semcep::patterns
