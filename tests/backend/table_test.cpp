// The layout of initialised variables.
#include "kernel_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace cw::test {
namespace {

using Tables = DeviceTest;
CW_ON_EVERY_DEVICE(Tables);

TEST_P(Tables, AVectorOfThreeTakesTheRoomOfFour) {
  for (const char* type : {"uchar", "short", "float", "long"}) {
    std::vector<int> out(30), expected(out.size());
    std::iota(expected.begin(), expected.end(), 1);
    run(build(fmt::format(R"(
      #define V(x) ({0}3)(x, x + 1, x + 2)
      constant {0}3 kRows[] = {{V(1), V(16)}};
      constant struct {{ {0}3 a; char b; {0}3 c[2]; short d; }} kRecords[] = {{
          {{V(4), 7, {{V(8), V(11)}}, 14}}, {{V(19), 22, {{V(23), V(26)}}, 29}}}};
      kernel void f(global int* out) {{
        int i = get_global_id(0);
        {0}3 own[] = {{V(13), V(28)}};
        out += 15 * i;
        vstore3(convert_int3(kRows[i]), 0, out);
        vstore3(convert_int3(kRecords[i].a), 1, out);
        out[6] = kRecords[i].b;
        vstore3(convert_int3(kRecords[i].c[0]), 0, out + 7);
        vstore3(convert_int3(kRecords[i].c[1]), 0, out + 10);
        out[13] = kRecords[i].d;
        out[14] = own[i].z;
      }})",
                          type)),
        grid(2), out);
    EXPECT_EQ(out, expected) << type;
  }
}

TEST_P(Tables, LongRecordsAreClearedAndCopiedWhole) {
  for (const int length : {127, 128, 130, 132, 192, 201}) {
    std::vector<std::uint8_t> data(std::size_t{4} * length);
    std::iota(data.begin(), data.end(), 1);
    std::vector<std::uint8_t> expected = data;
    std::copy_n(data.begin(), length, expected.begin() + length);
    std::fill_n(expected.begin() + (2L * length), length, 0);
    expected[(2 * length) + data[0]] = 9;
    run(build(fmt::format(R"(typedef struct {{ uchar bytes[{}]; }} Record;
      kernel void f(global Record* records) {{
        Record own = {{0}};
        own.bytes[records[0].bytes[0]] = 9;
        records[1] = records[0];
        records[2] = own;
      }})",
                          length)),
        grid(1), data);
    EXPECT_EQ(data, expected) << length;
  }
}

} // namespace
} // namespace cw::test
