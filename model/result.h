#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/value.h"

namespace semcep::model {

struct ResultColumn {
  // A kSingle takes one cell of a row. The others take an integer n, then n values (kArray) or n times
  // a value for each field. A kObject has n = 1, or 0 where it is null.
  enum class Shape : std::uint8_t { kSingle, kArray, kObject, kObjects };

  std::string name;
  Shape shape = Shape::kSingle;
  std::vector<std::string> fields;
};

// What one statement reports, after `event`, `time` and `start`.
struct ResultSchema {
  std::string event;
  std::vector<ResultColumn> columns;
  bool is_graph = false;  // then the one column has an object for each triple
  bool has_start = true;  // else a row's start is its time, and is not shown
};

// What brings a row about, where that is no event: the clock reaching its time, or passing it.
inline constexpr std::uint64_t kBeforeEvents = 0;
inline constexpr std::uint64_t kAfterEvents = ~std::uint64_t{0};

struct ResultRow {
  Time time = 0;
  Time start = 0;
  std::span<const Value> cells;
};

// Takes the complex events of a run, in their final order.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  // `schema` numbers the list that the sink was made with. The row is valid for this call alone.
  virtual void write(std::size_t schema, const ResultRow& row) = 0;
  // Called before the engine waits for input: what was written should now be seen.
  virtual void flush() = 0;
  virtual void finish() = 0;
};

class NoSink final : public ResultSink {
 public:
  void write(std::size_t /*schema*/, const ResultRow& /*row*/) override {}
  void flush() override {}
  void finish() override {}
};

}  // namespace semcep::model
