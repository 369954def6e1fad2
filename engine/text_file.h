#pragma once

#include <string>
#include <string_view>

namespace semcep::engine {

// A small file that a call names, without its byte order mark. `what` it should be is for messages: "a
// query". Throws model::UsageError.
std::string read_text_file(const std::string& path, std::string_view what);

}  // namespace semcep::engine
