#include "cli/quantity.h"

#include <charconv>
#include <cmath>
#include <string>

#include "model/text.h"

namespace semcep::cli {
namespace {

constexpr double kLargestExact = 0x1p53;

// Removes the number at the start of `text`.
std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

// A number and at most one of k, M, G and T, each `base` times the one before.
std::optional<double> parse_scaled(std::string_view text, double base) {
  auto number = take_number(text);
  text = model::trimmed(text);
  if (!number || text.size() > 1) return std::nullopt;
  if (!text.empty()) {
    const auto power = std::string_view("kmgt").find(model::to_lower(text[0]));
    if (power == std::string_view::npos) return std::nullopt;
    *number *= std::pow(base, static_cast<double>(power + 1));
  }
  return *number < kLargestExact ? number : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> parse_count(std::string_view text) {
  const auto number = parse_scaled(text, 1000);
  if (!number) return std::nullopt;
  const double whole = std::round(*number);
  if (std::abs(*number - whole) > whole * 1e-15) return std::nullopt;  // `4.1M` is not exact in binary
  return static_cast<std::uint64_t>(whole);
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  std::string scaled = model::lowered(text);
  if (scaled.ends_with('b')) scaled.resize(scaled.size() - (scaled.ends_with("ib") ? 2 : 1));
  const auto number = parse_scaled(scaled, 1024);
  if (!number || *number < 1) return std::nullopt;
  return static_cast<std::uint64_t>(*number);
}

std::optional<double> parse_positive(std::string_view text) {
  const auto number = take_number(text);
  return number && *number > 0 && text.empty() ? number : std::nullopt;
}

}  // namespace semcep::cli
