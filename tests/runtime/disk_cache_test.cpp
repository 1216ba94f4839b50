#include "common/paths.hpp"
#include "support/disk_cache.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace cw {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLimit = 256 << 10;

Bytes valueFor(int key) {
  return Bytes(3000 + (key % 7 * 1000), static_cast<std::byte>(key));
}

std::uintmax_t storedBytes(const std::string& folder) {
  std::uintmax_t total = 0;
  for (const auto& entry : fs::directory_iterator(folder + "/entries"))
    total += entry.file_size();
  return total;
}

TEST(DiskCache, AnyDamageIsAMissUntilTheEntryIsPutAgain) {
  const test::TemporaryFolder folder;
  const DiskCache cache(folder.path(), kLimit);
  const Bytes value = copyOf(asBytes("compiled code"));
  cache.put("key", value);
  EXPECT_FALSE(cache.get("other key"));

  const fs::path file = *fs::directory_iterator(folder.path() + "/entries");
  const Bytes whole = readFile(file);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    Bytes flipped = whole;
    flipped[at] ^= std::byte{1};
    writeFileAtomically(file, flipped);
    EXPECT_FALSE(cache.get("key")) << "flipped " << at;
    writeFileAtomically(file, ByteView(whole).first(at));
    EXPECT_FALSE(cache.get("key")) << "cut at " << at;
  }
  cache.put("key", value);
  EXPECT_EQ(cache.get("key"), value);
}

TEST(DiskCache, StaysWithinItsLimitAndSparesOtherFiles) {
  const test::TemporaryFolder folder;
  const std::string other = folder.write("entries/notes.txt", "mine");
  const DiskCache cache(folder.path(), kLimit);
  for (int key = 0; key < 200; ++key) {
    cache.put(std::to_string(key), valueFor(key));
    ASSERT_LE(storedBytes(folder.path()), kLimit);
  }
  EXPECT_FALSE(cache.get("0"));
  EXPECT_EQ(test::readText(other), "mine");
}

TEST(DiskCache, EvictsWhatWasUsedLeastRecently) {
  const test::TemporaryFolder folder;
  const DiskCache cache(folder.path(), kLimit);
  cache.put("used", valueFor(0));
  for (int key = 1; key < 100; ++key) {
    for (const auto& entry : fs::directory_iterator(folder.path() + "/entries"))
      fs::last_write_time(entry, entry.last_write_time() - std::chrono::minutes(1));
    ASSERT_EQ(cache.get("used"), valueFor(0)) << key;
    cache.put(std::to_string(key), valueFor(key));
  }
  EXPECT_FALSE(cache.get("1"));
}

TEST(DiskCache, RacingWritersAndEvictionsNeverGiveAWrongValue) {
  const test::TemporaryFolder folder;
  const auto churn = [&](int stride) {
    const DiskCache cache(folder.path(), kLimit);
    for (int step = 0; step < 200; ++step) {
      const int key = step * stride % 61;
      if (const std::optional<Bytes> found = cache.get(std::to_string(key)))
        EXPECT_EQ(found, valueFor(key));
      else
        cache.put(std::to_string(key), valueFor(key));
    }
  };
  const std::array threads{std::jthread(churn, 1), std::jthread(churn, 1), std::jthread(churn, 7)};
}

TEST(DiskCache, AFolderThatCannotBeMadeHoldsNothing) {
  const test::TemporaryFolder folder;
  const DiskCache cache(folder.write("file", "") + "/cache", kLimit);
  cache.put("key", valueFor(1));
  EXPECT_FALSE(cache.get("key"));
}

} // namespace
} // namespace cw
