// The disk cache when the disk, a writer or another user lets it down.
#include "common/paths.hpp"
#include "support/child.hpp"
#include "support/disk_cache.hpp"

#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <fstream>

namespace cw::test {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kLimit = 64 << 20;

/// Gives this process mounts of its own, and puts a disk of 64 KiB at `folder`.
bool mountSmallDisk(const std::string& folder) {
  const uid_t user = ::geteuid();
  const gid_t group = ::getegid();
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
    return false;
  std::ofstream("/proc/self/setgroups") << "deny";
  std::ofstream("/proc/self/uid_map") << "0 " + std::to_string(user) + " 1";
  std::ofstream("/proc/self/gid_map") << "0 " + std::to_string(group) + " 1";
  return ::mount("tmpfs", folder.c_str(), "tmpfs", 0, "size=64k,mode=700") == 0;
}

class CacheFaults : public testing::Test {
protected:
  [[nodiscard]] std::vector<fs::path> entries() const {
    return {fs::directory_iterator(path + "/entries"), {}};
  }

  void onSmallDisk(const std::function<void()>& body) const {
    const std::string refusal = folder.path() + "/cannot mount";
    inChild([&] {
      if (mountSmallDisk(folder.path()))
        body();
      else
        std::ofstream(refusal) << '\n';
    });
    if (fs::exists(refusal))
      GTEST_SKIP() << "this system lets no user mount a disk in a namespace";
  }

  const TemporaryFolder folder;
  const std::string path = folder.path() + "/cache";
  const DiskCache cache{path, kLimit};
  const Bytes small = copyOf(asBytes("compiled code"));
  const Bytes large = Bytes(4 << 20, std::byte{7});
};

TEST_F(CacheFaults, AFullDiskKeepsWhatItHadAndNoPartOfTheRest) {
  onSmallDisk([&] {
    cache.put("a", small);
    cache.put("a", large);
    cache.put("b", large);
    EXPECT_EQ(cache.get("a"), small);
    EXPECT_EQ(cache.get("b"), std::nullopt);
    EXPECT_EQ(entries().size(), 1);
    cache.put("b", small);
    EXPECT_EQ(cache.get("b"), small);
  });
}

TEST_F(CacheFaults, AReadOnlyDiskIsStillRead) {
  onSmallDisk([&] {
    cache.put("a", small);
    ASSERT_EQ(::mount("", folder.path().c_str(), "", MS_REMOUNT | MS_RDONLY, ""), 0);
    cache.put("b", small);
    EXPECT_EQ(cache.get("a"), small);
    EXPECT_EQ(cache.get("b"), std::nullopt);
  });
}

TEST_F(CacheFaults, AWriterThatIsKilledLeavesTheOldValue) {
  cache.put("key", large);
  // Until one dies with its file unfinished.
  while (entries().size() == 1) {
    const pid_t writer = ::fork();
    if (writer == 0)
      for (;;)
        cache.put("key", large);
    while (entries().size() == 1)
      ::sched_yield();
    ::kill(writer, SIGKILL);
    ::waitpid(writer, nullptr, 0);
    ASSERT_TRUE(cache.get("key") == large);
  }
  DiskCache(path, 16 << 10).put("key", small);
  EXPECT_EQ(entries().size(), 1) << "eviction removes what the writer left";
  EXPECT_EQ(cache.get("key"), small);
}

TEST_F(CacheFaults, WhatIsNotAFileIsAMiss) {
  cache.put("key", small);
  const fs::path entry = entries().at(0);
  fs::remove(entry);
  ASSERT_EQ(::mkfifo(entry.c_str(), 0600), 0);
  EXPECT_EQ(cache.get("key"), std::nullopt);
  cache.put("key", small);
  EXPECT_EQ(cache.get("key"), small);

  fs::remove(entry);
  fs::create_directory(entry);
  cache.put("key", small);
  EXPECT_EQ(cache.get("key"), std::nullopt);
}

TEST_F(CacheFaults, ALinkIsNotWrittenThrough) {
  cache.put("key", small);
  const std::string other = folder.write("notes.txt", "mine");
  for (const fs::path& file : {entries().at(0), fs::path(path) / "crosswarp-usage"}) {
    fs::remove(file);
    fs::create_symlink(other, file);
  }
  cache.put("key", small);
  EXPECT_EQ(readText(other), "mine");
}

TEST_F(CacheFaults, IsPrivateWhateverTheUmask) {
  inChild([&] {
    ::umask(0);
    cache.put("key", small);
  });
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  for (const fs::directory_entry& item : fs::recursive_directory_iterator(path))
    EXPECT_EQ(item.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << item;
}

TEST_F(CacheFaults, WhatOthersCanWriteIsNotTrusted) {
  cache.put("key", small);
  for (const fs::path& part : {fs::path(path), fs::path(path) / "entries", entries().at(0)}) {
    fs::permissions(part, fs::perms::others_write, fs::perm_options::add);
    EXPECT_EQ(cache.get("key"), std::nullopt) << part;
    fs::permissions(part, fs::perms::others_write, fs::perm_options::remove);
    EXPECT_EQ(cache.get("key"), small) << part;
  }
  fs::permissions(entries().at(0), fs::perms::group_write, fs::perm_options::add);
  EXPECT_EQ(cache.get("key"), std::nullopt);
}

TEST_F(CacheFaults, WhatAnotherUserOwnsIsNotTrusted) {
  cache.put("key", small);
  for (const fs::path& part : {fs::path(path), fs::path(path) / "entries", entries().at(0)}) {
    if (::chown(part.c_str(), ::geteuid() + 1, -1) != 0)
      GTEST_SKIP() << "only root can give a file away";
    EXPECT_EQ(cache.get("key"), std::nullopt) << part;
    ASSERT_EQ(::chown(part.c_str(), ::geteuid(), -1), 0);
  }
}

} // namespace
} // namespace cw::test
