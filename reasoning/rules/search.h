// Finds the instances of a clause whose bodies hold.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "reasoning/dataflow/row_by_row.h"
#include "reasoning/rules/facts.h"
#include "reasoning/rules/known.h"
#include "reasoning/rules/plain.h"

namespace semcep::reasoning {

// All that clauses read.
struct World {
  const PlainProgram& program;
  Surroundings surroundings;
  model::Account& account;
  std::deque<Facts> facts;  // by relation
  std::map<std::string, Known> known;
  Point start = kNever;
  Point now = kNever;
  std::uint16_t effort = 0;

  void count_effort() {
    if (++effort == 0) surroundings.heed_stop();
  }
  Known& source(const std::string& name) { return known.try_emplace(name, name, surroundings).first->second; }
};

enum class View : std::uint8_t {
  kPresent,
  kBefore,  // what was expected of this point at the last evaluation
  // For grounding. A derived fact holds until now if it may be in an answer set, and longer if it is in all.
  kPossible,
};

// Each has the values of its clause's variables, and the last point at which its body holds.
class Instances {
 public:
  [[nodiscard]] std::size_t size() const { return untils_.size(); }
  [[nodiscard]] const model::Value* values(std::size_t index) const {
    return values_.data() + index * width_;
  }
  [[nodiscard]] Point until(std::size_t index) const { return untils_[index]; }

 private:
  friend class Search;
  std::size_t width_ = 0;
  std::vector<model::Value> values_;
  std::vector<Point> untils_;
};

class Search {
 public:
  // `given` are the terms of its head or of the goal `skipped`, for which each search gets a row. The order
  // of the other goals is chosen here.
  Search(const Clause& clause, const Stratum& stratum, const std::vector<sparql::Node>& given,
         const Goal* skipped, World& world);

  // Replaces `found`. No instance lasts beyond `until`.
  void find(const model::Value* row, Point until, View view, Instances& found);
  [[nodiscard]] const Clause& clause() const { return *clause_; }

 private:
  // How a row is matched with terms, given what is bound so far.
  struct Match {
    std::vector<std::size_t> key_columns;
    std::vector<Cell> key;
    std::vector<std::pair<std::size_t, sparql::Slot>> binds;
    std::vector<std::pair<std::size_t, sparql::Slot>> repeats;
  };
  struct Step {
    const Goal* goal = nullptr;  // or else
    const patterns::Test* test = nullptr;
    Match match;
    Facts* facts = nullptr;
    const Facts::Index* index = nullptr;  // made when it is first needed
    bool is_derived = false;
    bool is_open = false;  // it negates its own stratum
    std::vector<sparql::CompiledExpression> operands;
    bool has_target = false;  // bound already
    std::vector<model::Value> key;
  };

  static Match match_of(const std::vector<sparql::Node>& terms, std::vector<bool>& bound);
  void add_goal(const Goal& goal, const Stratum& stratum, std::vector<bool>& bound);
  void add_test(const patterns::Test& test, std::vector<bool>& bound);
  [[nodiscard]] int promise_of(const Goal& goal, const std::vector<bool>& bound,
                               const std::vector<bool>& bindable) const;

  bool bind(const Match& match, const model::Value* row);
  void go_on(std::size_t step, Point until);
  void probe(std::size_t number, Point until);
  void ask_knowledge(std::size_t number, Point until);
  void test(std::size_t number, Point until);
  [[nodiscard]] Point last_point_of(const Step& step, const Fact* fact) const;
  [[nodiscard]] model::Value value_of(const Step& step, std::size_t operand) const;

  const Clause* clause_;
  World* world_;
  bool is_whole_;  // nothing is given
  Match given_;
  std::vector<Step> steps_;
  std::vector<model::Value> values_;
  View view_ = View::kPresent;
  Instances* found_ = nullptr;
};

// The row of `terms` in an instance.
void fill_in(const std::vector<sparql::Node>& terms, const model::Value* values,
             std::vector<model::Value>& row);

}  // namespace semcep::reasoning
