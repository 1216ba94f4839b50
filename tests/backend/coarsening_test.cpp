// Every way of coarsening a launch gives the reference executor's result, or is declined.
#include "common/device_test.hpp"
#include "ir/coarsening.hpp"
#include "runtime/launch_command.hpp"

#include <set>

namespace cw::test {
namespace {

using Kind = ir::Coarsening::Kind;
using Kinds = std::set<Kind>;

std::vector<runtime::Device*> gpus() {
  std::vector<runtime::Device*> all = devices();
  std::erase_if(all, [](const runtime::Device* device) {
    return device->properties().kind == runtime::DeviceKind::Cpu;
  });
  return all;
}

class Coarsening : public DeviceTest {
protected:
  /// The kernel takes two buffers of words, then perhaps work-group memory. Returns the kinds that
  /// were built.
  Kinds checkEveryWay(const std::string& source, const Grid& shape, std::uint64_t localBytes = 0) {
    std::vector<std::uint32_t> input(kWords);
    for (std::uint32_t index = 0; index < kWords; ++index)
      input[index] = index * 2654435761U >> 7;
    std::vector<std::uint32_t> expected(kWords);
    std::vector<Argument> arguments{std::as_const(input), expected};
    if (localBytes != 0)
      arguments.emplace_back(Local{localBytes});
    Runner reference(referenceDevice());
    reference.runWith(reference.build(source, kOptions), "", shape, arguments);

    runtime::Kernel kernel(build(source, kOptions), "");
    kernel.setBuffer(0, upload(input));
    if (localBytes != 0)
      kernel.setLocal(2, localBytes);
    const ir::KernelInfo& info = kernel.compiledInfo();
    const ir::Grid whole = runtime::resolveGrid(shape, info, device().properties());
    Kinds built;
    for (const ir::Coarsening& way : runtime::possibleCoarsenings(
             info, whole, device().properties(),
             {.dynamicLocalBytes = static_cast<std::uint32_t>(runtime::alignLocal(localBytes))})) {
      SCOPED_TRACE(ir::describe(way));
      const runtime::Buffer output = upload(std::vector<std::uint32_t>(kWords));
      kernel.setBuffer(1, output);
      if (way.factor == 2 || !launch(kernel, shape, way))
        continue;
      built.insert(way.kind);
      EXPECT_TRUE(download<std::uint32_t>(output) == expected);
    }
    return built;
  }

private:
  static constexpr std::uint32_t kWords = 8192;
  static constexpr const char* kOptions = "-cl-std=CL3.0";

  bool launch(const runtime::Kernel& kernel, const Grid& shape, const ir::Coarsening& way) {
    runtime::Command command = runtime::launchCommand(device(), kernel, shape);
    auto& work = std::get<runtime::LaunchWork>(command.work.action);
    work.grid = runtime::resolveGrid(shape, *work.info, device().properties());
    ir::LaunchFacts facts = command.variant->facts;
    facts.gridSize = work.grid.size;
    facts.coarsening = way;
    std::unique_ptr<runtime::Variant> variant;
    if (const std::optional<Error> error = runtime::attempt([&] {
          variant =
              runtime::VariantBuilder(kernel.program().code(), *work.info, device()).build(facts);
        })) {
      EXPECT_TRUE(contains(error->what(), "it cannot be coarsened"));
      return false;
    }
    work.kernel = variant->loaded.get();
    work.grid = ir::dispatchedGrid(work.grid, way);
    work.dynamicLocalBytes = ir::dispatchedLocalBytes(way);
    const std::unique_ptr<runtime::Stream> stream = device().createStream();
    command.work.ticket = 1;
    stream->submit(command.work);
    stream->wait(1);
    return true;
  }
};
CW_ON_DEVICES(Coarsening, gpus());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Coarsening);

TEST_P(Coarsening, AStencilKeepsItsIdsAndEdges) {
  EXPECT_EQ(checkEveryWay(R"(
    kernel void f(global const uint* in, global uint* out) {
      int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = get_global_id(1);
      int width = get_global_size(0) - 3;
      if (x >= width)
        return;
      uint sum = get_group_id(1) * 100 + get_local_id(0) + get_num_groups(0);
      for (int d = -1; d <= 1; ++d)
        sum = sum * 3 + in[max(y + d, 0) * width + clamp(x - d, 0, width - 1)];
      out[y * width + x] += sum;
    })",
                          grid(84, 24).groups(12, 4)),
            (Kinds{Kind::Items, Kind::Groups, Kind::Neighbours, Kind::Packed}));
}

TEST_P(Coarsening, DivergentLoopsAndPrivateArraysStayApart) {
  EXPECT_EQ(checkEveryWay(R"(
    kernel void f(global const uint* in, global uint* out) {
      uint i = get_global_id(0), seen[8] = {0}, steps = 0;
      for (int round = 0; round < 20; ++round) {
        for (uint v = in[i + round] % 50 + 1; v != 1 && steps < 90; ++steps) {
          if (v % 7 == 3)
            break;
          seen[v % 8] += v = v & 1 ? 3 * v + 1 : v / 2;
        }
        if (in[round] & 1)
          atomic_add(&out[4000 + steps], round);
      }
      out[i] = seen[i % 8] + steps;
    })",
                          grid(216).groups(24))
                .size(),
            4U);
}

TEST_P(Coarsening, EachGroupKeepsItsWorkGroupMemory) {
  EXPECT_EQ(checkEveryWay(R"(
    kernel void f(global const uint* in, global uint* out, local uint* sums) {
      local uchar marks[49];
      int l = get_local_id(0);
      sums[l] = in[get_global_id(0)];
      marks[l + 1] = sums[l];
      for (int stride = 32; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < stride && l + stride < 48)
          sums[l] += sums[l + stride];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = sums[0] + marks[48 - l] + marks[7];
    })",
                          grid(48 * 7).groups(48), 48 * 4),
            (Kinds{Kind::Items, Kind::Groups}));
}

TEST_P(Coarsening, SubGroupsKeepTheirMembers) {
  EXPECT_EQ(checkEveryWay(R"(
    kernel void f(global const uint* in, global uint* out) {
      uint i = get_global_id(0);
      out[i] = sub_group_shuffle_xor(in[i], 5) + get_sub_group_id();
    })",
                          grid(96 * 4).groups(96)),
            (Kinds{Kind::Items, Kind::Groups}));
}

TEST_P(Coarsening, ABarrierThatOnlySomeGroupsReachIsNotShared) {
  EXPECT_EQ(checkEveryWay(R"(
    kernel void f(global const uint* in, global uint* out) {
      local uint tile[12];
      if (in[get_group_id(0)] & 1)
        return;
      tile[get_local_id(0)] = get_global_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[11 - get_local_id(0)];
    })",
                          grid(120).groups(12)),
            Kinds{Kind::Items});
}

TEST_P(Coarsening, AKernelThatMightWaitIsDeclined) {
  for (const std::string wait : {"atomic_or(&out[0], 0)", "*(volatile global uint*)out"})
    EXPECT_EQ(checkEveryWay("kernel void f(global const uint* in, global uint* out) {"
                            "  out[1 + get_global_id(0)] = in[get_group_id(0)] + " +
                                wait + "; }",
                            grid(48).groups(12)),
              Kinds{});
}

} // namespace
} // namespace cw::test
