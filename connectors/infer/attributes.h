#pragma once

#include <string>
#include <vector>

#include "connectors/infer/survey.h"

namespace semcep::connectors {

// Reads all cells of the files, and gives `inference` an attribute for each column that can have one.
void infer_attributes(const std::vector<std::string>& files, const Survey& survey, Inference& inference);

}  // namespace semcep::connectors
