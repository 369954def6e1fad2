// What the `kb` commands do. Failures throw model::Error.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace semcep::engine {

struct StoreLoad {
  struct Progress {
    std::string file;  // empty while the indexes are written
    std::uint64_t statements = 0;
    std::optional<double> share;
  };
  struct Result {
    std::uint64_t statements = 0;  // read
    std::uint64_t added = 0;       // triples that the store lacked
    std::uint64_t triples = 0;     // in the store now
  };

  std::string store;
  std::vector<std::string> files;
  std::string syntax;  // one of rdf_syntaxes(); empty: each file's extension tells
  std::function<void(const Progress&)> report;
};

std::vector<std::string> rdf_syntaxes();
std::vector<std::string> query_formats();

StoreLoad::Result load_store(const StoreLoad& load);

// `source` is a store or a dump, `query` is SPARQL or `@file`, and `format` one of query_formats().
std::string query_store(const std::string& source, const std::string& query, const std::string& format);

std::string store_info_as_table(const std::string& store);
std::string store_info_as_json(const std::string& store);

}  // namespace semcep::engine
