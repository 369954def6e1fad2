// SHA-256, in hexadecimal digits.
#pragma once

#include <string>
#include <string_view>

namespace semcep::connectors {

// Of a file's bytes. Empty unless it is a regular file that can be read.
std::string digest_of_file(const std::string& path);

// An HMAC: only who has `secret` can make it.
std::string seal_of(std::string_view bytes, std::string_view secret);
bool has_seal(std::string_view bytes, std::string_view secret, std::string_view seal);

}  // namespace semcep::connectors
