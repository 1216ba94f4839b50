#include "common/paths.hpp"
#include "ir/pass_checks.hpp"

#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Every run compiles afresh, and leaves the user's cache alone. Programs that it starts inherit
  // this. It comes first because listing the tests' devices reads the settings.
  const cw::test::TemporaryFolder cache;
  ::setenv("CROSSWARP_CACHE_DIR", cache.path().c_str(), /*replace=*/1);
  cw::ir::verifyEveryPass();

  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
