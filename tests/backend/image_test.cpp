// Expected values are worked out by hand from the formulas of OpenCL and OpenGL.
#include "kernel_files.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace cw::test {
namespace {

using runtime::Colour;
using runtime::Image;
using Places = std::vector<std::array<int, 4>>;
using Floats = std::array<float, 4>;
using enum ir::Channels;
using enum ir::Fields;
using enum ir::Encoding;

constexpr ir::ImageFormat kOneFloat{R, Bits32, Float};

Colour floats(float red, float green, float blue, float alpha) {
  return std::bit_cast<Colour>(Floats{red, green, blue, alpha});
}

class Images : public DeviceTest {
protected:
  const runtime::Program program = buildKernelFile(*this, "images.ll");

  ir::Handle handleOf(const Image& image) { return image.handle(device()); }

  /// The red of each point.
  std::vector<float> sample(const Image& image, const std::vector<Floats>& points) {
    std::vector<Floats> colours(points.size());
    run(program, "sample", grid(points.size()), std::vector{handleOf(image)}, points, colours);
    std::vector<float> reds(colours.size());
    std::ranges::transform(colours, reds.begin(), [](const Floats& colour) { return colour[0]; });
    return reds;
  }
};
CW_ON_EVERY_DEVICE(Images);

TEST_P(Images, EachFormatHoldsAColourInItsOwnBits) {
  struct Case {
    ir::ImageFormat format;
    Colour written;
    Words bits;
    Colour read;
  };
  const auto integers = [](int r, int g, int b, int a) {
    return std::bit_cast<Colour>(std::array{r, g, b, a});
  };
  const Colour wide = floats(2, -3, 0.2F, 1);
  const Colour yellow = floats(1, 1, 0, 1);
  const Colour exact = floats(1, 0.5F, 6, 1);
  const std::vector<Case> cases{
      {{RGBA, Bits8, Unorm}, wide, {0xff3300ff}, floats(1, 0, 0.2F, 1)},
      {{BGRA, Bits8, Unorm}, wide, {0xffff0033}, floats(1, 0, 0.2F, 1)},
      {{ARGB, Bits8, Unorm}, wide, {0x3300ffff}, floats(1, 0, 0.2F, 1)},
      {{ABGR, Bits8, Unorm}, wide, {0xff0033ff}, floats(1, 0, 0.2F, 1)},
      {{RG, Bits8, Snorm}, wide, {0x817f}, floats(1, -1, 0, 1)},
      {{A, Bits8, Unorm}, wide, {0xff}, floats(0, 0, 0, 1)},
      {{I, Bits16, Unorm}, floats(0.2F, 0, 0, 0), {0x3333}, floats(0.2F, 0.2F, 0.2F, 0.2F)},
      {{L, Bits32, Float}, wide, {0x40000000}, floats(2, 2, 2, 1)},
      {{RA, Bits16, Snorm}, floats(-1, 1, 1, 0), {0x8001}, floats(-1, 0, 0, 0)},
      {{RGBA, Bits16, Float}, exact, {0x38003c00, 0x3c004600}, exact},
      {{RGB, Bits32, Float}, exact, {0x3f800000, 0x3f000000, 0x40c00000}, exact},
      {{RGBA, Bits8, Sint}, integers(-200, -2, 3, 200), {0x7f03fe80}, integers(-128, -2, 3, 127)},
      {{RG, Bits16, Uint}, {70000, 5, 6, 7}, {0x5ffff}, {65535, 5, 0, 1}},
      {{RGBA, Bits32, Sint}, {~0U, 2, 3, 4}, {~0U, 2, 3, 4}, {~0U, 2, 3, 4}},
      {{BGR, Bits565, Unorm}, yellow, {0xffe0}, yellow},
      {{BGR, Bits5551, Unorm}, yellow, {0x7fe0}, yellow},
      {{RGBA, Bits1010102, Uint}, {1, 2, 2000, 2}, {0xbff00801}, {1, 2, 1023, 2}},
      {{RGB, Bits111110, Float}, exact, {0x8c1c03c0}, exact},
      {{RGB, Bits9995, Float}, exact, {0x96004040}, exact},
      {{RGBA, Bits8, Srgb},
       floats(0.5F, 0, 1, 0.2F),
       {0x33ff00bc},
       floats(0.50288646F, 0, 1, 0.2F)},
  };
  for (const auto& [format, written, bits, read] : cases) {
    SCOPED_TRACE(testing::PrintToString(bits));
    const runtime::Buffer texel = upload(Words(bits.size()));
    const Image image(format, std::vector<runtime::ImageLevel>{{texel}});
    run(program, "write", grid(1), handleOf(image), Places(1), std::vector{written});
    EXPECT_EQ(download<std::uint32_t>(texel), bits);
    EXPECT_TRUE(std::ranges::equal(runtime::encodeTexel(written, format),
                                   std::as_bytes(std::span(bits)).first(format.texelBytes())));

    std::vector<Colour> colours(1);
    run(program, "read", grid(1), handleOf(image), ir::Handle{0}, Places(1), colours);
    for (unsigned i = 0; i < 4; ++i)
      EXPECT_NEAR(colours[0][i], read[i], format.isInteger() || read[i] == 0x3f800000 ? 0 : 1);
  }
}

TEST_P(Images, PitchesAreFollowedAndNothingOutsideIsTouched) {
  const runtime::Buffer texels = upload(Words(16));
  const Image image({R, Bits32, Uint}, {{texels, {2, 2, 2}, {12, 32}}}, {.border = {5, 6, 7, 8}});
  const Places places{{1, 0, 0}, {0, 1, 1}, {2, 0, 0}, {-1, 1, 0}, {0, 2, 0}, {0, 0, 2}};
  run(program, "write", grid(6), handleOf(image), places, std::vector<Colour>(6, {9}));
  EXPECT_EQ(download<std::uint32_t>(texels),
            (Words{0, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0}));

  std::vector<Colour> colours(6);
  run(program, "read", grid(6), handleOf(image),
      ir::Sampler{.border = ir::Border::OfImage}.handle(), places, colours);
  const Colour border{5, 6, 7, 8};
  EXPECT_EQ(colours,
            (std::vector<Colour>{{9, 0, 0, 1}, {9, 0, 0, 1}, border, border, border, border}));
}

TEST_P(Images, EachAddressingModeFiltersAcrossTheEdge) {
  using enum ir::Addressing;
  const runtime::Buffer row = upload(std::vector<float>{1, 2, 4, 8});
  const std::vector<Floats> points{{-0.375F, 0.5F}, {0, 0.5F}, {0.5F, 0.5F}, {1.375F, 0.5F}};
  const auto reds = [&](ir::Addressing mode, ir::Filter filter) {
    const ir::Sampler sampler{.normalised = true, .magnify = filter, .addressing = {mode, Edge}};
    return sample(Image(kOneFloat, {{row, {4, 1, 1}}}, {sampler}), points);
  };
  using Reds = std::vector<float>;
  EXPECT_EQ(reds(Border, ir::Filter::Nearest), (Reds{0, 1, 4, 0}));
  EXPECT_EQ(reds(Border, ir::Filter::Linear), (Reds{0, 0.5F, 3, 0}));
  EXPECT_EQ(reds(Edge, ir::Filter::Linear), (Reds{1, 1, 3, 8}));
  EXPECT_EQ(reds(Repeat, ir::Filter::Nearest), (Reds{4, 1, 4, 2}));
  EXPECT_EQ(reds(Repeat, ir::Filter::Linear), (Reds{4, 4.5F, 3, 2}));
  EXPECT_EQ(reds(Mirror, ir::Filter::Nearest), (Reds{2, 1, 4, 4}));
  EXPECT_EQ(reds(Mirror, ir::Filter::Linear), (Reds{2, 1, 3, 4}));
  EXPECT_EQ(reds(MirrorOnce, ir::Filter::Linear), (Reds{2, 1, 3, 8}));
}

TEST_P(Images, LevelsAreBlendedAndLayersClamped) {
  const Image image(kOneFloat,
                    {{upload(std::vector<float>{1, 2, 3, 4}), {2, 1, 2}},
                     {upload(std::vector<float>{10, 20}), {1, 1, 2}}},
                    {{.normalised = true, .levelFilter = ir::LevelFilter::Linear}});
  EXPECT_EQ(sample(image, {{0.75F, 0, 0, 0}, {0.75F, 0, 7, 0}, {0, 0, 0.6F, 9}, {0, 0, 0, 0.25F}}),
            (std::vector<float>{2, 4, 20, 3.25F}));
}

TEST_P(Images, GatherTakesTheFourTexelsOfACubesFace) {
  const Image image({R, Bits32, Uint}, {{upload(tabulate(24, std::identity())), {2, 2, 6}}});
  const std::vector<Floats> directions{{2, 0, 0}, {0, -1, 0}, {0, 0, -3}};
  std::vector<Colour> colours(3);
  run(program, "gather_cube", grid(3), handleOf(image), ir::Sampler{.normalised = true}.handle(),
      directions, colours);
  EXPECT_EQ(colours, (std::vector<Colour>{{2, 3, 1, 0}, {14, 15, 13, 12}, {22, 23, 21, 20}}));
}

TEST_P(Images, AtomicsReachOnlyTexelsInside) {
  const runtime::Buffer texels = upload(Words(8));
  const Image image({R, Bits32, Uint}, {{texels, {3, 2, 1}}});
  run(program, "count", grid(80), handleOf(image));
  EXPECT_EQ(download<std::uint32_t>(texels), (Words{0, 0, 0, 30, 30, 30, 0, 0}));
}

} // namespace
} // namespace cw::test
