#pragma once

#include <span>
#include <unordered_map>

#include "sparql/algebra.h"
#include "sparql/functions/call.h"

namespace semcep::sparql {

// The terms that the nodes of a CONSTRUCT or update template stand for in one solution. Its blank nodes are
// new in each.
class TemplateFiller {
 public:
  TemplateFiller(std::span<const model::Value> solution, model::TermTable& terms)
      : solution_(solution), terms_(terms) {}

  model::Value operator()(const Node& node) {
    if (node.is_variable()) return solution_[node.slot];
    if (node.constant.kind() != model::Kind::kBlank) return node.constant;
    model::Value& blank = blanks_[node.constant.id()];
    if (!blank.is_bound()) blank = fresh_blank(terms_);
    return blank;
  }

 private:
  std::span<const model::Value> solution_;
  model::TermTable& terms_;
  std::unordered_map<model::TermId, model::Value> blanks_;
};

}  // namespace semcep::sparql
