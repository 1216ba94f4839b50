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
  const char* subgroupBarrier;
  const char* fence;
  const char* deviceScope;
};

constexpr std::array<Vocabulary, 4> kVocabularies{{
    {"work-item", "group", "local", "barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)",
     "sub_group_barrier()", "mem_fence(CLK_GLOBAL_MEM_FENCE)", "memory_scope_device"},
    {"thread", "block", "shared", "__syncthreads()", "__syncthreads()", "__syncwarp()",
     "__threadfence()", "the forms without _block, or cuda::thread_scope_device"},
    {"thread", "threadgroup", "threadgroup", "threadgroup_barrier(mem_flags::mem_threadgroup)",
     "threadgroup_barrier(mem_flags::mem_device)", "simdgroup_barrier()",
     "atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst)", "thread_scope_device"},
    {"invocation", "work group", "shared", "barrier()", "memoryBarrierBuffer(); barrier()",
     "subgroupBarrier()", "memoryBarrierBuffer()", "gl_ScopeDevice"},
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

std::string nameOfPlace(const Access& access) {
  const LaunchState& launch = *access.item.group->launch;
  const View& view = access.view;
  const auto offset = static_cast<std::int64_t>(access.address - view.origin);
  if (!view.root && view.origin == 0)
    return fmt::format("address {:#x}", access.address);
  if (!view.root)
    return fmt::format("byte {} of a {}", offset, view.region ? "buffer" : "private variable");
  const ir::KernelInfo& kernel = launch.code.program.kernels[0];
  if (kernel.takesVariables && view.root->argument + 1 == std::ssize(kernel.arguments))
    for (const ir::Variable& variable : launch.code.program.variables.variables)
      if (offset - variable.offset < variable.size)
        return fmt::format("byte {} of {}", offset - variable.offset, sourceNameOf(variable.name));
  const auto element = static_cast<std::int64_t>(view.root->elementSize);
  const std::int64_t within = ((offset % element) + element) % element;
  if (view.root->size == view.root->elementSize && offset == 0)
    return view.root->name;
  return fmt::format("{}{}[{}]", within == 0 ? "" : fmt::format("byte {} of ", within),
                     view.root->name, (offset - within) / element);
}

std::string describeExtent(const View& view) {
  if (!view.region && (view.root || view.origin == 0))
    return view.root && view.origin == 0 ? "is reached through a null pointer"
                                         : "is not in any memory that the device has";
  const std::uint64_t bytes = view.end - view.begin;
  if (!view.root || view.begin != view.origin)
    return fmt::format("is outside its {} bytes", bytes);
  return fmt::format("is outside its {} elements ({} bytes)", bytes / view.root->elementSize,
                     bytes);
}

/// The cause, and its fix.
std::pair<std::string, std::string> diagnose(const Access& access, const Record& earlier,
                                             bool isAtomic) {
  const Group& group = *access.item.group;
  const LaunchState& launch = *group.launch;
  const Vocabulary& words = wordsOf(launch);
  const bool isLocal = access.view.region->space == ir::kLocalSpaceBit;
  const char* barrier = isLocal ? words.localBarrier : words.globalBarrier;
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
    return {fmt::format("the barrier between them orders execution, but not {} memory",
                        isLocal ? words.localMemory : "global"),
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
  if (earlier.site == access.site)
    return {fmt::format("within one {}", words.group),
            fmt::format("let only one {} write it, use an atomic operation, or put {} between the "
                        "two writes",
                        words.item, barrier)};
  return {fmt::format("within one {}", words.group),
          fmt::format("put {} between the two accesses{}, or use an atomic operation", barrier,
                      within)};
}

} // namespace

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
}

void reportDeadlock(const Item& item, std::uint32_t site) {
  LaunchState& launch = *item.group->launch;
  Finding& finding = *launch.add(Kind::Deadlock, site);
  const Vocabulary& words = wordsOf(launch);
  finding.message =
      fmt::format("deadlock: no {} that is running changes what this one waits for", words.item);
  finding.steps = {stepAt(launch, site, item.id, "keeps reading here")};
  const auto blocked = std::ranges::find(item.group->items, Waiting::AtBarrier, &Item::waiting);
  if (blocked != item.group->items.end())
    finding.steps.push_back(stepAt(launch, blocked->site, blocked->id, "waits at this barrier"));
  finding.fix =
      fmt::format("release the lock or set the flag on every path, before any barrier, and "
                  "never wait for a later {}, which may not have started (a wait for the "
                  "host cannot be checked)",
                  words.group);
}

} // namespace cw::check
