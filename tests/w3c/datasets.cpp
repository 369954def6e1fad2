#include "tests/w3c/datasets.h"

#include "kb/store/load.h"
#include "kb/store/snapshot.h"
#include "rdf/quad_printer.h"
#include "tests/support/files.h"
#include "tests/w3c/documents.h"

namespace semcep::tests {
namespace {

using model::Value;

// A store's default graph includes its named ones, and a test's does not. So it takes two stores.
class StoredDataset final : public sparql::Dataset {
 public:
  StoredDataset(const std::vector<std::string>& unnamed, const std::vector<std::string>& named,
                model::TermTable& terms)
      : context_{.terms = terms},
        unnamed_(kb::load_temporary_store(unnamed), context_, "unnamed"),
        named_(kb::load_temporary_store(named), context_, "named") {}

  [[nodiscard]] const sparql::Graph& default_graph() const override { return unnamed_.default_graph(); }
  [[nodiscard]] std::vector<Value> graph_names() const override { return named_.graph_names(); }
  [[nodiscard]] const sparql::Graph* named_graph(Value name) const override {
    return named_.named_graph(name);
  }

 private:
  kb::SourceContext context_;
  kb::Snapshot unnamed_;
  kb::Snapshot named_;
};

// The quads of a file that are in named graphs, or the others.
std::string part_of(const std::string& path, bool is_named) {
  std::string text;
  rdf::QuadPrinter printer(rdf::Syntax::kNQuads);
  rdf::read_file(path, [&](const rdf::Quad& quad) {
    if (quad.graph.has_value() == is_named) printer.append(text, quad);
  });
  return text;
}

std::string as_named_graph(Value file, const model::TermTable& terms) {
  std::string text;
  rdf::QuadPrinter printer(rdf::Syntax::kNQuads);
  rdf::read_file(path_of(file, terms), [&](rdf::Quad quad) {
    quad.graph = {model::TermType::kIri, terms.text(file)};
    printer.append(text, quad);
  });
  return text;
}

}  // namespace

std::unique_ptr<sparql::Dataset> in_memory(const GraphFiles& files, model::TermTable& terms) {
  auto dataset = std::make_unique<MemoryDataset>();
  const auto load = [&](MemoryGraph& graph, Value file) {
    const Description description(path_of(file, terms), terms);
    for (std::size_t at = 0; at < description.triples().size(); ++at) {
      const Value name = description.graphs()[at];
      (name.is_bound() ? dataset->graph(name) : graph).add(description.triples()[at]);
    }
  };
  for (const Value file : files.unnamed) load(dataset->graph(), file);
  for (const Value file : files.named) load(dataset->graph(file), file);
  return dataset;
}

std::unique_ptr<sparql::Dataset> in_stores(const GraphFiles& files, model::TermTable& terms) {
  const ScratchFolder folder;
  std::vector<std::string> unnamed;
  std::vector<std::string> named;
  unnamed.reserve(files.unnamed.size());
  named.reserve(files.named.size());
  for (const Value file : files.unnamed) {
    std::string& path = unnamed.emplace_back(path_of(file, terms));
    if (!path.ends_with(".trig")) continue;
    named.push_back(folder.write(std::to_string(named.size()) + ".nq", part_of(path, true)));
    path = folder.write(std::to_string(unnamed.size()) + ".nt", part_of(path, false));
  }
  for (const Value file : files.named) {
    named.push_back(folder.write(std::to_string(named.size()) + ".nq", as_named_graph(file, terms)));
  }
  return std::make_unique<StoredDataset>(unnamed, named, terms);
}

}  // namespace semcep::tests
