// Puts what was found in a kernel into words, with the fix in the user's own language.
#include "check/launch_state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::check {
namespace {

struct Vocabulary {
  const char* item;
  const char* group;
  const char* localMemory;
  const char* localBarrier;
  const char* globalBarrier;
  const char* imageBarrier;
  const char* subgroupBarrier;
  const char* fence;
  const char* deviceScope;
  const char* eventCalls;
};

constexpr std::array<Vocabulary, 4> kVocabularies{{
    {"work-item", "group", "local", "barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)",
     "work_group_barrier(CLK_IMAGE_MEM_FENCE)", "sub_group_barrier()",
     "mem_fence(CLK_GLOBAL_MEM_FENCE)", "memory_scope_device",
     "put its event in the wait list, or call clFinish"},
    {"thread", "block", "shared", "__syncthreads()", "__syncthreads()", "__syncthreads()",
     "__syncwarp()", "__threadfence()", "the forms without _block, or cuda::thread_scope_device",
     "cudaEventRecord and cudaStreamWaitEvent, or cudaStreamSynchronize"},
    {"thread", "threadgroup", "threadgroup", "threadgroup_barrier(mem_flags::mem_threadgroup)",
     "threadgroup_barrier(mem_flags::mem_device)", "threadgroup_barrier(mem_flags::mem_texture)",
     "simdgroup_barrier()", "atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst)",
     "thread_scope_device", "an event, or waitUntilCompleted"},
    {"invocation", "work group", "shared", "barrier()", "memoryBarrierBuffer(); barrier()",
     "memoryBarrierImage(); barrier()", "subgroupBarrier()", "memoryBarrierBuffer()",
     "gl_ScopeDevice", "glFenceSync and glWaitSync"},
}};

const Vocabulary& wordsOf(const LaunchState& launch) {
  return kVocabularies[static_cast<unsigned>(launch.code.language)];
}

std::string nameOfItem(const LaunchState& launch, std::uint32_t id) {
  const ir::Grid& grid = launch.grid;
  std::uint64_t group = id / launch.groupSize();
  std::uint64_t local = id % launch.groupSize();
  std::vector<std::uint64_t> groupId;
  std::vector<std::uint64_t> localId;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const std::uint64_t size = grid.group[dimension];
    groupId.push_back(group % grid.groupCount(dimension));
    group /= grid.groupCount(dimension);
    const std::uint64_t extent = std::min(size, grid.size[dimension] - (groupId.back() * size));
    localId.push_back(local % extent);
    local /= extent;
  }
  const auto spell = [&](std::vector<std::uint64_t>& ids) {
    ids.resize(grid.size[2] > 1 ? 3 : 1 + static_cast<int>(grid.size[1] > 1));
    return ids.size() == 1 ? std::to_string(ids[0]) : fmt::format("({})", fmt::join(ids, ","));
  };
  return fmt::format("{} {} of {} {}", wordsOf(launch).item, spell(localId), wordsOf(launch).group,
                     spell(groupId));
}

Step stepAt(const LaunchState& launch, std::uint32_t site, std::uint32_t item,
            std::string_view did) {
  Step step = launch.code.sites[site].place;
  step.what = fmt::format("{} {}", nameOfItem(launch, item), did);
  return step;
}

Step accessStep(const LaunchState& launch, std::uint32_t site, std::uint32_t item) {
  const Site& described = launch.code.sites[site];
  const char* verb = described.reads && described.writes ? "updates it"
                     : described.writes                  ? "writes it"
                                                         : "reads it";
  return stepAt(launch, site, item,
                fmt::format("{}{}", verb, described.isAtomic ? " atomically" : ""));
}

std::string describeExtent(const View& view) {
  if (!view.region && (view.root || view.origin == 0))
    return view.root && view.origin == 0 ? "is reached through a null pointer"
                                         : "is not in any memory that the device has";
  const std::uint64_t bytes = view.end - view.begin;
  const bool isBuffer = view.region && view.region->block && (!view.root || view.root->size == 0);
  if (!view.root || view.begin != view.origin || view.root->elementSize == 1 ||
      bytes < 2 * view.root->elementSize)
    return fmt::format("is outside {} {} bytes", isBuffer ? "the buffer's" : "its", bytes);
  return fmt::format("is outside its {} elements ({} bytes)", bytes / view.root->elementSize,
                     bytes);
}

