#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "connectors/cells/cell.h"
#include "model/byte_reader.h"

namespace semcep::connectors {

bool is_utf8(std::string_view text);

// True if it is no UTF-8 and would be garbled as Windows-1252, as Cyrillic or Japanese code pages would.
bool is_in_unknown_encoding(std::string_view text);
inline constexpr Problem kUnknownEncoding{
    "is in neither UTF-8 nor Windows-1252",
    "save the file as UTF-8, or convert it: iconv -f ENCODING -t UTF-8"};

// The text itself if it is UTF-8; else it is taken as Windows-1252, which includes Latin-1.
std::string as_utf8(std::string_view text);

// Its first `size` bytes, or all if it has fewer.
std::string read_start(model::ByteReader& bytes, std::size_t size);

// Drops a byte order mark, and turns UTF-16 into UTF-8. Other bytes pass unchanged.
std::unique_ptr<model::ByteReader> decode_text(std::unique_ptr<model::ByteReader> bytes, std::string name);

}  // namespace semcep::connectors
