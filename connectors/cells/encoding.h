#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/byte_reader.h"

namespace semcep::connectors {

bool is_utf8(std::string_view text);

// The text itself if it is UTF-8; else it is taken as Windows-1252, which includes Latin-1.
std::string as_utf8(std::string_view text);

// Drops a byte order mark, and turns UTF-16 into UTF-8. Other bytes pass unchanged.
std::unique_ptr<model::ByteReader> decode_text(std::unique_ptr<model::ByteReader> bytes, std::string name);

}  // namespace semcep::connectors
