#pragma once

#include "engine/why/runner.h"

namespace semcep::engine::why {

// The event that is traced, and the complex events and rows that it has led to so far.
class Trace {
 public:
  using Visit = std::function<void(const Match&)>;

  Trace(const patterns::Program& program, Event event) : program_(program), events_{std::move(event)} {}

  // Its values must have been kept.
  void add(Event event) { events_.push_back(std::move(event)); }

  // Of what `find` returns.
  [[nodiscard]] bool is_derived(const Event& event) const { return &event != &events_.front(); }
  [[nodiscard]] bool reaches(const patterns::Step& step) const;
  [[nodiscard]] bool has(std::size_t stream, const model::EventBatch& batch, std::size_t row) const;
  // The traced event that a member of a match of `statement` is, or null.
  [[nodiscard]] const Event* find(const Match::Member& member, const patterns::ComplexEvent& statement) const;

  // Visits the matches that have a traced event, if no other event may take its step first. Under NEXT,
  // a statement that lacks a condition would give the run to an event which that condition refuses.
  // False if it was given up.
  bool offer(const patterns::ComplexEvent& statement, Runner& runner, const Visit& visit) const;

 private:
  void reserve(patterns::ComplexEvent& statement, std::size_t step) const;
  void widen(patterns::ComplexEvent& statement) const;

  const patterns::Program& program_;
  std::vector<Event> events_;
};

}  // namespace semcep::engine::why
