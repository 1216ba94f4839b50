// FOLDER/entries/DIGEST holds a value and then its checksum; its modification time is its last use.
// FOLDER/crosswarp-usage has one byte for each block that the entries take. Appending to it is
// atomic, so a writer learns the cache's size without a lock or a scan, and scans only when it is
// over the limit.
#include "support/disk_cache.hpp"

#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

#include <fcntl.h>
#include <llvm/Support/xxhash.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <utility>

namespace cw {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kDefaultLimitBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kBlockBytes = 4096;
constexpr std::size_t kNameLength = 64;

using Checksum = std::array<std::byte, 8>;

Checksum checksumOf(std::string_view name, ByteView value) {
  return std::bit_cast<Checksum>(llvm::xxh3_64bits(llvm::StringRef(name)) ^
                                 llvm::xxh3_64bits(llvm::StringRef(asText(value))));
}

std::uint64_t blocksFor(std::uint64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes;
}

/// The user may have pointed the cache at a folder that holds other things.
bool isOurs(const std::string& name) {
  return name.starts_with(".crosswarp-") ||
         (name.size() == kNameLength && name.find_first_not_of("0123456789abcdef") == name.npos);
}

/// Whether only this user and root can change `file`. A folder may also be open to the user's own
/// group, as a umask of 002 leaves it: what others put in it would be theirs.
bool isPrivate(const FileDescriptor& file, struct stat& status) {
  if (::fstat(file.get(), &status) != 0)
    return false;
  const bool isOwnGroups = S_ISDIR(status.st_mode) && status.st_gid == ::getegid();
  return (status.st_uid == ::geteuid() || status.st_uid == 0) &&
         (status.st_mode & (isOwnGroups ? S_IWOTH : S_IWOTH | S_IWGRP)) == 0;
}

/// Opens no link, and waits for no pipe.
FileDescriptor openIn(const FileDescriptor& folder, const std::string& name, int flags) {
  return FileDescriptor(::openat(folder.get(), name.c_str(),
                                 flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR));
}

/// The cache's two folders, held open so that the ones that were checked are the ones that are
/// used.
struct Folders {
  Folders(const std::string& path, bool create)
      : top(open(AT_FDCWD, path.c_str(), create)), isUsable(isTrusted(top, path)),
        entries(isUsable ? open(top.get(), "entries", create) : -1) {
    isUsable = isTrusted(entries, path);
  }

  static int open(int parent, const char* name, bool create) {
    if (create)
      ::mkdirat(parent, name, S_IRWXU);
    return ::openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
  }

  static bool isTrusted(const FileDescriptor& folder, const std::string& path) {
    if (struct stat status{}; !folder || isPrivate(folder, status))
      return static_cast<bool>(folder);
    static std::atomic_flag hasWarned;
    if (!hasWarned.test_and_set())
      std::fprintf(stderr,
                   "crosswarp: the cache '%s' is not used, as other users can write to it\n",
                   path.c_str());
    return false;
  }

  FileDescriptor top;
  bool isUsable;
  FileDescriptor entries;
};

/// To write beyond `ulimit -f` would raise a signal that ends the host.
bool mayWrite(std::uint64_t bytes) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

/// Leaves a quarter of the limit free, so that scans are rare. Returns the blocks that remain.
std::uint64_t evict(const FileDescriptor& folder, const std::string& path,
                    std::uint64_t limitBytes) {
  struct Entry {
    std::pair<std::int64_t, std::int64_t> lastUse;
    std::uint64_t blocks;
    std::string name;
  };
  std::vector<Entry> entries;
  std::uint64_t blocks = 0;
  std::error_code error;
  for (fs::directory_iterator item(path, error); item != fs::directory_iterator();
       item.increment(error)) {
    const std::string name = item->path().filename();
    struct stat status{};
    if (!isOurs(name) || ::fstatat(folder.get(), name.c_str(), &status, 0) != 0)
      continue;
    entries.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, blocksFor(status.st_size), name});
    blocks += entries.back().blocks;
  }

  std::ranges::sort(entries, {}, &Entry::lastUse);
  for (const Entry& entry : entries) {
    if (blocks * kBlockBytes <= limitBytes / 4 * 3)
      break;
    ::unlinkat(folder.get(), entry.name.c_str(), 0);
    blocks -= entry.blocks;
  }
  return blocks;
}

