// The kinds of knowledge source, behind one interface.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kb/knowledge.h"
#include "model/quoted_triple.h"
#include "model/term_table.h"
#include "sparql/graph.h"

namespace semcep::kb {

namespace endpoint {
class Http;
}

// What the sources of one Knowledge share. It outlives them.
struct SourceContext {
  // A start for the labels of blank nodes that no other call returns.
  std::string new_blank_prefix() { return "kb" + std::to_string(++blank_prefixes) + "_"; }

  [[nodiscard]] bool is_transient(model::Value value) const {
    return model::has_blank(value, terms, kTransientPrefix);
  }

  void notify(const std::string& note) const {
    if (options.notify) options.notify(note);
  }

  // How the labels of endpoints' blank nodes start.
  static constexpr std::string_view kTransientPrefix = "kbreply";

  model::TermTable& terms;
  KnowledgeOptions options;
  std::shared_ptr<endpoint::Http> http;  // made by the first endpoint
  std::atomic<std::uint64_t> requests = 0;
  std::atomic<std::uint64_t> rows = 0;
  std::atomic<std::uint64_t> bytes = 0;
  std::uint64_t blank_prefixes = 0;
};

class Source {
 public:
  virtual ~Source() = default;

  // The content as last seen. It stays as it is for whoever holds it.
  [[nodiscard]] virtual std::shared_ptr<const sparql::Dataset> dataset() const = 0;
  // Looks for newer content. Cheap when there is none; if it throws, the old content stays.
  virtual void refresh() = 0;
  [[nodiscard]] virtual bool is_remote() const { return false; }
  // False where that cannot be told.
  [[nodiscard]] virtual bool is_empty() {
    const sparql::TriplePattern anything{{.slot = 0}, {.slot = 1}, {.slot = 2}};
    return dataset()->default_graph().estimate(anything, false, false) == 0;
  }

  // Short cuts for a source that is the whole default graph. The first is Knowledge::ask, or no future if
  // there is none. The second gives a query with the same answer.
  virtual std::future<std::vector<model::Table>> ask(const sparql::Lookup& /*lookup*/,
                                                     const model::Table& /*keys*/,
                                                     const sparql::Dataset& /*whole*/) {
    return {};
  }
  virtual sparql::Query prepared(sparql::Query query) { return query; }
};

std::unique_ptr<Source> open_store(const std::string& folder, SourceContext& context);

// The files together. Every `period` they are read again, if one of them has changed.
std::unique_ptr<Source> open_dumps(std::vector<std::string> files, std::optional<model::Duration> period,
                                   SourceContext& context);

// Every `period`, what is known of it counts as outdated.
std::unique_ptr<Source> open_endpoint(const std::string& url, std::optional<model::Duration> period,
                                      SourceContext& context);

}  // namespace semcep::kb
