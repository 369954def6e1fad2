// The columns of a file, told from its start and with no declaration.
#pragma once

#include <string>
#include <vector>

#include "connectors/formats/format.h"
#include "connectors/infer.h"

namespace semcep::connectors {

struct SurveyedColumn {
  model::InputColumn source;  // how to read it
  std::string title;          // what the file calls it, if anything
};

struct Survey {
  bool is_json = false;
  std::vector<SurveyedColumn> columns;
  std::vector<Finding> findings;
};

// Both take a sample that is complete, and throw model::DataError if it has no columns.
Survey survey_csv(const Sample& sample);
Survey survey_json(const Sample& sample, Family family);

}  // namespace semcep::connectors
