// The last part of detection: orders the matches of a moment, applies the clauses that make them fewer, and
// hands out their rows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cep/columns.h"
#include "cep/detector.h"
#include "cep/suppressor.h"

namespace semcep::cep {

enum class Occasion : std::uint8_t { kEvent, kDeadline };

class Reporter {
 public:
  Reporter(const patterns::ComplexEvent& event, Scope& scope, const sparql::Slots& variables, Output output);

  // `latest` is the last event so far. It leaves `matches` empty.
  void report(std::vector<Ref<Match>>& matches, Occasion occasion, Sequence latest);
  void mark(model::LiveTerms& live) const;

 private:
  // A match's events, then its steps, first to last.
  struct Listed {
    const Match* match = nullptr;
    std::span<const std::uint64_t> events;
    std::span<const std::uint64_t> steps;
  };

  void list(const std::vector<Ref<Match>>& matches);
  void keep_longest();
  void write(const Match& match, Occasion occasion, Sequence latest);

  const patterns::ComplexEvent& event_;
  Output output_;
  Columns columns_;
  std::optional<Suppressor> suppressor_;
  std::uint64_t reported_ = 0;
  std::vector<Listed> listed_;
  std::vector<std::uint64_t> numbers_;
};

}  // namespace semcep::cep
