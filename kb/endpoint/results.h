// Reads the SPARQL 1.1 results formats, JSON and XML.
#pragma once

#include <span>
#include <stdexcept>
#include <string>

#include "model/table.h"
#include "model/term_table.h"

namespace semcep::kb::endpoint {

struct MalformedResults : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ResultsOptions {
  std::span<const std::string> columns;  // the variables that were asked for
  std::string blank_prefix;
  bool from_virtuoso = false;  // its JSON also gives it away
};

struct Results {
  model::Table rows;
  // Virtuoso has spellings of its own, such as `1` for true, which are put right. It also rounds doubles.
  bool from_virtuoso = false;
};

// The first character tells the format. Anything but a whole document with just these columns throws.
Results read_results(const std::string& body, const ResultsOptions& options, model::TermTable& terms);

}  // namespace semcep::kb::endpoint
