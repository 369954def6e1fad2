#pragma once

#include <deque>
#include <string>
#include <vector>

#include <semcep/semcep.h>

namespace semcep::python {

// Copies of matches, made without Python. They borrow their outputs from the program.
class Matches {
 public:
  struct Row {
    const Output* output;
    Time time;
    Time start;
    std::size_t first_value;
  };

  explicit Matches(Program program) : program_(std::move(program)) {}

  void add(const Match& match) {
    const Output& output = match.output();
    const Row row{&output, match.time(), match.start(), values_.size()};
    for (std::size_t column = 0; column < output.columns.size(); ++column) values_.push_back(match[column]);
    rows_.push_back(row);
  }

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const Value& value(const Row& row, std::size_t column) const {
    return values_[row.first_value + column];
  }

 private:
  Program program_;
  std::vector<Row> rows_;
  std::deque<Value> values_;
};

}  // namespace semcep::python
