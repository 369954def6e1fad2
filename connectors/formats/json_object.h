#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "connectors/formats/format.h"

namespace semcep::connectors {

// Picks the values of the inputs out of JSON objects. Each thread needs its own.
class JsonObjectReader {
 public:
  // `time_input` is where the time of a heartbeat goes.
  JsonObjectReader(std::span<const Input> inputs, std::optional<std::size_t> time_input);
  ~JsonObjectReader();

  // Fills one cell for each input, or says why `record` is no event. It must be padded.
  std::optional<Remark> read(std::string_view record, std::span<Cell> cells, CellStore& store);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace semcep::connectors
