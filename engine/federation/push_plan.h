#pragma once

#include <string>
#include <vector>

#include "engine/checkpoint/checkpoint.h"
#include "engine/federation/conditions.h"
#include "engine/federation/excerpts.h"

namespace semcep::engine::federation {

// What a run asks of the node that has one of its streams. A statement that can do with some of the events
// stays here, and has the others filtered out. One that needs them all goes there, if it can.
class PushPlan {
 public:
  struct Circumstances {
    std::size_t stream = 0;
    PushLevel level = PushLevel::kStatements;
    bool is_only_source = true;  // of the stream
    bool is_only_input = true;   // of the run
    bool is_published = false;
  };

  struct Offers {
    std::vector<Push> pushes;             // the most first; after them comes the raw stream
    std::vector<std::string> conditions;  // of the first
    std::vector<std::string> obstacles;   // to pushing more
  };

  // A statement stays where `resumed` has its state. It borrows the job and `excerpts`.
  PushPlan(const Job& job, Excerpts& excerpts, Circumstances circumstances, const Checkpoint& resumed);

  // Their rows come by the link, even if it has to find them itself.
  [[nodiscard]] const std::vector<Statement>& delegated() const { return delegated_; }
  // Those statements alone; none if there are none.
  [[nodiscard]] const std::optional<Push>& statements() const { return statements_; }
  // As the knowledge is now.
  Offers offers(kb::Knowledge& knowledge);

 private:
  struct Reader {
    Statement statement;
    std::vector<std::size_t> tests;  // it takes no notice of an event that passes none
    std::string need;                // why it must see every event, if it must
  };

  [[nodiscard]] std::vector<Reader> readers() const;
  [[nodiscard]] Reader reader_of(const planner::StatementDemand& demand) const;
  [[nodiscard]] Reader reader_of(const planner::ReasonerDemand& demand) const;
  [[nodiscard]] bool reads_graphs(std::size_t test) const;
  [[nodiscard]] std::string what_keeps_here(const Statement& statement, const Checkpoint& resumed);
  // None if some test lets every event through.
  std::optional<std::vector<std::string>> conditions(kb::Knowledge* knowledge);

  const Job& job_;
  Excerpts& excerpts_;
  Circumstances circumstances_;
  Conditions conditions_;
  bool lists_keys_;
  std::vector<Statement> delegated_;
  std::optional<Push> statements_;
  std::vector<std::size_t> tests_;      // of the statements that stay
  std::vector<std::string> obstacles_;  // if there is one, the raw stream is read
};

// For a source of `inputs` that is another node.
PushPlan::Circumstances circumstances_of(const std::vector<std::vector<std::string>>& inputs,
                                         std::size_t stream, PushLevel level);

}  // namespace semcep::engine::federation
