// The functions on strings (17.4.3) and the hash functions (17.4.6).
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/term_table.h"
#include "sparql/function.h"

namespace semcep::sparql {

// A string literal: simple, or with a language.
struct Text {
  std::string_view text;
  std::string_view language;
};

std::optional<Text> as_text(model::Value value, const model::TermTable& terms);
model::Value text_value(Text text, model::TermTable& terms);

// For functions that can multiply the length of a text. Throws model::DataError if it has grown too long.
void check_growth(std::string_view text, std::string_view function);

// `function` is one of kStrLen to kLangMatches, or of kMd5 to kSha512.
model::Value call_on_strings(Function function, std::span<const model::Value> arguments,
                             model::TermTable& terms);

}  // namespace semcep::sparql
