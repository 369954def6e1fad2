#pragma once

#include <string>
#include <vector>

#include "patterns/program.h"
#include "patterns/wording.h"

namespace semcep::engine {

// Saved state still fits a statement if its fingerprint is the same: a hash of its wording and that of all
// that it reads.
class Fingerprints {
 public:
  // It borrows both.
  Fingerprints(const patterns::Program& program, const patterns::Wordings& wordings);

  [[nodiscard]] std::string of_stream(std::size_t stream) const;
  [[nodiscard]] const std::string& of_producer(std::size_t producer) const { return producers_[producer]; }

 private:
  [[nodiscard]] std::string of_source(const patterns::Source& source) const;
  [[nodiscard]] const std::string& of_logical_event(std::size_t number) const;

  const patterns::Program& program_;
  const patterns::Wordings& wordings_;
  std::vector<std::string> producers_;
  mutable std::vector<std::string> logical_events_;  // empty until it is asked for
};

}  // namespace semcep::engine
