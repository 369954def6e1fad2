// A format cuts text into records, and records into cells. It knows nothing of types.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/cells/cell.h"
#include "connectors/cells/conventions.h"
#include "model/schema.h"

namespace semcep::connectors {

// The bytes [begin, end) of a chunk.
struct Extent {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  [[nodiscard]] std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

// A record that is no event.
struct Remark {
  enum class Kind : std::uint8_t {
    kReject,
    kFatal,      // a reject that cannot be skipped
    kFooter,     // a reject if an event follows
    kHeartbeat,  // its time is in the cell of the event's time
    kControl,    // a message with none of the declared keys
    kFiller,     // an empty row, a comment, the header again
  };

  std::size_t row = 0;
  Kind kind = Kind::kReject;
  std::string reason;
  std::string hint;
};

// The records of one chunk.
struct Records {
  std::vector<Extent> extents;
  std::vector<std::uint64_t> lines;  // counted from 0 in the chunk
  std::vector<Remark> remarks;       // at most one for a row, in order
  std::uint64_t line_count = 0;
};

// Each thread needs its own.
class RecordSplitter {
 public:
  virtual ~RecordSplitter() = default;

  // `text` is padded and holds whole records, except that the `last` chunk of an input may be cut short.
  virtual void split(std::string_view text, bool last, Records& records) = 0;
  // One for each record of that text. `input` numbers the columns that the format was made for.
  virtual const std::vector<Cell>& cells(std::size_t input) = 0;
  // What to make of a record that does not even have a time.
  [[nodiscard]] virtual Remark::Kind excuse(std::string_view record) const = 0;
};

class Format {
 public:
  virtual ~Format() = default;

  // The length of the whole records at the start of `text`.
  [[nodiscard]] virtual std::size_t whole_records(std::string_view text) const = 0;
  // The last chunk of an input is made to end with this.
  [[nodiscard]] virtual char line_end() const = 0;
  [[nodiscard]] virtual std::unique_ptr<RecordSplitter> make_splitter() const = 0;
};

// A column or key that an attribute reads.
struct Input {
  model::InputColumn column;
  std::size_t attribute = 0;
};

// Those of all attributes that are not computed, in order.
std::vector<Input> inputs_of(const model::Schema& schema);

// The start of an input, from which its format is told.
struct Sample {
  std::string_view name;
  std::string_view text;
  bool complete = false;  // no more will be offered
  bool dry = false;       // more would have to be waited for
  bool from_pipe = false;
};

enum class Family : std::uint8_t {
  kCsv,
  kJsonLines,     // an object on each line, so that a broken one harms no other
  kJsonArray,     // the objects in one array
  kIndentedJson,  // each over several lines, as jq prints them
};

// Empty if the sample does not tell yet. Throws model::DataError if it is no text.
std::optional<Family> family_of(const Sample& sample);

// What was found out about an input.
struct Layout {
  std::unique_ptr<Format> format;
  std::size_t body = 0;  // where the records start
  std::uint64_t first_line = 1;
  PointHabit habit = PointHabit::kDecimal;
  bool has_header = false;  // so that every input is known to exist
  std::vector<std::string> notes;
};

// Empty if the sample does not tell yet. Throws model::DataError if the input cannot give the attributes.
std::optional<Layout> detect_layout(const Sample& sample, const model::Schema& schema);

}  // namespace semcep::connectors
