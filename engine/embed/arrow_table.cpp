#include "engine/embed/arrow_table.h"

#include "model/diagnostic.h"

namespace semcep::engine {

std::unique_ptr<Table> read_arrow(ArrowArrayStream& /*stream*/, const model::Schema& /*schema*/) {
  throw model::UsageError("Arrow tables cannot be read yet");
}

}  // namespace semcep::engine
