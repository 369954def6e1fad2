#pragma once

#include <map>
#include <mutex>
#include <string>

#include "kb/endpoint/client.h"
#include "sparql/algebra.h"

namespace semcep::kb::endpoint {

// Graph::estimate for an endpoint, from counts over a bounded part of each property. Each count is asked
// for once. It never fails: after a few counts that went wrong it only guesses.
class Estimates {
 public:
  explicit Estimates(Client& client) : client_(client) {}

  double of(const sparql::TriplePattern& triple, bool subject_known, bool object_known);

 private:
  struct Counts {
    double triples;
    double subjects;
    double objects;
  };

  Counts counts(model::Value subject, model::Value predicate, model::Value object);
  std::optional<Counts> measure(const std::string& pattern);
  std::optional<std::vector<double>> numbers(const QueryText& query);

  Client& client_;
  std::mutex mutex_;
  std::map<std::string, Counts> known_;
  int failures_ = 0;
};

}  // namespace semcep::kb::endpoint
