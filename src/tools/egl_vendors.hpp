#pragma once

#include <string>
#include <vector>

namespace cw::tools {

struct EglVendor {
  std::string file;
  std::string library;
};

/// Those that libglvnd would load, but for ours, in its order.
std::vector<EglVendor> systemEglVendors();

} // namespace cw::tools
