// The kinds of knowledge source, behind one interface.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/term_table.h"
#include "sparql/graph.h"

namespace semcep::kb {

// What the sources of one Knowledge share. It outlives them.
struct SourceContext {
  // A start for the labels of blank nodes that no other call returns.
  std::string new_blank_prefix() { return "kb" + std::to_string(++blank_prefixes) + "_"; }

  [[nodiscard]] bool is_transient(model::Value value) const {
    return value.kind() == model::Kind::kBlank && terms.text(value).starts_with(kTransientPrefix);
  }

  // How the labels of endpoints' blank nodes start.
  static constexpr std::string_view kTransientPrefix = "kbreply";

  model::TermTable& terms;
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
};

std::unique_ptr<Source> open_store(const std::string& folder, SourceContext& context);

// The files together. Every `period` they are read again, if one of them has changed.
std::unique_ptr<Source> open_dumps(std::vector<std::string> files, std::optional<model::Duration> period,
                                   SourceContext& context);

}  // namespace semcep::kb
