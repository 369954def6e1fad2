#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "connectors/formats/csv_scanner.h"
#include "connectors/formats/format.h"

namespace semcep::connectors {

struct CsvTable {
  CsvDialect dialect;
  std::string header;                     // as it was written; empty if there is none
  std::size_t width = 1;                  // the fields of the header, or of the first row
  std::size_t least_width = 1;            // a row may lack the nameless columns at the end
  std::size_t most_width = SIZE_MAX;      // or have empty fields after the last column
  std::vector<std::size_t> columns;       // for each input, counted from 0
  std::string_view width_from = "first";  // as messages call it, where there is no header
};

std::unique_ptr<Format> make_csv_format(CsvTable table);

}  // namespace semcep::connectors
