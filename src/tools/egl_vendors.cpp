#include "tools/egl_vendors.hpp"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace cw::tools {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pathsIn(const char* variable, const char* otherwise) {
  const char* given = std::getenv(variable);
  std::istringstream list(given ? given : otherwise);
  std::vector<fs::path> paths;
  for (std::string path; std::getline(list, path, ':');)
    paths.emplace_back(path);
  return paths;
}

std::vector<fs::path> vendorFiles() {
  std::vector<fs::path> files = pathsIn("__EGL_VENDOR_LIBRARY_FILENAMES", "");
  if (!files.empty())
    return files;
  for (const fs::path& folder : pathsIn("__EGL_VENDOR_LIBRARY_DIRS",
                                        "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d")) {
    std::error_code ignored;
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder, ignored), {}))
      if (file.extension() == ".json")
        files.push_back(file);
  }
  return files;
}

} // namespace

std::vector<EglVendor> systemEglVendors() {
  std::vector<EglVendor> vendors;
  for (const fs::path& file : vendorFiles()) {
    const nlohmann::json vendor = nlohmann::json::parse(std::ifstream(file), nullptr, false);
    const nlohmann::json::json_pointer path("/ICD/library_path");
    const std::string library =
        vendor.contains(path) && vendor[path].is_string() ? vendor[path] : "";
    if (!library.empty() && !library.ends_with("libEGL_crosswarp.so"))
      vendors.push_back({file, library});
  }
  return vendors;
}

} // namespace cw::tools
