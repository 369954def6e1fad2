#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/checkpoint/fingerprints.h"
#include "engine/federation/wire.h"
#include "engine/job.h"
#include "patterns/statement_texts.h"

namespace semcep::engine::federation {

// A complex event, a query or a component of rules, by its producers.
using Statement = std::vector<std::size_t>;

std::string name_of(const Statement& statement, const patterns::Program& program);
bool reads_knowledge(const Statement& statement, const Job& job);

// What a pushed program calls a file of knowledge that has this digest.
inline std::string resource_name(const std::string& digest) { return "sha256:" + digest; }

// Cuts programs out of a larger one, which it borrows. They hold no location, and no statement or param that
// they can do without.
class Excerpts {
 public:
  Excerpts(const Job& job, const RunOptions& options) : job_(job), options_(options) {}

  // The program's files of knowledge and its ontologies, by their resource names. None unless all of its
  // knowledge is in files that are read once, and that mean the same under any path.
  const std::optional<std::map<std::string, std::string>>& resources();

  // The statements, in the order of their producers, and a filter for each of the `conditions`, whose alias
  // is `e`. None unless it is sure to mean what it means in the whole program.
  std::optional<Push> cut(std::size_t stream, const std::vector<Statement>& statements,
                          const std::vector<std::string>& conditions);

 private:
  [[nodiscard]] std::string knowledge_statements();
  [[nodiscard]] bool means_the_same(const Push& push, std::size_t stream,
                                    const std::vector<std::size_t>& producers);

  const Job& job_;
  const RunOptions& options_;
  std::vector<patterns::StatementText> texts_;
  std::optional<Fingerprints> fingerprints_;
  bool has_resources_ = false;
  std::optional<std::map<std::string, std::string>> resources_;
  std::map<std::string, std::string> names_;  // of the resources, by their locations
};

}  // namespace semcep::engine::federation
