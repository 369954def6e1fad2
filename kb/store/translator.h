#pragma once

#include <string>
#include <unordered_map>

#include "kb/store/dictionary.h"
#include "model/term_table.h"

namespace semcep::kb {

// Between a store's ids and the engine's values. It holds values, so it lasts for one request.
class Translator {
 public:
  // A blank node is labelled with `blank_prefix` and its id.
  Translator(const Transaction& transaction, model::TermTable& terms, std::string_view blank_prefix)
      : dictionary_(transaction), terms_(terms), blank_prefix_(blank_prefix) {}

  // kNoId where the store lacks it.
  Id id_of(model::Value value);
  model::Value value_of(Id id);

  // The text that `value_of` has read.
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  Id look_up(model::Value value);
  [[nodiscard]] Id id_of_blank(std::string_view label) const;

  Dictionary dictionary_;
  model::TermTable& terms_;
  std::string_view blank_prefix_;
  std::unordered_map<model::Value, Id, model::ValueHash> ids_;
  std::string scratch_;
  std::string encoded_;
  std::uint64_t bytes_ = 0;
};

}  // namespace semcep::kb
