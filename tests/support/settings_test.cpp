#include "common/errors.hpp"
#include "support/child.hpp"
#include "support/settings.hpp"

namespace cw::test {
namespace {

TEST(Settings, EachVariableFillsItsOwnField) {
  inChild([] {
    for (const SettingInfo& setting : settingTable())
      setVariable(setting.name, setting.name);
    EXPECT_EQ(settings().device, "CROSSWARP_DEVICE");
    EXPECT_EQ(settings().cpu, "CROSSWARP_CPU");
    EXPECT_EQ(settings().cacheDir, "CROSSWARP_CACHE_DIR");
    EXPECT_EQ(settings().trace, "CROSSWARP_TRACE");
    EXPECT_EQ(settings().check, "CROSSWARP_CHECK");
    EXPECT_EQ(settings().dump, "CROSSWARP_DUMP");
  });
}

TEST(Settings, AreReadOnce) {
  inChild([] {
    setVariable("CROSSWARP_DEVICE", "cpu");
    EXPECT_EQ(settings().device, "cpu");
    setVariable("CROSSWARP_DEVICE", "cuda");
    EXPECT_EQ(settings().device, "cpu");
  });
}

TEST(Settings, TheDefaultCacheFollowsTheXdgRules) {
  const auto expectCache = [](const char* caches, const char* home, const char* expected) {
    inChild([=] {
      setVariable("CROSSWARP_CACHE_DIR", "");
      setVariable("XDG_CACHE_HOME", caches);
      setVariable("HOME", home);
      EXPECT_EQ(settings().cacheDir, expected);
    });
  };
  expectCache("/caches", "/home/a", "/caches/crosswarp");
  expectCache("relative", "/home/a", "/home/a/.cache/crosswarp");
  expectCache("", "/home/a", "/home/a/.cache/crosswarp");
  expectCache("", "", "");
}

TEST(Settings, TheCheckerChoosesTheCpu) {
  inChild([] {
    setVariable("CROSSWARP_DEVICE", "");
    setVariable("CROSSWARP_CHECK", "1");
    EXPECT_EQ(settings().device, "cpu");
  });
}

} // namespace
} // namespace cw::test
