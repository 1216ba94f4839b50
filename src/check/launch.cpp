// The beginning and the end of a checked launch, and of each of its groups.
#include "check/hooks.hpp"
#include "check/launch_state.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <utility>

namespace cw::check {
namespace {

constexpr std::chrono::seconds kReportInterval{2};

thread_local LaunchState* running = nullptr; // NOLINT(*-non-const-global-variables)

View viewOfImage(LaunchState& launch, const Root& root, ir::Handle handle) {
  View view{.root = &root, .image = handle};
  Block* block = (handle & ir::kDescriptorMask) == 0 ? nullptr : blockAt(view.descriptor().texels);
  if (!block)
    return view;
  const ir::ImageDescriptor& level = view.descriptor();
  view.origin = view.begin = level.texels;
  view.end = level.texels + (level.slicePitch * level.depth);
  view.region = &regionOf(launch, *block);
  if (!view.region->root) {
    view.region->root = &root;
    view.region->space = ir::kImageSpaceBit;
  }
  return view;
}

View viewOf(Group& group, const Root& root, std::uint64_t address) {
  LaunchState& launch = *group.launch;
  if (root.isImage)
    return viewOfImage(launch, root, address);
  address += root.offset;
  const std::uint64_t size =
      root.argument < 0 || root.size != 0 ? root.size : launch.command.argumentBytes[root.argument];
  View view{&root, nullptr, address, address, address + size};
  if (root.space == ir::AddressSpace::Local) {
    view.region = &group.regions.emplace_back(Region{.address = address,
                                                     .size = size,
                                                     .space = ir::kLocalSpaceBit,
                                                     .shadow = Shadow(size),
                                                     .ownWritten = WrittenBytes(size)});
  } else if (root.argument < 0) {
    view.region = &group.regions.emplace_back(Region{
        .address = address, .size = size, .isReadOnly = true, .ownWritten = WrittenBytes(size)});
    view.region->written().mark(0, size);
  } else if (Block* block = blockAt(address)) {
    Region& region = *(view.region = &regionOf(launch, *block));
    region.space = ir::kGlobalSpaceBit;
    if (!region.shadow && launch.code.program.kernels[0].arguments[root.argument].written)
      region.shadow.emplace(region.size);
    if (size == 0)
      std::tie(view.begin, view.end) = std::pair(block->address, block->address + block->size);
  }
  if (view.region && !view.region->root)
    view.region->root = &root;
  return view;
}

void start(Group& group, LaunchState& launch, std::uint64_t number, std::uint64_t size,
           const hooks::Word* roots) {
  group.launch = &launch;
  group.first = number * launch.groupSize();
  group.unfinished = size;
  group.items.reserve(size);
  for (std::uint32_t local = 0; local < size; ++local)
    group.items.push_back({.group = &group, .id = group.first + local});
  for (const Root& root : launch.code.roots)
    group.views.push_back(viewOf(group, root, roots[group.views.size()]));
  launch.noteChange();
}

/// Where there is a race, a read before the first write, or an equal value, is only its symptom.
void publishFindings(LaunchState& launch) {
  launch.lastPublished = std::chrono::steady_clock::now();
  for (auto& [key, finding] : launch.findings) {
    const auto isItsRace = [&, site = std::get<1>(key)](const auto& entry) {
      const auto [kind, first, second] = entry.first;
      return kind == Kind::Race && (first == site || second == site);
    };
    const bool mayBeSymptom =
        finding.kind == Kind::Uninitialised || finding.kind == Kind::SameValueWrite;
    if (finding.count != 0 && (!mayBeSymptom || std::ranges::none_of(launch.findings, isItsRace)))
      report(finding);
    finding.count = 0;
  }
  const auto admit = [&](const char* cause) {
    report({.kernel = launch.code.kernelName,
            .message = std::string(cause) + ", so some were forgotten and a race may be missed",
            .fix = "check this kernel on a smaller input",
            .isNote = true});
  };
  if (std::exchange(launch.hasForgotten, false))
    admit("too many words have over four accesses that could still race");
  if (std::exchange(launch.hasAssumedOrder, false))
    admit("the launch has too many fences");
}

void listUses(LaunchState& launch, Command& command) {
  command.uses.clear();
  for (auto& [block, region] : launch.buffers)
    for (const Touch touch :
         {Touch::Write, Touch::AtomicWrite, Touch::Read, Touch::AtomicRead, Touch::Await})
      if (auto& [bytes, site] = region.touched[static_cast<unsigned>(touch)];
          block->buffer && !bytes.empty()) {
        const Site& first = launch.code.sites[site];
        const Root* root = first.root >= 0 ? &launch.code.roots[first.root] : region.root;
        command.uses.push_back(
            {block->buffer, touch, std::move(bytes), root ? root->name : "", first.place});
      }
  command.eventCalls = eventCallsOf(launch.code.language);
  command.wasCheckedInside = true;
}

} // namespace

void publishIfDue(LaunchState& launch) {
  if (!launch.findings.empty() &&
      std::chrono::steady_clock::now() - launch.lastPublished > kReportInterval)
    publishFindings(launch);
}

Finding* LaunchState::add(Kind kind, std::uint32_t site, std::uint32_t otherSite) {
  const auto [entry, isNew] = findings.try_emplace({kind, site, otherSite});
  Finding& finding = entry->second;
  if (!isNew) {
    ++finding.count;
    return nullptr;
  }
  finding.kind = kind;
  finding.kernel = code.kernelName;
  return &finding;
}

Region& regionOf(LaunchState& launch, Block& block) {
  const auto [entry, isNew] = launch.buffers.try_emplace(&block);
  Region& region = entry->second;
  if (isNew) {
    region = {.address = block.address,
              .size = block.size,
              .block = keep(block),
              .isReadOnly = isReadOnly(block)};
    region.touched.resize(static_cast<unsigned>(Touch::Await) + 1);
    if (launch.code.program.kernels[0].touchesUnknownMemory)
      region.shadow.emplace(block.size);
    launch.allowance += static_cast<std::int64_t>(block.size + (block.size / 2));
  }
  return region;
}

Item* hooks::enter(Word group, Word local, Word groupSize, const Word* roots) noexcept {
  Group*& newest = running->newestGroup;
  if (!newest || newest->first != group * running->groupSize()) {
    const auto [entry, isNew] = running->groups.try_emplace(group);
    newest = &entry->second;
    if (isNew)
      start(*newest, *running, group, groupSize, roots);
  }
  return &newest->items[local];
}

void hooks::finish(Item* item) noexcept {
  item->waiting = Waiting::Finished;
  Group& group = *item->group;
  LaunchState& launch = *group.launch;
  launch.noteChange();
  if (--group.unfinished != 0)
    return;
  launch.newestGroup = nullptr;
  launch.groups.erase(group.first / launch.groupSize());
  if (launch.groups.empty())
    launch.history.truncate(launch.historyInUse);
  publishIfDue(launch);
}

void hooks::beginTexelRead(Word image, Word sampler, Word dimensions, Word x, Word y,
                           Word z) noexcept {
  const ir::ImageDescriptor& level = View{.image = image}.descriptor();
  const ir::Sampler how = ir::Sampler::of(sampler);
  const std::array<Word, 3> at{x, y, z};
  const std::array size{level.width, level.height, level.depth};
  for (unsigned axis = 0; axis < dimensions; ++axis)
    running->isOutsideImage |= how.addressing[axis] == ir::Addressing::Border &&
                               std::cmp_greater_equal(at[axis], size[axis]);
}

void hooks::endTexelRead() noexcept {
  running->isOutsideImage = false;
}

void checkLaunch(const CheckedCode& code, const ir::Grid& grid, Command& command, void (*abandon)(),
                 const std::function<void(std::uint64_t)>& run) {
  const std::uint64_t groups = grid.groupCount(0) * grid.groupCount(1) * grid.groupCount(2);
  LaunchState launch{code, grid, command, abandon, Turns(groups, [&](std::uint64_t group) {
                       running = &launch;
                       run(group);
                     })};
  if (groups > UINT32_MAX / launch.groupSize())
    throw Error(ErrorKind::Unsupported, "the checker follows at most 2^32 work-items in a launch");
  const std::exception_ptr failure = launch.turns.runAll();
  const std::scoped_lock lock(commandMutex());
  publishFindings(launch);
  listUses(launch, command);
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace cw::check
