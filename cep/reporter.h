// The last part of detection: orders the matches of a moment, applies the clauses that make them fewer, and
// hands out their rows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cep/columns.h"
#include "cep/detector.h"
#include "cep/machine.h"
#include "cep/match_list.h"
#include "cep/suppressor.h"

namespace semcep::cep {

enum class Occasion : std::uint8_t { kEvent, kDeadline };

class Reporter {
 public:
  Reporter(const Machine& machine, Scope& scope, const sparql::Slots& variables, Output output);

  // `latest` is the last event so far. It leaves `matches` empty.
  void report(std::vector<Ref<Match>>& matches, Occasion occasion, Sequence latest);

  // If its clauses read no more than the attributes of a match's events, a match needs no Match: its trail is
  // listed, and reported at the end of its event.
  [[nodiscard]] bool takes_trails() const;
  [[nodiscard]] MatchList& trails() { return list_; }
  void report_trails(Sequence latest);

  // Null without SUPPRESS.
  [[nodiscard]] Suppressor* suppressor() { return suppressor_ ? &*suppressor_ : nullptr; }
  void mark(model::LiveTerms& live) const;

 private:
  void number_all();
  void keep_longest();
  [[nodiscard]] bool may_take(const Event& last, Sequence latest) const;
  void write(const Match& match, Occasion occasion, Sequence latest);

  const patterns::ComplexEvent& event_;
  Output output_;
  Columns columns_;
  std::optional<Suppressor> suppressor_;
  std::uint64_t reported_ = 0;
  MatchList list_;
  MatchList::Numbers order_;
  std::vector<const Node*> nodes_;
};

}  // namespace semcep::cep
