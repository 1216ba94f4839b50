#include "common/paths.hpp"
#include "support/child.hpp"
#include "support/disk_cache.hpp"
#include "support/files.hpp"

#include <chrono>
#include <list>

namespace cw::test {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLimit = std::uint64_t{64} * 4096;

/// A little under two blocks, and different for each `n`.
Bytes valueNumber(int n) {
  return Bytes(8000 + n % 100, static_cast<std::byte>(n));
}

class Cache : public testing::Test {
protected:
  [[nodiscard]] std::vector<fs::path> entries() const {
    return {fs::directory_iterator(path + "/entries"), {}};
  }

  [[nodiscard]] std::uint64_t totalBytes() const {
    std::uint64_t total = 0;
    for (const fs::path& entry : entries())
      total += fs::file_size(entry);
    return total;
  }

  void letAnHourPass() const {
    for (const fs::path& entry : entries())
      fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::hours(1));
  }

  const TemporaryFolder folder;
  const std::string path = folder.path() + "/not yet/créé";
  const DiskCache cache{path, kLimit};
};

TEST_F(Cache, KeepsValuesByKeyBetweenProcesses) {
  const std::string binaryKey("../a\0b", 6);
  inChild([&] {
    cache.put(binaryKey, valueNumber(1));
    cache.put("../a", valueNumber(2));
    cache.put("../a", valueNumber(3));
    cache.put("", {});
  });
  EXPECT_EQ(cache.get(binaryKey), valueNumber(1));
  EXPECT_EQ(cache.get("../a"), valueNumber(3));
  EXPECT_EQ(cache.get(""), Bytes());
  EXPECT_EQ(cache.get("other"), std::nullopt);
}

TEST_F(Cache, AnyDamageIsAMissAndCanBeRepaired) {
  const ByteView value = asBytes("compiled code");
  cache.put("key", value);
  const fs::path entry = entries().at(0);
  const Bytes whole = readFile(entry);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    Bytes damaged = whole;
    damaged[i] ^= std::byte{1};
    writeFileAtomically(entry, damaged);
    EXPECT_EQ(cache.get("key"), std::nullopt) << "with byte " << i << " changed";
    writeFileAtomically(entry, ByteView(whole).first(i));
    EXPECT_EQ(cache.get("key"), std::nullopt) << "cut to " << i << " bytes";
  }
  cache.put("key", value);
  EXPECT_EQ(cache.get("key"), copyOf(value));
}

TEST_F(Cache, AnEntryUnderAnothersNameIsAMiss) {
  cache.put("a", valueNumber(1));
  const Bytes first = readFile(entries().at(0));
  cache.put("b", valueNumber(2));
  for (const fs::path& entry : entries())
    writeFileAtomically(entry, first);
  EXPECT_EQ(cache.get("a"), valueNumber(1));
  EXPECT_EQ(cache.get("b"), std::nullopt);
}

TEST_F(Cache, StaysWithinItsLimitAndKeepsWhatIsUsed) {
  for (int n = 0; n < 100; ++n) {
    cache.put(std::to_string(n), valueNumber(n));
    ASSERT_LE(totalBytes(), kLimit);
    letAnHourPass();
    ASSERT_EQ(cache.get("0"), valueNumber(0));
  }
  EXPECT_EQ(cache.get("1"), std::nullopt);
  EXPECT_EQ(cache.get("99"), valueNumber(99));
  EXPECT_GT(totalBytes(), kLimit / 2);
}

TEST_F(Cache, AHugeValueDoesNotDisplaceTheRest) {
  cache.put("small", valueNumber(1));
  cache.put("huge", Bytes(kLimit));
  EXPECT_EQ(cache.get("small"), valueNumber(1));
  EXPECT_EQ(cache.get("huge"), std::nullopt);
}

TEST_F(Cache, LeavesOtherFilesAlone) {
  const std::string other = folder.write("not yet/créé/entries/notes.txt", "mine");
  letAnHourPass();
  for (int n = 0; n < 100; ++n)
    cache.put(std::to_string(n), valueNumber(n));
  EXPECT_EQ(readText(other), "mine");
}

TEST_F(Cache, HoldsNothingWithoutAUsableFolder) {
  for (const std::string& place : {std::string(), folder.write("file", "") + "/cache"}) {
    const DiskCache unusable(place, kLimit);
    unusable.put("key", valueNumber(1));
    EXPECT_EQ(unusable.get("key"), std::nullopt);
  }
}

TEST_F(Cache, ARelativeFolderStaysWhereItWas) {
  inChild([&] {
    fs::current_path(folder.path());
    const DiskCache relative("not yet/créé", kLimit);
    fs::current_path(fs::path(folder.write("elsewhere/file", "")).parent_path());
    relative.put("key", valueNumber(1));
  });
  EXPECT_EQ(cache.get("key"), valueNumber(1));
}

TEST_F(Cache, ManyProcessesNeverSeeAWrongValue) {
  std::list<Child> children;
  for (int process = 0; process < 16; ++process)
    children.emplace_back([&] {
      for (int step = 0; step < 100; ++step) {
        const int n = (step * 7 + process) % 60;
        if (const std::optional<Bytes> found = cache.get(std::to_string(n)))
          ASSERT_EQ(found, valueNumber(n));
        else
          cache.put(std::to_string(n), valueNumber(n));
      }
    });
  children.clear();
  // Writers do not wait for one that is evicting, so it is the next write that restores the limit.
  cache.put("last", valueNumber(0));
  EXPECT_LE(totalBytes(), kLimit);
}

TEST_F(Cache, TheSharedOneFollowsTheSettings) {
  for (const bool dumping : {true, false}) {
    inChild([&] {
      setVariable("CROSSWARP_CACHE_DIR", path);
      setVariable("CROSSWARP_DUMP", dumping ? folder.path() : "");
      diskCache().put("key", valueNumber(1));
    });
    EXPECT_EQ(cache.get("key").has_value(), !dumping);
  }
}

} // namespace
} // namespace cw::test
