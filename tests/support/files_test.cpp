#include "common/errors.hpp"
#include "common/paths.hpp"
#include "support/child.hpp"
#include "support/files.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

namespace cw::test {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
protected:
  [[nodiscard]] std::ptrdiff_t fileCount() const {
    return std::distance(fs::directory_iterator(folder.path()), {});
  }

  const TemporaryFolder folder;
  const std::string file = folder.path() + "/résumé with spaces";
};

TEST_F(Files, ContentsOfAnySizeComeBack) {
  for (const std::size_t size : {100'000, 4097, 4096, 4095, 1, 0}) {
    Bytes contents(size);
    for (std::size_t i = 0; i < size; ++i)
      contents[i] = static_cast<std::byte>(i % 251);
    writeFileAtomically(file, contents);
    EXPECT_EQ(readText(file), asText(contents));
    EXPECT_EQ(readFile(file), contents);
  }
  EXPECT_EQ(fileCount(), 1);
}

TEST_F(Files, ErrorsNameTheFileAndTheCause) {
  EXPECT_EQ(errorOf(ErrorKind::Io, [&] { readFile(file); }),
            "cannot read '" + file + "': No such file or directory");
  EXPECT_EQ(errorOf(ErrorKind::Io, [&] { readFile(folder.path()); }),
            "cannot read '" + folder.path() + "': Is a directory");
  EXPECT_EQ(errorOf(ErrorKind::Io, [&] { writeFileAtomically(file + "/a", {}); }),
            "cannot write '" + file + "/a': No such file or directory");
  EXPECT_EQ(errorOf(ErrorKind::Io, [&] { writeFileAtomically(folder.path(), {}); }),
            "cannot write '" + folder.path() + "': Is a directory");
}

TEST_F(Files, AFailedWriteLeavesTheOldContentsAndNothingElse) {
  writeFileAtomically(file, asBytes("old"));
  inChild([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{1000, 1000};
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &limit), 0);
    EXPECT_TRUE(contains(errorOf(ErrorKind::Io, [&] { writeFileAtomically(file, Bytes(2000)); }),
                         "File too large"));
  });
  EXPECT_EQ(readText(file), "old");
  EXPECT_EQ(fileCount(), 1);
}

TEST_F(Files, ReplacingKeepsPermissionsAndLinks) {
  const std::string target = folder.write("target", "old");
  fs::permissions(target, fs::perms::owner_all);
  fs::create_symlink("target", file);
  writeFileAtomically(file, asBytes("new"));
  EXPECT_TRUE(fs::is_symlink(file));
  EXPECT_EQ(readText(target), "new");
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_all);
}

TEST_F(Files, APipeIsWrittenInPlaceAndReadToItsEnd) {
  ASSERT_EQ(::mkfifo(file.c_str(), 0600), 0);
  const Bytes contents(300'000, std::byte{7});
  auto read = std::async(std::launch::async, [&] { return readFile(file); });
  writeFileAtomically(file, contents);
  EXPECT_EQ(read.get(), contents);
  EXPECT_TRUE(fs::is_fifo(file));
}

TEST_F(Files, AReaderNeverSeesAPartOfAWrite) {
  const std::string versions[] = {std::string(50'000, 'a'), std::string(70'000, 'b')};
  writeFileAtomically(file, asBytes(versions[0]));
  const Child writer([&] {
    for (int i = 0; i < 200; ++i)
      writeFileAtomically(file, asBytes(versions[i % 2]));
  });
  for (int i = 0; i < 200; ++i) {
    const Bytes seen = readFile(file);
    ASSERT_TRUE(asText(seen) == versions[0] || asText(seen) == versions[1]);
  }
}

} // namespace
} // namespace cw::test
