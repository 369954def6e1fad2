// Turns a definition into the options of a run, with nothing in them that the operator did not configure.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "connectors/live/live_inputs.h"
#include "engine/service/definition.h"
#include "engine/service/options.h"
#include "engine/service/refusal.h"

namespace semcep::engine::service {

// A stream that takes events from outside.
struct InputStream {
  model::Schema schema;
  std::optional<connectors::LiveStream::Graphs> graphs;
  std::vector<std::string> urls;  // of the operator's connectors; without any, it takes posts

  // An RDF stream also goes by `<iri>`, and an undeclared one has no other name.
  [[nodiscard]] bool has_iri(std::string_view name) const {
    return graphs && !graphs->stream_iri.empty() && name == "<" + graphs->stream_iri + ">";
  }
  [[nodiscard]] bool goes_by(std::string_view name) const { return name == schema.name || has_iri(name); }
};

struct Checked {
  std::vector<Finding> findings;
  std::vector<InputStream> streams;

  // Null if there is none.
  [[nodiscard]] const Finding* first_error() const;
};

// What a program may name. No location is in it.
struct Offer {
  std::vector<std::string> resources;
  std::vector<std::string> services;
  bool has_default_graph = false;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

// Any thread may use it.
class Setup {
 public:
  // Throws model::UsageError.
  explicit Setup(ServiceOptions options);

  [[nodiscard]] const ServiceOptions& options() const { return options_; }
  [[nodiscard]] Offer offer() const;
  [[nodiscard]] const std::map<std::string, std::string>& resources() const { return resources_; }

  // They have no inputs, output or checkpoints yet.
  [[nodiscard]] RunOptions run_options(const std::string& name, const Revision& revision) const;
  // The URLs that get its matches. It must have been checked.
  [[nodiscard]] std::vector<std::string> outputs_of(const std::string& name,
                                                    const Definition& definition) const;

  // Reads the program and its ontologies, and neither events nor knowledge.
  [[nodiscard]] Checked check(const std::string& name, const Revision& revision) const;

 private:
  void check_names(const Definition& definition, Checked& checked) const;

  ServiceOptions options_;
  std::map<std::string, std::string> resources_;
  std::map<std::string, std::vector<std::string>> inputs_;
  std::map<std::string, std::vector<std::string>> outputs_;  // those of every program have no name
};

}  // namespace semcep::engine::service
