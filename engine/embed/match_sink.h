#pragma once

#include "connectors/output/json_rows.h"
#include "connectors/sink.h"
#include "engine/include/semcep/semcep.h"
#include "engine/run.h"

namespace semcep {

// Hands each row to a MatchHandler, and answers for the Match meanwhile. It borrows the terms.
class Match::Implementation final : public connectors::Sink {
 public:
  // Throws UsageError if the `schemas` are no longer the program's.
  Implementation(Program program, std::vector<model::ResultSchema> schemas, const model::TermTable& terms,
                 MatchHandler handler);

  void write(std::size_t schema, const model::ResultRow& row) override;
  void flush() override {}
  void finish() override {}
  void abandon(bool /*has_begun*/) override {}
  void resume(std::string_view /*saved*/) override {}
  std::string save() override { return {}; }

 private:
  friend Match;

  [[nodiscard]] Value value_of(model::Value value) const;
  [[nodiscard]] Value object_of(const model::ResultColumn& column, const model::Value* cells) const;
  [[nodiscard]] Value column_of(std::size_t number) const;

  Program program_;
  std::vector<model::ResultSchema> schemas_;
  const model::TermTable& terms_;
  MatchHandler handler_;
  model::TextBuffer buffer_;
  connectors::JsonRows json_rows_;

  // Of the row at hand.
  std::size_t schema_ = 0;
  model::ResultRow row_;
  std::string_view json_;  // empty until it is asked for
};

namespace engine {

using MatchSink = Match::Implementation;

Stats public_stats(const RunStats& stats);

}  // namespace engine
}  // namespace semcep
