#include "engine/compile_options.h"

#include "engine/named_source.h"
#include "rdf/reader.h"

namespace semcep::engine {
namespace {

std::vector<std::array<model::Value, 3>> read_triples(const std::string& path, model::TermTable& terms) {
  std::vector<std::array<model::Value, 3>> triples;
  rdf::read_file(path, [&](const rdf::Quad& quad) {
    triples.push_back({terms.intern(quad.subject), terms.intern(quad.predicate), terms.intern(quad.object)});
  });
  return triples;
}

}  // namespace

patterns::CompileOptions compile_options(const std::map<std::string, std::string>& params,
                                         const std::vector<std::string>& knowledge) {
  return {.params = params, .knowledge_names = names_in(knowledge), .read_triples = read_triples};
}

}  // namespace semcep::engine
