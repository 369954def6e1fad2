#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "kb/endpoint/question.h"

namespace semcep::kb::endpoint {

// The whole answer to a Question. Keys go in chunks, which overlap. A chunk whose answer is cut is halved,
// and the answer for a single key is paged; what still cannot be had throws TooManyRows.
class Fetch {
 public:
  // Starts at once. `keys` has a column for each of `inputs`, which all occur in every branch, in the same
  // kinds of place. With a `limit`, that many solutions are enough.
  Fetch(Client& client, std::vector<Branch> branches, const sparql::Slots& inputs, const model::Table& keys,
        std::optional<std::uint64_t> limit = {});
  Fetch(const Fetch&) = delete;
  Fetch& operator=(const Fetch&) = delete;

  // For each branch its distinct solutions, with the inputs and then its wanted slots as columns.
  std::vector<model::Table> finish();

 private:
  struct Chunk {
    std::size_t first;
    std::size_t last;
    bool with_digits;
    Call call;
  };

  void start_more();
  Chunk start(std::size_t first, std::size_t last);
  void complete(Chunk chunk);
  bool has_more(QueryText query, std::size_t rows);
  model::Table paged(const QueryText& query, const Answer& capped);
  void add(const Chunk& chunk, model::Table& rows);
  [[noreturn]] void give_up(const std::string& reason) const;

  Client& client_;
  std::vector<model::Table> solutions_;
  std::vector<std::size_t> asked_;  // the numbers of the branches that can have solutions
  model::Table keys_;
  std::optional<Question> question_;
  std::optional<std::uint64_t> limit_;
  std::size_t started_ = 0;  // keys
  std::deque<Chunk> chunks_;
};

// The slots of `branch` that stand where no literal can.
sparql::Slots resource_slots(const Branch& branch);

}  // namespace semcep::kb::endpoint
