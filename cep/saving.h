// Between the live state of a detector and a Snapshot.
#pragma once

#include "cep/finisher.h"
#include "cep/partitions.h"
#include "cep/pools.h"
#include "cep/runs.h"
#include "cep/snapshot.h"

namespace semcep::cep {

struct Holdings {
  const Machine& machine;
  const model::TermTable& terms;
  Pools& pools;
  Partitions& partitions;
  Runs& runs;
  Finisher& finisher;
};

// Adds to the snapshot. What has ended must have been swept.
void save_holdings(const Holdings& holdings, const Wiring& wiring, Snapshot& snapshot);

// Into holdings that are empty. Throws model::DataError if the snapshot does not fit the machine.
void restore_holdings(const Holdings& holdings, const Wiring& wiring, const Snapshot& snapshot);

}  // namespace semcep::cep
