// Keeps the derived facts of one stratum up to date.
//
// A fact holds until the latest point that some instance of a clause gives it, and an instance lasts as long
// as the first of its facts to end. So when facts run out, there is nothing to do. Facts that come or last
// longer are followed forwards. One that is cut short also cuts those that it supported best, and each of
// these is then asked for again (delete and rederive).
#pragma once

#include <vector>

#include "reasoning/rules/search.h"

namespace semcep::reasoning {

class Deriver {
 public:
  Deriver(Stratum stratum, World& world);

  // Both need the earlier strata to be done. The first starts from what has been touched in those.
  void update();
  void derive_anew(View view);

  // Visits each instance whose body may hold.
  void ground(const std::function<void(const Clause&, const model::Value*)>& visit);
  [[nodiscard]] const Stratum& stratum() const { return stratum_; }

 private:
  struct Trigger {
    RelationId relation = 0;
    bool negated = false;
    Search search;
  };
  struct Ref {
    RelationId relation = 0;
    RowId id = 0;
  };

  void cut_short();
  void rederive();
  void cut_by(Trigger& trigger, RowId id, Point until);
  void conclude(Search& search, const model::Value* row, Point until, View view);
  void raise(RelationId relation, const model::Value* row, Point until);
  void enqueue(Ref fact);
  // Calls `follow` with each trigger of each queued fact, until none is left.
  void drain(const auto& follow);
  void follow_raised(View view);

  Stratum stratum_;
  World& world_;
  std::vector<Trigger> outer_;  // on earlier strata
  std::vector<Trigger> inner_;
  std::vector<Search> by_head_;
  std::vector<Search> whole_;

  std::vector<Ref> queue_;
  std::vector<Ref> cut_;
  Instances found_;
  std::vector<model::Value> row_;
};

}  // namespace semcep::reasoning
