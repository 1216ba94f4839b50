// Copies and fills, against the same done on the host. They run on the fake driver and on any GPU.
#include "common/device_test.hpp"
#include "fake_driver.hpp"

#include <cstring>
#include <random>
#include <thread>

namespace cw::test {
namespace {

using runtime::Buffer;
using runtime::Extent;
using runtime::Pitch;
using Octets = std::vector<std::uint8_t>;

/// Null stands for the fake.
std::vector<runtime::Device*> fakeAndReal() {
  std::vector<runtime::Device*> chosen = cudaDevices();
  chosen.push_back(nullptr);
  return chosen;
}

class Transfers : public testing::TestWithParam<runtime::Device*>, public Runner {
public:
  Transfers() : Runner(GetParam() ? *GetParam() : *newFakeDriver().findDevices().devices.at(0)) {}

protected:
  Octets noise(std::size_t size) {
    Octets bytes(size + 3);
    for (std::size_t at = 0; at < size; at += 4) {
      const std::uint32_t word = random();
      std::memcpy(&bytes[at], &word, 4);
    }
    bytes.resize(size);
    return bytes;
  }

  std::mt19937 random{1}; // NOLINT(cert-*): a failure must repeat.
};

INSTANTIATE_TEST_SUITE_P(, Transfers, testing::ValuesIn(fakeAndReal()),
                         [](const auto& info) { return info.param ? deviceLabel(info) : "fake"; });

TEST_P(Transfers, BoxesOfAnyShapeGoEveryWay) {
  for (const Extent extent :
       {Extent{1}, Extent{13, 7, 3}, Extent{5'000'001, 2}, Extent{3001, 1500}}) {
    const Pitch in{extent.width + 5, ((extent.width + 5) * extent.height) + 11};
    const Pitch out{extent.width + 2, (extent.width + 2) * (extent.height + 1)};
    const Octets source = noise((in.slice * extent.depth) + 3);
    Octets target(source.size() + (out.slice * extent.depth));
    Octets expected = target;
    for (std::uint64_t z = 0; z < extent.depth; ++z)
      for (std::uint64_t y = 0; y < extent.height; ++y)
        std::memcpy(&expected[1 + (z * out.slice) + (y * out.row)],
                    &source[3 + (z * in.slice) + (y * in.row)], extent.width);

    const Buffer first = upload(target);
    const Buffer second = upload(target);
    queue().copy({source.data(), 3, in}, {first, 1, out}, extent);
    queue().copy({first, 1, out}, {second, 2, in}, extent);
    queue().copy({second, 2, in}, {target.data(), 1, out}, extent)->wait();
    EXPECT_TRUE(target == expected) << extent.width;
    EXPECT_TRUE(download<std::uint8_t>(first) == expected) << extent.width;
  }
}

TEST_P(Transfers, EverySizeOfPatternFillsOnlyItsRange) {
  for (std::size_t size = 1; size <= runtime::kMaxPatternBytes; size *= 2) {
    Octets expected(size * 40);
    const Buffer buffer = upload(expected);
    const Octets pattern = noise(size);
    queue().fill(buffer.slice(size, 37 * size), std::as_bytes(std::span(pattern)));
    for (std::size_t at = size; at < 38 * size; ++at)
      expected[at] = pattern[at % size];
    EXPECT_EQ(download<std::uint8_t>(buffer), expected);
  }
}

TEST_P(Transfers, AnUploadSeesWhatAnEarlierDownloadWrote) {
  const Octets contents = noise(1000);
  Octets host(1000);
  const Buffer target = upload(host);
  queue().copy(upload(contents), host.data(), {1000});
  queue().copy(host.data(), target, {1000});
  EXPECT_EQ(download<std::uint8_t>(target), contents);
}

TEST_P(Transfers, ThreadsShareAQueue) {
  std::array<std::jthread, 4> threads;
  for (int thread = 0; thread < 4; ++thread)
    threads[thread] = std::jthread([this, thread] {
      const Buffer buffer = upload(std::vector{0});
      for (int value = thread; value < 1000; value += 4) {
        queue().copy(&value, buffer, {sizeof value});
        EXPECT_EQ(download<int>(buffer), std::vector{value});
      }
    });
}

} // namespace
} // namespace cw::test
