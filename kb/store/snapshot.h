#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "kb/source.h"
#include "kb/store/database.h"
#include "kb/store/record.h"
#include "sparql/graph.h"

namespace semcep::kb {

class Translator;

// A store as of its latest commit; later ones are invisible to it. Threads may share it. While it lives,
// pages that writers free cannot be reused, and the file grows.
class Snapshot final : public sparql::Dataset {
 public:
  // Blank nodes get labels that start with `blank_prefix`, and are the same in later snapshots.
  Snapshot(std::shared_ptr<const Database> database, SourceContext& context, std::string blank_prefix);
  // What a writer has done so far. It must be gone before the writer's next change.
  Snapshot(const Transaction& writer, SourceContext& context, std::string blank_prefix);
  ~Snapshot() override;

  [[nodiscard]] bool is_latest() const {
    return transaction_.number() == transaction_.database().last_commit();
  }

  [[nodiscard]] const sparql::Graph& default_graph() const override;
  [[nodiscard]] std::vector<model::Value> graph_names() const override;
  [[nodiscard]] const sparql::Graph* named_graph(model::Value name) const override;

 private:
  class Graph;

  [[nodiscard]] Translator translator() const;
  [[nodiscard]] const Graph& graph(Id id) const;

  std::shared_ptr<const Database> database_;
  std::optional<Transaction> reader_;
  const Transaction& transaction_;
  SourceContext& context_;
  std::string blank_prefix_;
  mutable std::mutex mutex_;
  mutable std::map<Id, std::unique_ptr<Graph>> graphs_;
};

}  // namespace semcep::kb
