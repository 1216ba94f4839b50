#include "common/paths.hpp"

#include "support/files.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace cw::test {

namespace fs = std::filesystem;

std::string treePath(std::string_view relative) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

std::string dataPath(std::string_view relative) {
  return fs::path(treePath("share/crosswarp-tests")) / relative;
}

std::string readText(const std::string& file) {
  return std::string(asText(readFile(file)));
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "crosswarp-test-XXXXXX") {
  if (!::mkdtemp(path_.data()))
    throw std::system_error(errno, std::generic_category(), path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view contents) const {
  const fs::path file = fs::path(path_) / name;
  fs::create_directories(file.parent_path());
  writeFileAtomically(file, asBytes(contents));
  return file;
}

} // namespace cw::test
