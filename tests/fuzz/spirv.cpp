// The SPIR-V reader, behind the validator as it is in the product.
#include "frontend/spirv/reader.hpp"
#include "fuzzer.hpp"
#include "ir/isolated.hpp"

#include <algorithm>
#include <cstring>
#include <random>

namespace cw {

Bytes ir::runIsolatedOnce(IsolatedStep step, std::string_view /*subject*/, ByteView input) {
  return step(input);
}

void fuzz(ByteView input) {
  const frontend::spirv::Words words = frontend::spirv::validate(input, "input");
  frontend::spirv::resourceUses(words);
  frontend::spirv::read(words, {.name = "input"});
}

namespace {

/// Few changes of bytes get past the validator. These keep the instructions whole.
void mutate(frontend::spirv::Words& words, std::minstd_rand& random) {
  constexpr std::size_t kHeaderWords = 5;
  constexpr unsigned kCountShift = 16;
  std::vector<std::span<std::uint32_t>> all;
  for (std::size_t at = kHeaderWords; at < words.size(); at += all.back().size())
    all.emplace_back(&words[at],
                     std::clamp<std::size_t>(words[at] >> kCountShift, 1, words.size() - at));
  if (all.empty())
    return;
  const std::span<std::uint32_t> chosen = all[random() % all.size()];
  const std::span<std::uint32_t> other = all[random() % all.size()];
  const auto place = words.begin() + (chosen.data() - words.data());
  std::uint32_t& operand = chosen[chosen.size() - 1 - (random() % chosen.size())];
  constexpr std::array<std::uint32_t, 6> kEdges{0, 1, 64, 1 << 20, INT32_MAX, UINT32_MAX};
  switch (random() % 8) {
  case 0:
    words.erase(place, place + chosen.size());
    break;
  case 1: {
    const frontend::spirv::Words copy(other.begin(), other.end());
    words.insert(place, copy.begin(), copy.end());
    break;
  }
  case 2: // Similar operations have neighbouring codes.
    chosen[0] += (random() % 17) - 8;
    break;
  case 3:
    operand = kEdges[random() % kEdges.size()];
    break;
  case 4:
    operand = other[random() % other.size()];
    break;
  case 5:
    operand = random() % 96;
    break;
  default:
    operand += (random() % 9) - 4;
  }
}

} // namespace
} // namespace cw

// NOLINTBEGIN(*-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  if (size < 4 || random() % 8 == 0)
    return LLVMFuzzerMutate(data, size, room);
  cw::frontend::spirv::Words words(size / 4);
  std::memcpy(words.data(), data, 4 * words.size());
  cw::mutate(words, random);
  size = std::min(4 * words.size(), room);
  std::memcpy(data, words.data(), size);
  return size;
}
// NOLINTEND(*-identifier-naming)
