#include "common/errors.hpp"
#include "frontend/frontend.hpp"

namespace cw::test {
namespace {

ir::KernelInfo infoOf(const std::string& source) {
  return frontend::compile({.text = source}).program->kernels.at(0);
}

TEST(KernelInfo, FollowsBuffersThroughCalls) {
  const ir::KernelInfo info = infoOf(R"(
    global int* next(global int* p) { return p + 1; }
    void copy(global int* to, global const int* from) { *to = *from; }
    kernel void f(global int* in, global int* out, global int* both, global int* unused,
                  global int* leaked, global ulong* addresses) {
      copy(next(out), in);
      atomic_inc(both);
      *addresses = (ulong)leaked;
    })");
  std::string uses;
  for (const ir::ArgumentInfo& argument : info.arguments)
    uses += std::string(argument.read ? "r" : "") + (argument.written ? "w" : "") +
            (argument.escapes ? "e" : "") + ",";
  EXPECT_EQ(uses, "r,w,rw,,rwe,w,");
  EXPECT_TRUE(info.communicates);
}

TEST(KernelInfo, KnowsWhetherGroupsCanBeObserved) {
  const auto observes = [](const std::string& statement) {
    return infoOf("kernel void f(global int* p) { " + statement + "; }").observesGroups;
  };
  EXPECT_FALSE(observes("p[get_global_id(0)] = get_global_size(1)"));
  for (const char* statement : {"*p = get_local_id(0)", "*p = get_num_groups(0)",
                                "barrier(CLK_GLOBAL_MEM_FENCE)", "local int x; x = 1; *p = x"})
    EXPECT_TRUE(observes(statement)) << statement;
}

TEST(KernelInfo, NoticesAPointerThatWasLoaded) {
  EXPECT_TRUE(
      infoOf("kernel void f(global ulong* p) { *(global int*)*p = 1; }").touchesUnknownMemory);
  EXPECT_FALSE(infoOf("kernel void f(global ulong* p) { p[*p] = 1; }").touchesUnknownMemory);
}

TEST(ProgramFormat, RefusesEveryTruncationAndEveryChangedByte) {
  const auto program = frontend::compile({.text = "kernel void f(global int* p) {}"}).program;
  const Bytes whole = ir::serialise(*program);
  EXPECT_EQ(ir::serialise(ir::deserialise(whole)), whole);
  for (std::size_t index = 0; index < whole.size(); ++index) {
    Bytes changed = whole;
    changed[index] ^= std::byte{0x10};
    errorOf(ErrorKind::InvalidBinary, [&] { ir::deserialise(changed); });
    errorOf(ErrorKind::InvalidBinary, [&] { ir::deserialise(ByteView(whole).first(index)); });
  }
}

} // namespace
} // namespace cw::test
