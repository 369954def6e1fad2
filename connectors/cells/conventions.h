// Some spellings can be read in two ways: `1,234`, `03/04/2014`, `20140527`. The first value in the file that
// allows only one way decides for all others, so the outcome does not depend on how the file is cut into
// chunks.
#pragma once

#include <cstdint>
#include <vector>

namespace semcep::connectors {

enum class Choice : std::uint8_t {
  kOpen,
  kUntold,  // nothing in the input tells
  kDecimalPoint,
  kDecimalComma,
  kDayFirst,
  kMonthFirst,
  kEpoch,
  kCompactDate,
  kClockOfMinutes,  // `930` is 09:30
  kClockOfSeconds,  // `930` is 00:09:30
};

// One question, as the parser of one chunk sees it.
class Convention {
 public:
  Convention() = default;
  explicit Convention(Choice settled) : settled_(settled) {}

  [[nodiscard]] Choice settled() const { return settled_; }
  // The chunk's first evidence, if the question is open and there is any.
  [[nodiscard]] Choice evidence() const { return evidence_; }
  // True if a value of the chunk could not be read because the question is open.
  [[nodiscard]] bool needed() const { return needed_; }
  // True if a value of the chunk was read by custom, and has a further reading that no other could rule out.
  [[nodiscard]] bool doubted() const { return doubted_; }
  void doubt() { doubted_ = true; }

  // The value in `row` can be read only as `choice`. False if the file has settled on the other way.
  bool witness(Choice choice, std::size_t row) {
    if (settled_ != Choice::kOpen) return settled_ == choice || settled_ == Choice::kUntold;
    if (evidence_ == Choice::kOpen || row < row_) {
      evidence_ = choice;
      row_ = row;
    }
    return true;
  }

  // For a value that can be read both ways.
  Choice ask() {
    needed_ = settled_ == Choice::kOpen;
    return settled_;
  }

 private:
  Choice settled_ = Choice::kOpen;
  Choice evidence_ = Choice::kOpen;
  bool needed_ = false;
  bool doubted_ = false;
  std::size_t row_ = 0;
};

// All the questions about one input: the decimal mark, which its columns share, and two for each attribute.
struct Conventions {
  explicit Conventions(std::size_t attributes = 0) : all(1 + 2 * attributes) {}

  Convention& decimal_mark() { return all[0]; }
  Convention& date_order(std::size_t attribute) { return all[1 + 2 * attribute]; }
  Convention& digits_as_time(std::size_t attribute) { return all[2 + 2 * attribute]; }

  std::vector<Convention> all;
};

// What to make of `1.234` in an input that has not shown its decimal mark.
enum class PointHabit : std::uint8_t {
  kDecimal,  // it is a fraction, and settles the question
  kUnknown,  // look for evidence; without any it is a fraction
  kGroups,   // the same, but in an integer column it is then a thousand and more
};

}  // namespace semcep::connectors
