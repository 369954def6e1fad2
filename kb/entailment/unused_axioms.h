#pragma once

#include <map>
#include <string>
#include <vector>

#include "kb/entailment/axioms.h"

namespace semcep::kb::entailment {

// The axioms, and parts of axioms, that give no rule.
class UnusedAxioms {
 public:
  // Starts with those that are never used, whatever they hold.
  explicit UnusedAxioms(const Axioms& axioms);

  void add(const std::string& kind, const std::string& axiom);
  // Empty if there are none.
  [[nodiscard]] std::string warning() const;

 private:
  std::map<std::string, std::vector<std::string>> by_kind_;
};

}  // namespace semcep::kb::entailment
