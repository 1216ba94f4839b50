#include "common/device_test.hpp"
#include "fake_device.hpp"

#include <numeric>
#include <random>

namespace cw::test {
namespace {

using runtime::Buffer;
using runtime::Queue;
using Chars = std::vector<std::uint8_t>;

Chars randomChars(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  Chars chars(count);
  for (std::uint8_t& each : chars)
    each = random() >> 8;
  return chars;
}

using Memory = DeviceTest;
CW_ON_EVERY_DEVICE(Memory);

TEST_P(Memory, AnInteriorAddressFindsItsBufferWhileThatLives) {
  Buffer buffer(1000, {.device = &device()});
  const std::uint64_t address = buffer.address(device());
  EXPECT_EQ(Buffer::containing(device(), address + 999).allocation(), buffer.allocation());
  EXPECT_EQ(Buffer::containing(device(), address + 300).size(), 700U);
  EXPECT_FALSE(Buffer::containing(device(), address + 1000));
  buffer = {};
  EXPECT_FALSE(Buffer::containing(device(), address));
}

TEST_P(Memory, ABufferThatIsTooLargeIsRefused) {
  for (const std::uint64_t size : {device().properties().maxAllocationBytes + 1, UINT64_MAX})
    EXPECT_TRUE(contains(
        errorOf(ErrorKind::OutOfMemory, [&] { const Buffer buffer(size, {.device = &device()}); }),
        "cannot allocate " + std::to_string(size)));
}

TEST_P(Memory, LargeFillsAndCopiesReachExactlyTheirRange) {
  Chars expected = randomChars(3 << 20, 1);
  const Buffer buffer = upload(expected);
  for (const std::size_t size : {1, 8, 128}) {
    const Chars pattern = randomChars(size, size);
    const std::size_t bytes = (700'000 / size * size) - (1024 * size);
    queue().fill(buffer.slice(3 * size, bytes), std::as_bytes(std::span(pattern)));
    for (std::size_t at = 0; at < bytes; ++at)
      expected[(3 * size) + at] = pattern[at % size];
  }

  const runtime::Extent box{999, 37, 11};
  queue().copy({buffer, 600'001, {1003, 1003UL * 40}}, {buffer, 2'000'003, {1001, 1001UL * 38}},
               box);
  for (std::size_t z = 0; z < box.depth; ++z)
    for (std::size_t y = 0; y < box.height; ++y)
      std::copy_n(&expected[600'001 + (1003 * (40 * z + y))], box.width,
                  &expected[2'000'003 + (1001 * (38 * z + y))]);
  EXPECT_TRUE(download<std::uint8_t>(buffer) == expected);
}

TEST_P(Memory, ContentsFollowCommandsFromDeviceToDevice) {
  constexpr std::size_t kSize = 500;
  std::array queues{Queue(device()), Queue(newFakeDevice()), Queue(newFakeDevice())};
  Chars model = randomChars(kSize, 1);
  const Buffer buffer(kSize, {.contents = model.data()});
  std::mt19937 random(2); // NOLINT(*-random-generator-seed)
  for (unsigned round = 1; round < 400; ++round) {
    Queue& chosen = queues[random() % queues.size()];
    const std::size_t offset = random() % kSize;
    Chars part = randomChars(1 + (random() % (kSize - offset)), round);
    if (random() % 2) {
      chosen.copy(part.data(), {buffer, offset}, {part.size()})->wait();
      std::ranges::copy(part, &model[offset]);
    } else {
      chosen.copy({buffer, offset}, part.data(), {part.size()})->wait();
      ASSERT_TRUE(std::equal(part.begin(), part.end(), &model[offset])) << "round " << round;
    }
  }
}

TEST(Migration, MovesOnlyWhatTheDeviceLacks) {
  FakeDevice& device = newFakeDevice();
  Queue queue(device);
  const Buffer buffer(1000, {.contents = Chars(1000).data()});
  queue.migrate(std::array{buffer.slice(100, 200)}, /*keepContents=*/true)->wait();
  EXPECT_EQ(device.bytesCopied, 200U);
  queue.migrate(std::array{buffer.slice(900, 100)}, /*keepContents=*/false)->wait();
  queue.migrate(std::array{buffer}, /*keepContents=*/true)->wait();
  EXPECT_EQ(device.bytesCopied, 900U);
}

} // namespace
} // namespace cw::test
