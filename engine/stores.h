// What the `kb` commands do. Failures throw model::Error.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/run.h"

namespace semcep::engine {

struct StoreLoad {
  struct Result {
    static constexpr std::size_t kSkipsShown = 5;

    std::uint64_t statements = 0;          // read
    std::uint64_t added = 0;               // triples that the store lacked
    std::uint64_t triples = 0;             // in the store now
    std::uint64_t skipped = 0;             // lines
    std::vector<std::string> first_skips;  // each as `file:line: cause`
  };

  std::string store;
  std::vector<std::string> files;
  std::string syntax;  // one of rdf_syntaxes(); empty: each file's extension tells
  bool lenient = false;
  std::function<void(const RunProgress&)> report;
  std::function<void()> before_waiting;     // for another writer
  const std::atomic<bool>* stop = nullptr;  // once set, the load fails unless it is already committing
};

// A statement is a triple in one graph.
struct StoreChange {
  std::uint64_t inserted = 0;  // statements
  std::uint64_t deleted = 0;   // statements
  std::uint64_t triples = 0;   // in the store now
};

std::vector<std::string> rdf_syntaxes();
std::vector<std::string> dump_syntaxes();
std::vector<std::string> query_formats();

StoreLoad::Result load_store(const StoreLoad& load);

// `source` is a store or a dump, `query` is SPARQL or `@file`, and `format` one of query_formats().
std::string query_store(const std::string& source, const std::string& query, const std::string& format);

// `update` is SPARQL Update or `@file`. All of it is applied, or none.
StoreChange update_store(const std::string& store, const std::string& update,
                         const std::function<void()>& before_waiting = {});

// Hands the store's content to `write` in pieces, until that returns false. `syntax` is one of
// dump_syntaxes().
void dump_store(const std::string& store, const std::string& syntax,
                const std::function<bool(std::string_view)>& write);

std::string store_info_as_table(const std::string& store);
std::string store_info_as_json(const std::string& store);

}  // namespace semcep::engine