void account(const Folders& folders, const std::string& path, std::uint64_t bytes,
             std::uint64_t limitBytes) {
  const FileDescriptor usage =
      openIn(folders.top, "crosswarp-usage", O_WRONLY | O_CREAT | O_APPEND);
  const auto recorded = [&] { return ::lseek(usage.get(), 0, SEEK_END); };
  if (!usage || !mayWrite(recorded() + blocksFor(bytes)) || !usage.write(Bytes(blocksFor(bytes))))
    return;
  const auto overLimit = [&] { return recorded() > static_cast<off_t>(limitBytes / kBlockBytes); };
  if (!overLimit() || ::flock(usage.get(), LOCK_EX | LOCK_NB) != 0)
    return;
  // What others add during a scan stays counted, perhaps twice, which only brings the next sooner.
  const off_t before = recorded();
  const auto kept = static_cast<off_t>(evict(folders.entries, path + "/entries", limitBytes));
  std::ignore = ::ftruncate(usage.get(), kept + std::max<off_t>(recorded() - before, 0));
  ::flock(usage.get(), LOCK_UN); // A process that was forked meanwhile shares the lock.
}

} // namespace

DiskCache::DiskCache(const std::string& folder, std::uint64_t limitBytes)
    : limitBytes_(limitBytes) {
  std::error_code ignored;
  if (!folder.empty())
    folder_ = fs::absolute(folder, ignored); // The host may change its working folder later.
  while (folder_.size() > 1 && folder_.ends_with('/'))
    folder_.pop_back();
}

std::optional<Bytes> DiskCache::get(std::string_view key) const {
  const Folders folders(folder_, /*create=*/false);
  if (!folders.isUsable)
    return std::nullopt;
  const std::string name = digest({buildId(), key});
  const FileDescriptor file = openIn(folders.entries, name, O_RDONLY);
  struct stat status{};
  if (!isPrivate(file, status) || std::cmp_less(status.st_size, sizeof(Checksum)) ||
      std::cmp_greater(status.st_size, limitBytes_))
    return std::nullopt;
  Bytes entry(status.st_size);
  const ByteView value = ByteView(entry).first(entry.size() - sizeof(Checksum));
  if (::read(file.get(), entry.data(), entry.size()) != status.st_size ||
      !std::ranges::equal(checksumOf(name, value), ByteView(entry).subspan(value.size())))
    return std::nullopt;
  ::futimens(file.get(), nullptr);
  entry.resize(value.size());
  return entry;
}

void DiskCache::put(std::string_view key, ByteView value) const {
  const std::uint64_t bytes = value.size() + sizeof(Checksum);
  if (folder_.empty() || value.size() > limitBytes_ / 2 || !mayWrite(bytes))
    return;
  std::error_code ignored;
  fs::create_directories(fs::path(folder_).parent_path(), ignored);
  const Folders folders(folder_, /*create=*/true);
  if (!folders.isUsable)
    return;

  const std::string name = digest({buildId(), key});
  const std::string temporary = temporaryName();
  const FileDescriptor file = openIn(folders.entries, temporary, O_WRONLY | O_CREAT | O_EXCL);
  const int entries = folders.entries.get();
  if (file && file.write(value) && file.write(checksumOf(name, value)) &&
      ::renameat(entries, temporary.c_str(), entries, name.c_str()) == 0)
    account(folders, folder_, bytes, limitBytes_);
  else
    ::unlinkat(entries, temporary.c_str(), 0);
}

const DiskCache& diskCache() {
  static const DiskCache instance(settings().dump.empty() ? settings().cacheDir : "",
                                  kDefaultLimitBytes);
  return instance;
}

} // namespace cw
