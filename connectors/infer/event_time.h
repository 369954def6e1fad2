// Which columns give an event its time.
#pragma once

#include <vector>

#include "connectors/infer/cell_table.h"
#include "connectors/infer/time_profile.h"

namespace semcep::connectors {

// From the first rows of `table`: one column, or a date's and a clock's, or none.
std::vector<std::size_t> choose_time_columns(const Survey& survey, CellTable& table,
                                             std::vector<std::string>& doubts);

// The attribute's FORMAT, and what there is to say of its spelling. `remark` goes beside the attribute.
std::string settle_time_format(const TimeProfile::Verdict& verdict, Inference& inference,
                               std::string& remark);

}  // namespace semcep::connectors
