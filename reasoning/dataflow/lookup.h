#pragma once

#include <memory>

#include "reasoning/dataflow/delta.h"
#include "reasoning/dataflow/question.h"

namespace semcep::kb {
class Knowledge;
}  // namespace semcep::kb

namespace semcep::reasoning {

struct StaticSource {
  const sparql::Dataset& dataset;  // it must not change
  const kb::Knowledge& knowledge;
  model::TermTable& terms;
  const model::Budget& budget;
};

// Asks once for all the new keys of a delta. An answer is kept while a row has its key, and then for as long
// as the cache has room.
std::unique_ptr<Operator> make_lookup(const Delta& input, Question question, const StaticSource& source,
                                      model::Account& account);

}  // namespace semcep::reasoning