/// The cause, and its fix.
std::pair<std::string, std::string> diagnose(const Access& access, const Record& earlier,
                                             bool isAtomic) {
  const Group& group = *access.item.group;
  const LaunchState& launch = *group.launch;
  const Vocabulary& words = wordsOf(launch);
  const std::uint8_t space = access.view.region->space;
  const auto [memory, barrier] =
      space == ir::kLocalSpaceBit   ? std::pair(words.localMemory, words.localBarrier)
      : space == ir::kImageSpaceBit ? std::pair("image", words.imageBarrier)
                                    : std::pair("global", words.globalBarrier);
  const std::uint32_t other = earlier.item - group.first;
  if (isAtomic && earlier.isAtomic)
    return {"the scope of an atomic operation is too narrow to hold both",
            fmt::format("widen the scope: use {}", words.deviceScope)};
  if (other >= group.items.size())
    return {
        fmt::format("between two {}s, which no barrier can order", words.group),
        fmt::format("give each {} its own element, use an atomic operation, or split the kernel; "
                    "if an atomic flag orders them, put {} before it is set",
                    words.item, words.fence)};
  if (earlier.time < group.barrierTime[0])
    return {fmt::format("the barrier between them orders execution, but not {} memory", memory),
            fmt::format("use {}", barrier)};
  if (earlier.afterFence || access.item.hasFenced || group.items[other].hasFenced)
    return {fmt::format("a memory barrier alone does not make one {} wait for another", words.item),
            fmt::format("use {} between the two accesses", barrier)};
  const bool sameSubgroup =
      other / ir::kSubgroupSize == (access.item.id - group.first) / ir::kSubgroupSize;
  const std::string within =
      sameSubgroup
          ? fmt::format(" (or {}, if they are always in one group of 32)", words.subgroupBarrier)
          : "";
  // The read and the write of += have one column.
  const Step& here = launch.code.sites[access.site].place;
  const Step& there = launch.code.sites[earlier.site].place;
  if (earlier.site == access.site ||
      (here.column != 0 && here.column == there.column && here.line == there.line))
    return {fmt::format("within one {}", words.group),
            fmt::format("use an atomic operation, let only one {} write it, or put {} between the "
                        "two writes",
                        words.item, barrier)};
  return {fmt::format("within one {}", words.group),
          fmt::format("put {} between the two accesses{}, or use an atomic operation", barrier,
                      within)};
}

} // namespace

const char* eventCallsOf(Language language) {
  return kVocabularies[static_cast<unsigned>(language)].eventCalls;
}

void reportRace(const Access& access, const Record& earlier, bool isAtomic, bool sameValue) {
  LaunchState& launch = *access.item.group->launch;
  const std::uint32_t earlierSite = earlier.site;
  const auto [first, second] = std::minmax(access.site, earlierSite);
  Finding* finding = launch.add(sameValue ? Kind::SameValueWrite : Kind::Race, first, second);
  if (!finding)
    return;
  const auto [cause, fix] = diagnose(access, earlier, isAtomic);
  finding->message =
      fmt::format("{} {}: {}", sameValue ? "two writes of the same value to" : "data race on",
                  nameOfPlace(access), cause);
  finding->steps = {accessStep(launch, access.site, access.item.id),
                    accessStep(launch, earlier.site, earlier.item)};
  finding->fix = fix + (sameValue ? "; if it is intended, pass --suppress same-value-write" : "");
}

