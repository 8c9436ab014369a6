#pragma once

#include <string>
#include <vector>

namespace vicinal {

struct Point {
  double x;
  double y;
  /// Half the length of its bar.
  double error = 0;
};

struct Series {
  std::string name;
  std::vector<Point> points = {};
  bool joined = true;
};

struct Plot {
  std::string title = {};
  std::string x_label = {};
  std::string y_label = {};
  /// Names for x = 0, 1, 2 ... If empty, the axis is numbered.
  std::vector<std::string> categories = {};
  std::vector<Series> series = {};
};

std::string as_svg(const Plot& plot);

} // namespace vicinal
