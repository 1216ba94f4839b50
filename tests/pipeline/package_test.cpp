// Builds tests/pipeline/project as its user would.
#include "common/paths.hpp"
#include "pipeline/helpers.hpp"

namespace cw::test {
namespace {

TEST(Package, BuildsStaticLibrariesWithAGenerator) {
#if __has_feature(thread_sanitizer)
  GTEST_SKIP() << "a generator that g++ links would load TSan too late";
#endif
  const TemporaryFolder folder;
  const auto run = [&](const std::string& command) {
    const std::string log = folder.path() + "/log";
    const std::string line = "cd '" + folder.path() + "' && (" + command + ") >log 2>&1";
    const int status = std::system(line.c_str()); // NOLINT(bugprone-command-processor)
    return readText(log) + (status == 0 ? "" : "(failed)");
  };
  const std::string built =
      run("cmake -G Ninja '-DHalide_DIR=" + treePath("lib/crosswarp/cmake/Halide") + "' '" +
          dataPath("pipeline/project") + "' && ninja");
  ASSERT_FALSE(built.ends_with("(failed)")) << built;

  const std::string said = run("./run");
  EXPECT_TRUE(contains(said, "on the device: 1\n0 -5 1199\n0 -5 1131\nthe last row\n"));
  EXPECT_TRUE(contains(
      said,
      "needs 'input' over [0, 40] x [0, 29], but it holds only [0, 39] x [0, 29]\n-4 offset\n"));
  EXPECT_TRUE(contains(said, "1 from -9, for 480 rows\n"));
#ifdef __x86_64__
  EXPECT_TRUE(contains(said, __builtin_cpu_supports("avx512vbmi") ? "lanes 64" : "lanes 17"));
#endif
  EXPECT_TRUE(contains(readText(folder.path() + "/scale_gpu.schedule.h"), ".gpu_blocks("));
  EXPECT_TRUE(contains(run("./scale.generator -g scale -o . target=host gain=11"),
                       "not in the range of 'gain'"));
  EXPECT_TRUE(
      contains(run("./scale.generator -g scale -o . target=x86-32-windows"), "another system's"));
}

} // namespace
} // namespace cw::test
