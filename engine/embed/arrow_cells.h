#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "connectors/cells/time_zone.h"
#include "engine/embed/arrow_abi.h"
#include "engine/embed/arrow_type.h"
#include "engine/embed/table.h"
#include "model/schema.h"

namespace semcep::engine {

// Turns Arrow's values into cells. What has no inline value becomes the text that a file would have, and is
// then read or refused like it.
class ArrowCellWriter {
 public:
  ArrowCellWriter(const ArrowType& type, const model::Attribute& attribute, Cells& cells);

  // Fills the rows from `first` on. `places` are from ArrowColumn::locate.
  void write(const ArrowArray& array, std::span<const std::int64_t> places, std::size_t first);

 private:
  void fill(auto value_at);
  model::Value as_text(std::size_t row, std::string_view text,
                       connectors::Cell::Kind kind = connectors::Cell::Kind::kText);
  void borrow(connectors::Cell& cell, const char* text, std::int64_t size, const char* buffer_end);
  connectors::Cell copy(const char* text, std::int64_t size, std::int64_t room);

  void write_integers(const void* data);
  void write_floats(const void* data);
  void write_decimals(const void* data);
  void write_times(const void* data);
  void write_spans(const void* data);
  template <class Offset>
  void write_strings(const ArrowArray& array);
  void write_string_views(const ArrowArray& array);

  const ArrowType& type_;
  const model::Attribute& attribute_;
  Cells& cells_;
  bool is_joined_ = attribute_.from.size() > 1;
  bool wants_text_ = is_joined_ || attribute_.type == model::AttributeType::kString;
  std::optional<connectors::TimeZone> zone_;  // of local times, unless it is UTC
  std::span<const std::int64_t> places_;
  std::size_t first_ = 0;
};

}  // namespace semcep::engine