void reportAccess(Kind kind, const Access& access) {
  LaunchState& launch = *access.item.group->launch;
  Finding* finding = launch.add(kind, access.site);
  if (!finding)
    return;
  const auto say = [&](const std::string& problem, const std::string& fix) {
    finding->message = nameOfPlace(access) + ' ' + problem;
    finding->fix = fix;
  };
  finding->steps = {accessStep(launch, access.site, access.item.id)};
  if (kind == Kind::OutOfBounds)
    say(describeExtent(access.view), "test the index against the size, or make the memory larger");
  else if (kind == Kind::Misaligned)
    say(fmt::format("is not aligned to {} bytes", launch.code.sites[access.site].alignment),
        "align the address, or access it through a narrower type");
  else if (kind == Kind::UseAfterFree)
    say("is used after its buffer was freed", "keep the buffer until its last launch is enqueued");
  else if (kind == Kind::ReadOnlyWrite)
    say("is written, but is read-only", "write elsewhere, or create the memory as writable");
  else
    say("is read before anything has written it",
        access.view.region->block
            ? "fill the buffer or copy to it before this launch"
            : fmt::format("write it first: {} memory starts with any contents",
                          wordsOf(launch).localMemory));
}

void reportDivergence(const Item& waiting, const Item& absent) {
  LaunchState& launch = *waiting.group->launch;
  Finding* finding = launch.add(Kind::BarrierDivergence, waiting.site);
  if (!finding)
    return;
  const Vocabulary& words = wordsOf(launch);
  finding->message =
      fmt::format("not every {} of a {} reaches this barrier", words.item, words.group);
  finding->steps = {stepAt(launch, waiting.site, waiting.id, "waits here")};
  if (absent.waiting == Waiting::Finished)
    finding->steps[0].what += ", but " + nameOfItem(launch, absent.id) + " has returned";
  else
    finding->steps.push_back(stepAt(launch, absent.site, absent.id, "waits here instead"));
  finding->fix =
      "move the barrier out of the condition, and guard the work rather than return early";
}

void reportWrongMask(const Item& caller, const Item& other) {
  LaunchState& launch = *caller.group->launch;
  Finding* finding = launch.add(Kind::WrongMask, caller.site);
  if (!finding)
    return;
  const std::uint32_t lane = (other.id - other.group->first) % ir::kSubgroupSize;
  const bool attends = other.waiting != Waiting::AtBarrier && other.site == caller.site;
  finding->message = fmt::format("the mask {:#010x} {} lane {}, which {}", caller.members,
                                 &caller == &other ? "leaves out" : "names", lane,
                                 &caller == &other ? "makes the call"
                                 : attends         ? "gives another mask"
                                                   : "does not make the call");
  finding->steps = {stepAt(launch, caller.site, caller.id, "makes the call")};
  finding->fix = "compute the mask with a ballot of the condition before the branch";
  if (!attends && other.waiting == Waiting::AtMeeting) {
    finding->steps.push_back(stepAt(launch, other.site, other.id, "makes this one instead"));
    finding->fix += ", or move the call out of the branch";
  }
}

void reportDeadlock(const Item& item, std::uint32_t site) {
  LaunchState& launch = *item.group->launch;
  Finding* finding = launch.add(Kind::Deadlock, site);
  if (!finding)
    return;
  const Vocabulary& words = wordsOf(launch);
  const Site& described = launch.code.sites[site];
  finding->message =
      described.reads
          ? fmt::format("deadlock: no {} that is running changes what this one waits for",
                        words.item)
          : "deadlock: nothing in this loop changes its condition";
  finding->steps = {
      stepAt(launch, site, item.id, described.reads ? "keeps reading here" : "goes round here")};
  for (const auto& [number, group] : launch.groups)
    if (const auto blocked = std::ranges::find(group.items, Waiting::AtBarrier, &Item::waiting);
        blocked != group.items.end() && finding->steps.size() == 1)
      finding->steps.push_back(stepAt(launch, blocked->site, blocked->id, "waits at this barrier"));
  if (described.isAtomic || described.isVolatile)
    finding->fix =
        fmt::format("release the lock or set the flag on every path, before any barrier, "
                    "and never wait for a later {}, which may not have started",
                    words.group);
  else
    finding->fix = "advance the loop's counter, or read its flag atomically if another sets it";
}

} // namespace cw::check
