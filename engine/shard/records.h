// Events as they travel between the tasks of a cluster. Records stand one after another, and numbers are
// little-endian. They are in no checkpoint, so the layout may change together with bindings/flink.
//
//   u32  the size of the whole record
//   u32  the stream, by its place among the program's inputs
//   i64  the time in nanoseconds, which also stands for the stream's time attribute
//   u64  the rank: of a stream's events with equal times, that of lower rank is first, else the first to come
//   a Tag and what follows it, for each attribute that is neither computed nor the time
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/embed/table.h"
#include "model/batch.h"
#include "model/schema.h"

namespace semcep::engine::shard {

// A value is converted to its attribute's type, and a text is read like a cell of a file.
enum class Tag : std::uint8_t {
  kUnbound = 0,
  kFalse = 1,
  kTrue = 2,
  kInteger = 3,  // i64
  kDouble = 4,   // f64
  kTime = 5,     // i64
  kText = 6,     // u32, and as many bytes of UTF-8
  kDecimal = 7,  // i64, and a u8 up to 18 for its decimal places
};

// Appends an event whose attributes have their types.
void write_record(std::string& out, std::size_t input, const model::Schema& schema,
                  const model::EventBatch& events, std::size_t row, std::uint64_t rank,
                  const model::TermTable& terms);

// Sorts records by their streams. It borrows the schemas.
class Records {
 public:
  // The records of one stream.
  class Part final : public Table {
   public:
    explicit Part(const model::Schema& schema) : schema_(schema) {}

    [[nodiscard]] std::size_t rows() const override { return records_.size(); }
    void read(std::size_t attribute, std::size_t first, Cells& cells) const override;

    [[nodiscard]] std::string_view record(std::size_t row) const { return records_[row]; }
    [[nodiscard]] model::Time time(std::size_t row) const;
    [[nodiscard]] std::uint64_t rank(std::size_t row) const;

   private:
    friend Records;
    void add(std::string_view record);

    const model::Schema& schema_;
    std::vector<std::string_view> records_;
    std::vector<const char*> tags_;  // by row, then by attribute; null where a record has none
  };

  // One schema for each input stream.
  explicit Records(const std::vector<const model::Schema*>& inputs);

  // Takes a copy, in place of the last. Throws model::DataError if they are malformed.
  void assign(std::string_view records);
  [[nodiscard]] const Part& of_input(std::size_t input) const { return parts_[input]; }

 private:
  std::string bytes_;  // padded
  std::vector<Part> parts_;
};

}  // namespace semcep::engine::shard
