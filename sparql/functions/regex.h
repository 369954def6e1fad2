#pragma once

#include <memory>
#include <span>
#include <string>

#include "model/term_table.h"
#include "sparql/function.h"

namespace re2 {
class RE2;
}

namespace semcep::sparql {

// One call of REGEX or REPLACE. It compiles its pattern again only when that changes.
class RegexCall {
 public:
  explicit RegexCall(Function function);
  RegexCall(RegexCall&& other) noexcept;
  ~RegexCall();

  model::Value operator()(std::span<const model::Value> arguments, model::TermTable& terms);

 private:
  Function function_;
  std::string pattern_;
  std::string flags_;
  std::unique_ptr<re2::RE2> regex_;
};

}  // namespace semcep::sparql
