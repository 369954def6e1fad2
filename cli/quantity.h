#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace semcep::cli {

// `500`, `10k`, `2.5M`, `1G`: powers of 1,000. Empty unless it is a whole number below 2^53.
std::optional<std::uint64_t> parse_count(std::string_view text);

// `4096`, `512MB`, `1.5G`, `64KiB`: powers of 1,024. Empty unless it is at least one byte.
std::optional<std::uint64_t> parse_size(std::string_view text);

// Empty unless it is a finite number above zero.
std::optional<double> parse_positive(std::string_view text);

}  // namespace semcep::cli
