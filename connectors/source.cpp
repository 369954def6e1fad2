#include "connectors/source.h"

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include <glob.h>

#include "connectors/cells/column_reader.h"
#include "connectors/graphs/graph_source.h"
#include "connectors/input/text_source.h"
#include "connectors/order/order.h"
#include "connectors/url.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

// A wrong FORMAT or ZONE is reported before any input is waited for.
void check_clauses(const model::Schema& schema, model::TermTable& terms) {
  for (std::size_t attribute = 0; attribute < schema.attributes.size(); ++attribute) {
    if (!schema.attributes[attribute].computed) ColumnReader(schema, attribute, PointHabit::kDecimal, terms);
  }
}

// Each takes a descriptor or two, and about a megabyte.
constexpr std::size_t kMostOpenFiles = 200;

bool is_regular_file(const std::string& location) {
  std::error_code ignored;
  return location != "-" && std::filesystem::is_regular_file(location, ignored);
}

std::unique_ptr<EventSource> open_each(SourceOptions options, model::TermTable& terms, const auto& open) {
  std::vector<std::string> files;
  for (const std::string& location : std::exchange(options.locations, {})) {
    std::ranges::move(files_of(location), std::back_inserter(files));
  }
  if (files.size() == 1) return open(files.front(), options, FilePlace{0, 1});
  if (files.size() > kMostOpenFiles && std::ranges::all_of(files, is_regular_file)) {
    const auto open_one = [=](std::size_t index) {
      return open(files[index], options, FilePlace{index, files.size()});
    };
    return sorted(in_turn(files.size(), open_one), options, terms);
  }

  // The files share the memory for sorting, and many of them are work enough without parsing ahead in each.
  constexpr std::size_t kFewFiles = 4;
  options.sort_memory /= std::max<std::size_t>(1, files.size());
  if (files.size() > kFewFiles) options.threads = 1;
  std::vector<std::unique_ptr<EventSource>> sources;
  sources.reserve(files.size());
  for (const std::string& file : files)
    sources.push_back(open(file, options, FilePlace{sources.size(), files.size()}));
  return merged(std::move(sources), options.batch_size);
}

}  // namespace

std::vector<std::string> files_of(const std::string& location) {
  if (is_url(location)) return {location};
  std::error_code ignored;
  if (location != "-" && std::filesystem::is_directory(location, ignored)) {
    throw model::DataError(
        "cannot read " + location + ": it is a folder",
        "name its files with a pattern in quotes: '" + (std::filesystem::path(location) / "*.csv'").string());
  }
  if (location.find_first_of("*?[") == std::string::npos || std::filesystem::exists(location, ignored))
    return {location};
  glob_t found{};
  const bool any = glob(location.c_str(), GLOB_NOSORT, nullptr, &found) == 0;
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + (any ? found.gl_pathc : 0));
  globfree(&found);
  if (files.empty()) throw model::DataError("no file matches " + location);
  std::ranges::sort(files);
  return files;
}

std::unique_ptr<EventSource> open_source(const model::Schema& schema, SourceOptions options,
                                         model::TermTable& terms) {
  check_clauses(schema, terms);
  return open_each(std::move(options), terms,
                   [&schema, &terms](const std::string& file, const SourceOptions& own, FilePlace) {
                     return open_text_source(file, schema, own, terms);
                   });
}

std::unique_ptr<EventSource> open_rdf_source(const model::Schema& schema, const std::string& stream_iri,
                                             const std::string& time_property, SourceOptions options,
                                             model::TermTable& terms) {
  const GraphStream stream{schema.attributes.size(), stream_iri, time_property};
  return open_each(std::move(options), terms,
                   [stream, &terms](const std::string& file, const SourceOptions& own, FilePlace place) {
                     return open_graph_source(file, place, stream, own, terms);
                   });
}

}  // namespace semcep::connectors
