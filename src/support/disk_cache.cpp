// FOLDER/entries/DIGEST holds a value and then its checksum; its modification time is its last use.
// FOLDER/crosswarp-usage has one byte for each block that the entries take. Appending to it is
// atomic, so a writer learns the cache's size without a lock or a scan, and scans only when it is
// over the limit.
#include "support/disk_cache.hpp"

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

#include <fcntl.h>
#include <llvm/Support/xxhash.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>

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

} // namespace

DiskCache::DiskCache(const std::string& folder, std::uint64_t limitBytes)
    : limitBytes_(limitBytes) {
  std::error_code ignored;
  if (!folder.empty())
    folder_ = fs::absolute(folder, ignored); // The host may change its working folder later.
}

std::optional<Bytes> DiskCache::get(std::string_view key) const {
  if (folder_.empty())
    return std::nullopt;
  const std::string name = digest({buildId(), key});
  const std::string file = folder_ + "/entries/" + name;
  if (::access(file.c_str(), R_OK) != 0) // Spares a miss the cost of an exception.
    return std::nullopt;
  try {
    Bytes entry = readFile(file);
    if (entry.size() < sizeof(Checksum))
      return std::nullopt;
    const ByteView value = ByteView(entry).first(entry.size() - sizeof(Checksum));
    if (!std::ranges::equal(checksumOf(name, value), ByteView(entry).subspan(value.size())))
      return std::nullopt;
    ::utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
    entry.resize(value.size());
    return entry;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void DiskCache::put(std::string_view key, ByteView value) const {
  if (folder_.empty() || value.size() > limitBytes_ / 2)
    return;
  const std::string name = digest({buildId(), key});
  Bytes entry = copyOf(value);
  const Checksum checksum = checksumOf(name, value);
  entry.insert(entry.end(), checksum.begin(), checksum.end());

  std::error_code ignored;
  fs::create_directories(folder_ + "/entries", ignored);
  try {
    writeFileAtomically(folder_ + "/entries/" + name, entry);
  } catch (const Error&) {
    return;
  }
  account(entry.size());
}

void DiskCache::account(std::uint64_t bytes) const {
  const FileDescriptor usage(::open((folder_ + "/crosswarp-usage").c_str(),
                                    O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!usage || !usage.write(Bytes(blocksFor(bytes))))
    return;
  const auto recorded = [&] { return ::lseek(usage.get(), 0, SEEK_END); };
  const auto overLimit = [&] { return recorded() > static_cast<off_t>(limitBytes_ / kBlockBytes); };
  if (!overLimit() || ::flock(usage.get(), LOCK_EX | LOCK_NB) != 0)
    return;
  // What others add during a scan stays counted, perhaps twice, which only brings the next sooner.
  const off_t before = recorded();
  const auto kept = static_cast<off_t>(evict());
  std::ignore = ::ftruncate(usage.get(), kept + std::max<off_t>(recorded() - before, 0));
}

/// Leaves a quarter of the limit free, so that scans are rare. Returns the blocks that remain.
std::uint64_t DiskCache::evict() const {
  struct Entry {
    std::pair<std::int64_t, std::int64_t> lastUse;
    std::uint64_t blocks;
    fs::path file;
  };
  std::vector<Entry> entries;
  std::uint64_t blocks = 0;
  std::error_code error;
  for (fs::directory_iterator item(folder_ + "/entries", error); item != fs::directory_iterator();
       item.increment(error)) {
    struct stat status{};
    if (!isOurs(item->path().filename()) || ::stat(item->path().c_str(), &status) != 0)
      continue;
    entries.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, blocksFor(status.st_size), item->path()});
    blocks += entries.back().blocks;
  }

  std::ranges::sort(entries, {}, &Entry::lastUse);
  for (const Entry& entry : entries) {
    if (blocks * kBlockBytes <= limitBytes_ / 4 * 3)
      break;
    fs::remove(entry.file, error);
    blocks -= entry.blocks;
  }
  return blocks;
}

const DiskCache& diskCache() {
  static const DiskCache instance(settings().dump.empty() ? settings().cacheDir : "",
                                  kDefaultLimitBytes);
  return instance;
}

} // namespace cw
