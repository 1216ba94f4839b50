// Layouts for Halide's visualiser. Crosswarp does not feed it, so these only let programs compile.
#pragma once

#include <string>
#include <vector>

namespace Halide::Trace {

struct Point {
  int x = 0, y = 0;
};

struct Label {
  Label(std::string words, Point where = {}, int fade = 0)
      : text(std::move(words)), pos(where), fade_in_frames(fade) {}
  Label(const char* words, Point where = {}, int fade = 0)
      : Label(std::string(words), where, fade) {}
  std::string text;
  Point pos;
  int fade_in_frames;
};

struct FuncConfig {
  float zoom = 1;
  int load_cost = 0, store_cost = 1, color_dim = -1;
  double min = 0, max = 1;
  Point pos;
  std::vector<Point> strides;
  std::vector<Label> labels;
  std::string to_trace_tag() const { return {}; }
};

struct GlobalConfig {
  Point frame_size;
  int timestep = 0, hold_frames = 0;
  bool auto_layout = false;
  std::string to_trace_tag() const { return {}; }
};

} // namespace Halide::Trace
