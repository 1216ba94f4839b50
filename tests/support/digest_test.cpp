#include "support/digest.hpp"

#include <gmock/gmock.h>

namespace cw::test {
namespace {

TEST(Digest, IsBlake3) {
  EXPECT_EQ(digest(asBytes("")),
            "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262");
  EXPECT_EQ(digest(asBytes("abc")),
            "6437b3ac38465133ffb63b75273a8db548c558465d79db03fd359c6cd5bd9d85");
}

TEST(Digest, DependsOnWherePartsEnd) {
  EXPECT_EQ(digest({"ab", "c"}), digest({"ab", "c"}));
  EXPECT_NE(digest({"ab", "c"}), digest({"a", "bc"}));
  EXPECT_NE(digest({"ab", "c"}), digest({"ab", "c", ""}));
  EXPECT_NE(digest({"", "a"}), digest({"a", ""}));
}

TEST(Digest, TheCoreHasABuildId) {
  EXPECT_THAT(buildId(), testing::MatchesRegex("[0-9a-f]{16,}"));
}

} // namespace
} // namespace cw::test
