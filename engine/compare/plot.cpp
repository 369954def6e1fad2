#include "engine/compare/plot.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace semcep::engine::compare {
namespace {

constexpr double kWidth = 480;
constexpr double kLeft = 56;
constexpr double kRight = 460;
constexpr double kTop = 40;
constexpr double kBottom = 240;
constexpr double kLegendTop = 300;
constexpr double kLegendRow = 18;
constexpr std::size_t kMostMarkedPoints = 20;

// Okabe and Ito's colours, which the colour-blind can tell apart. Dashes show lines that coincide.
constexpr std::array<std::string_view, 6> kColours = {"#d55e00", "#0072b2", "#009e73",
                                                      "#000000", "#cc79a7", "#e69f00"};
constexpr std::array<std::string_view, 4> kDashes = {"none", "9 4", "5 4", "2 4"};

// Maps values to pixels, between round ticks that cover them.
class Axis {
 public:
  Axis(double low, double high, double least_step, double first_pixel, double last_pixel)
      : first_pixel_(first_pixel), last_pixel_(last_pixel) {
    const double rough = std::max(least_step, high > low ? (high - low) / 7 : 1);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * decade >= rough) step_ = factor * decade;
    }
    first_ = std::lround(std::floor(low / step_));
    last_ = std::max(first_ + 1, std::lround(std::ceil(high / step_)));
  }

  [[nodiscard]] double pixel(double value) const {
    const double share = (value / step_ - static_cast<double>(first_)) / static_cast<double>(last_ - first_);
    return first_pixel_ + share * (last_pixel_ - first_pixel_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (long tick = first_; tick <= last_; ++tick) values.push_back(static_cast<double>(tick) * step_);
    return values;
  }

 private:
  double first_pixel_;
  double last_pixel_;
  double step_ = 1;
  long first_ = 0;
  long last_ = 1;
};

std::pair<double, double> range_of(const Plot& plot, double Point::*coordinate) {
  std::vector<double> values;
  for (const Line& line : plot.lines)
    std::ranges::transform(line.points, std::back_inserter(values), coordinate);
  if (values.empty()) return {};
  return {std::ranges::min(values), std::ranges::max(values)};
}

std::string tick_label(double value) {
  for (const auto& [unit, letter] : {std::pair(1e9, 'G'), {1e6, 'M'}, {1e3, 'k'}}) {
    if (std::abs(value) >= unit) return fmt::format("{:g}{}", value / unit, letter);
  }
  return fmt::format("{:g}", value);
}

std::string text_at(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escaped(text));
}

std::string grid(const Axis& x, const Axis& y) {
  std::string svg;
  for (const double tick : y.ticks()) {
    svg += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="{}"/>)", kLeft, y.pixel(tick), kRight,
                       tick == 0 ? "#777" : "#ddd");
    svg += text_at(kLeft - 8, y.pixel(tick) + 4, "end", tick_label(tick));
  }
  for (const double tick : x.ticks()) svg += text_at(x.pixel(tick), kBottom + 18, "middle", tick_label(tick));
  return svg;
}

std::string drawn(const Line& line, const Axis& x, const Axis& y, double legend_y) {
  const std::string_view colour = kColours[line.style % kColours.size()];
  std::string points;
  std::string marks;
  for (const Point& point : line.points) {
    points += fmt::format("{:.1f},{:.1f} ", x.pixel(point.x), y.pixel(point.y));
    if (line.points.size() > kMostMarkedPoints) continue;
    marks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", x.pixel(point.x),
                         y.pixel(point.y), colour);
  }
  return fmt::format(R"(<g fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}">)"
                     R"(<polyline points="{}"/><path d="M{} {}h32"/></g>{}{})",
                     colour, kDashes[line.style % kDashes.size()], points, kLeft, legend_y, marks,
                     text_at(kLeft + 40, legend_y + 4, "start", line.name));
}

}  // namespace

std::string as_svg(const Plot& plot) {
  const auto [x_low, x_high] = range_of(plot, &Point::x);
  const auto [y_low, y_high] = range_of(plot, &Point::y);
  const Axis x(x_low, x_high, 1, kLeft, kRight);
  const Axis y(std::min(0.0, y_low), std::max(0.0, y_high), 0, kBottom, kTop);

  std::string body = grid(x, y) + text_at((kLeft + kRight) / 2, kBottom + 38, "middle", plot.x_label);
  double legend_y = kLegendTop;
  for (const Line& line : plot.lines) {
    body += drawn(line, x, y, legend_y);
    legend_y += kLegendRow;
  }
  return fmt::format(
      R"(<svg viewBox="0 0 {0} {1}" width="{0}" role="img" font-family="sans-serif" font-size="12">)"
      R"(<title>{2}</title><text x="{3}" y="20" font-size="14" font-weight="bold">{2}</text>{4}</svg>)"
      "\n",
      kWidth, legend_y, escaped(plot.title), kLeft, body);
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += c;
    }
  }
  return safe;
}

}  // namespace semcep::engine::compare
