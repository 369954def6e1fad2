#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/packed_graph.h"
#include "model/time.h"
#include "rdf/statements.h"

namespace semcep::connectors {

// Where something stands in its input.
struct Record {
  std::uint64_t line = 0;
  std::string_view text;
};

// Takes what an Assembler finds, in the order of the input.
class AssemblySink {
 public:
  virtual ~AssemblySink() = default;

  // `graph` is not finished yet.
  virtual void event(model::Time time, model::GraphPacker& graph, const Record& record) = 0;
  virtual void heartbeat(model::Time time) = 0;
  virtual void reject(const Record& record, const std::string& reason, const std::string& hint) = 0;
  // A triple of the default graph that gives no time.
  virtual void pass_over(const Record& record) = 0;
};

// Pairs each named graph with the time just before or after it.
class Assembler {
 public:
  // Without `packs`, the graphs that the sink gets mean nothing.
  Assembler(std::string time_property, bool packs, AssemblySink& sink)
      : time_property_(std::move(time_property)), packs_(packs), sink_(sink) {}

  // Where `is_line`, the graph may go on in the next statement.
  void add(const rdf::Statement& statement, bool is_line);
  // Nothing that comes later belongs to what it holds.
  void finish();

  // Of the event that is not whole yet.
  [[nodiscard]] std::optional<model::Time> pending_time() const { return time_; }
  [[nodiscard]] Record pending_record() const { return {line_, text_}; }

 private:
  enum class Graph : std::uint8_t { kAbsent, kOpen, kClosed };

  void add_to_graph(const rdf::Quad& quad, const rdf::Statement& statement);
  void add_time(const rdf::Quad& quad, const rdf::Statement& statement);
  void close_graph();
  void turn_to(const model::TermView& name, const rdf::Statement& statement);
  [[nodiscard]] bool is_named(const model::TermView& name) const {
    return name.type == name_type_ && name.text == name_;
  }
  [[nodiscard]] bool has_time() const { return time_ || !bad_time_.empty(); }
  [[nodiscard]] std::string shown_name() const;

  std::string time_property_;
  bool packs_;
  AssemblySink& sink_;

  model::TermType name_type_ = model::TermType::kIri;
  std::string name_;
  Graph graph_ = Graph::kAbsent;
  model::GraphPacker packer_;
  std::optional<model::Time> time_;
  std::string bad_time_;  // as N-Triples
  std::uint64_t line_ = 0;
  std::string text_;
  bool has_statement_ = false;  // `text_` has the one at hand
};

}  // namespace semcep::connectors
