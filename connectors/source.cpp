#include "connectors/source.h"

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include <glob.h>

#include "connectors/cells/column_reader.h"
#include "connectors/input/text_source.h"
#include "connectors/order/order.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

// A wrong FORMAT or ZONE is reported before any input is waited for.
void check_clauses(const model::Schema& schema, model::TermTable& terms) {
  for (std::size_t attribute = 0; attribute < schema.attributes.size(); ++attribute) {
    if (!schema.attributes[attribute].computed) ColumnReader(schema, attribute, PointHabit::kDecimal, terms);
  }
}

}  // namespace

std::vector<std::string> files_of(const std::string& location) {
  std::error_code ignored;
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
  std::vector<std::string> files;
  for (const std::string& location : std::exchange(options.locations, {})) {
    std::ranges::move(files_of(location), std::back_inserter(files));
  }
  if (files.size() == 1) return open_text_source(files.front(), schema, options, terms);

  // The files share the memory for sorting, and many of them are work enough without parsing ahead in each.
  constexpr std::size_t kFewFiles = 4;
  options.sort_memory /= std::max<std::size_t>(1, files.size());
  if (files.size() > kFewFiles) options.threads = 1;
  std::vector<std::unique_ptr<EventSource>> sources;
  sources.reserve(files.size());
  for (const std::string& file : files) sources.push_back(open_text_source(file, schema, options, terms));
  return merged(std::move(sources), options.batch_size);
}

}  // namespace semcep::connectors
