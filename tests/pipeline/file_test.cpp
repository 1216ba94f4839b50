// halide_image_io.h and debug_to_file.
#include "common/paths.hpp"
#include "halide_image_io.h"
#include "pipeline/helpers.hpp"

namespace cw::test {
using namespace Halide;
using namespace std::string_literals;
namespace {

class Files : public testing::Test {
public:
  [[nodiscard]] std::string at(const std::string& name) const { return folder.path() + "/" + name; }

  TemporaryFolder folder;
  Var x{"x"}, y{"y"};
  Func f, g;
};

template <class T>
std::string bytesOf(const std::vector<T>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)};
}

TEST_F(Files, HoldPictures) {
  Buffer<uint16_t> image(5, 4, 3);
  image.fill([](int i, int j, int c) { return (i * 9000) + (j * 300) + c; });
  for (const char* name : {"/é a.png", "/a.PPM"}) {
    Tools::save_image(image, folder.path() + name);
    const Buffer<uint16_t> same = Tools::load_image(folder.path() + name);
    EXPECT_TRUE(std::equal(image.begin(), image.end(), same.begin(), same.end()));
  }
  const Buffer<float> grey = lambda(x, y, 0.5F + (x * 0)).realize({8, 8});
  Tools::convert_and_save_image(grey, folder.path() + "/a.jpg");
  const Buffer<float> loaded = Tools::load_and_convert_image(folder.path() + "/a.jpg");
  EXPECT_NEAR(loaded(3, 3), 0.5, 0.01);
  for (const char* name : {"b.png", "b.jpg", "b.pgm"})
    EXPECT_THROW(Tools::load_image(folder.write(name, "no picture")), std::runtime_error);
}

TEST_F(Files, HoldArraysOfAnyTypeAndLayout) {
  Buffer<int64_t> wide(7, 9);
  wide.fill([](int i, int j) { return (i - 3) * 10'000'000'000 + j; });
  wide.transpose(0, 1);
  wide.crop(0, 2, 5);
  for (const char* name : {"a.npy", "2 a.MAT", "a.tmp"}) {
    Tools::convert_and_save_image(wide, at(name));
    const Buffer<int64_t> same = Tools::load_image(at(name));
    EXPECT_EQ(same.number_of_elements(), 35U);
    EXPECT_TRUE(holds(same, [&](int i, int j) { return wide(i + 2, j); }));
    const std::string whole = readText(at(name));
    for (std::size_t size = 0; size < whole.size(); size += 7)
      EXPECT_THROW(Tools::load_image(folder.write(name, whole.substr(0, size))),
                   std::runtime_error);
  }
  EXPECT_FALSE(Tools::save(Buffer<float>(1, 1, 1, 1, 1), at("a.tmp")));
}

TEST_F(Files, AreAsOtherProgramsWriteThem) {
  const std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }\n";
  const Buffer<float> row = Tools::load_and_convert_image(
      folder.write("a.npy", "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header +
                                "\0\x33\xFF"s));
  EXPECT_TRUE(holds(row, [](int i, int) { return std::array{0.0F, 0.2F, 1.0F}[i]; }));

  // The doubles [-2; 3], which are stored as int16 inside their tag.
  const Buffer<double> column = Tools::load_image(folder.write(
      "a.mat", std::string(124, ' ') + "\0\1IM"s +
                   bytesOf<int>({14, 48, 6, 8, 6, 0, 5, 8, 2, 1, 0x10001, 'a', 0x40003, 0x3FFFE})));
  EXPECT_TRUE(holds(column, [](int i, int) { return i == 0 ? -2 : 3; }));
}

TEST_F(Files, ShowAFunctionWhileItsPipelineRuns) {
  f(x, y) = cast<int16_t>(x + (10 * y));
  g(x, y) = f(x - 1, y) + f(x + 1, y);
  f.debug_to_file(at("f.tmp"));
  g.debug_to_file(at("g.tiff"));
  g.realize({1, 2});
  EXPECT_EQ(readText(at("f.tmp")),
            bytesOf<int>({3, 2, 1, 1, 5}) + bytesOf<int16_t>({-1, 0, 1, 9, 10, 11}));
  EXPECT_TRUE(readText(at("g.tiff")).ends_with(bytesOf<int16_t>({0, 20})));

  f.store_root().compute_at(g, y).debug_to_file(at("f.npy"));
  g.realize({1, 2});
  EXPECT_TRUE(holds<int16_t>(Tools::load_image(at("f.npy")), [](int i, int) { return 9 + i; }));
  f.debug_to_file(at("absent/f.npy"));
  EXPECT_TRUE(
      contains(refusal<RuntimeError>([&] { g.realize({1, 2}); }), "f.npy' cannot be opened"));
}

TEST_F(OnGpu, WritesAKernelsResultToAFile) {
  const TemporaryFolder folder;
  const Var x;
  const Var xi;
  Func f = lambda(x, x * x);
  f.compute_root().gpu_tile(x, xi, 8).debug_to_file(folder.path() + "/f.mat");
  lambda(x, f(x) + 1).gpu_tile(x, xi, 8).realize({16}, target_);
  EXPECT_TRUE(
      holds<int>(Tools::load_image(folder.path() + "/f.mat"), [](int i, int) { return i * i; }));
}

} // namespace
} // namespace cw::test
