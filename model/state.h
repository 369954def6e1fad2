// The bytes of saved state. Numbers are LEB128, and terms stand by value, so that nothing depends on the ids
// of the process that wrote them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/batch.h"
#include "model/schema.h"
#include "model/table.h"
#include "model/term_table.h"

namespace semcep::model {

class StateWriter {
 public:
  // Only values need `terms`.
  explicit StateWriter(const TermTable* terms = nullptr) : terms_(terms) {}

  void number(std::uint64_t number);
  void integer(std::int64_t integer);  // also times
  void text(std::string_view text);
  void value(Value value);
  void values(std::span<const Value> values);
  void table(const Table& table);
  // The rows from `begin` on, with the names and types of their columns.
  void events(const EventBatch& batch, std::size_t begin, const Schema& schema);

  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  const TermTable* terms_;
  std::string bytes_;
  std::vector<std::uint32_t> places_;  // by id: a term's number among those spelled so far, from 1
  std::uint32_t spelled_ = 0;
};

// Bytes that are not what is asked for throw DataError. It borrows them.
class StateReader {
 public:
  explicit StateReader(std::string_view bytes, TermTable* terms = nullptr) : rest_(bytes), terms_(terms) {}

  std::uint64_t number();
  std::size_t number_below(std::size_t limit);
  // Of things that follow, each of a byte or more.
  std::size_t count() { return number_below(rest_.size()); }
  std::int64_t integer();
  std::string_view text();
  Value value();
  std::vector<Value> values();
  Table table();
  // An attribute that was not saved is unbound, and one that had another type is converted.
  EventBatch events(const Schema& schema);

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[noreturn]] static void fail();

 private:
  std::string_view rest_;
  TermTable* terms_;
  std::vector<Value> spelled_;
};

}  // namespace semcep::model
