// Where tests find things. Nothing is compiled in, so a packed tree runs on another machine.
#pragma once

#include <string>
#include <string_view>

namespace cw::test {

/// A path under the tree that holds this program's bin/ and lib/: treePath("bin/crosswarp").
std::string treePath(std::string_view relative);

/// A file or folder that cw_test_suite(... DATA ...) names: dataPath("ir/inputs/a.ll") for
/// tests/ir/inputs/a.ll.
std::string dataPath(std::string_view relative);

std::string readText(const std::string& file);

/// A new, empty folder, removed with all that it holds.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Makes a file in it, and the folders on the way. Returns its path.
  std::string write(std::string_view name, std::string_view contents) const; // NOLINT(*-nodiscard)

private:
  std::string path_;
};

} // namespace cw::test
