#pragma once

#include <map>
#include <string>

#include "tests/twin/scenario.h"

namespace semcep::twin {

inline constexpr const char* kProgramFile = "program.cep";
inline std::string file_of(const Stream& stream) { return stream.name + ".jsonl"; }

// The program, the knowledge and the inputs, by file name.
std::map<std::string, std::string> files_of(const Scenario& scenario);

std::string time_text(Seconds time);
std::string json(const Value& value);

}  // namespace semcep::twin
