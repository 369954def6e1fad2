#pragma once

#include <optional>
#include <vector>

#include "model/batch.h"
#include "model/schema.h"

namespace semcep::engine::service {

// Turns the events of a published stream into those of a reader's declaration.
class Projection {
 public:
  // Throws Refusal where the reader declares what the stream lacks.
  Projection(const model::Schema& published, const model::Schema& wanted);

  [[nodiscard]] model::EventBatch of(model::EventBatch events) const;

 private:
  std::vector<std::optional<std::size_t>> columns_;  // none for the time, and for what the reader computes
  std::optional<std::size_t> time_;
  bool has_graphs_ = false;
};

}  // namespace semcep::engine::service
