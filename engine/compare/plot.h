// Line plots as SVG elements.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace semcep::engine::compare {

struct Point {
  double x = 0;
  double y = 0;
};

struct Line {
  std::string name;
  std::size_t style = 0;  // equal numbers look alike in every plot
  std::vector<Point> points;
};

struct Plot {
  std::string title;
  std::string x_label;  // x counts something, so its ticks are whole numbers
  std::vector<Line> lines;
};

std::string as_svg(const Plot& plot);

// Text as it may stand in HTML or SVG, also in a quoted attribute.
std::string escaped(std::string_view text);

}  // namespace semcep::engine::compare
