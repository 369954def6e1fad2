#pragma once

#include <functional>
#include <span>

#include "cep/snapshot.h"

namespace semcep::cep {

// Appends all that belongs to each partition of `from` to the snapshot that `home_of` names for its key,
// which may go on with further values. This both splits and joins snapshots; renumber those that were joined.
void deal_partitions(const Snapshot& from,
                     const std::function<Snapshot&(std::span<const model::Value>)>& home_of);

}  // namespace semcep::cep
