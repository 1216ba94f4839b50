// Checks that each access lies in live memory that it may use, and has something to read.
#include "check/hooks.hpp"
#include "check/launch_state.hpp"

#include <algorithm>

namespace cw::check {
namespace {

/// How far above the hooks' own frames a work-item's private variables may lie.
constexpr std::uint64_t kStackSlack = 64 << 10;
constexpr std::uint64_t kScratchAlignment = 128;

bool holds(const View& view, std::uint64_t address, std::uint64_t size) {
  return address - view.begin <= view.end - view.begin && size <= view.end - address;
}

/// For a pointer of unknown origin. One at the end of an object may belong to the next.
View viewAt(Group& group, std::uint64_t address) {
  for (const View& view : group.views)
    if (view.region && !view.region->block && holds(view, address, 1))
      return view;
  Block* block = blockAt(address);
  if (!block)
    return {};
  Region& region = regionOf(*group.launch, *block);
  const auto named = std::ranges::find(group.views, &region, &View::region);
  return {named == group.views.end() ? nullptr : named->root, &region,
          named == group.views.end() ? block->address : named->origin, block->address,
          block->address + block->size};
}

bool isOnStack(const LaunchState& launch, std::uint64_t address) {
  const auto frame = reinterpret_cast<std::uint64_t>(__builtin_frame_address(0));
  const ir::KernelInfo& kernel = launch.code.program.kernels[0];
  return address - frame < (64 * kernel.privateBytes) + kernel.argumentBlockSize + kStackSlack;
}

std::uint64_t refuse(Kind kind, const Access& access) {
  reportAccess(kind, access);
  LaunchState& launch = *access.item.group->launch;
  if (launch.code.sites[access.site].isBlock)
    return 0;
  launch.scratch.assign(access.size + kScratchAlignment, std::byte{0});
  return (reinterpret_cast<std::uint64_t>(launch.scratch.data()) | (kScratchAlignment - 1)) + 1;
}

[[gnu::always_inline]] inline std::uint64_t check(const Access& access, const Site& site,
                                                  const void* data) {
  Region* region = access.view.region;
  if (!region || !holds(access.view, access.address, access.size))
    return refuse(Kind::OutOfBounds, access);
  if (region->block && !region->block->buffer)
    return refuse(Kind::UseAfterFree, access);
  if (site.writes && (region->isReadOnly || (access.view.root && !region->shadow)))
    return refuse(Kind::ReadOnlyWrite, access);
  if ((access.address & (site.alignment - 1)) != 0)
    reportAccess(Kind::Misaligned, access);

  const std::uint64_t offset = access.address - region->address;
  if (offset < region->lowest[site.writes])
    region->lowest[site.writes] = offset;
  if (offset + access.size > region->highest[site.writes])
    region->highest[site.writes] = offset + access.size;
  if (WrittenBytes& written = region->written(); !written.isComplete()) {
    if (site.reads && !site.ignoresOldValue &&
        written.missing(offset, access.size) >= (site.mayHavePadding ? access.size : 1))
      reportAccess(Kind::Uninitialised, access);
    if (site.writes)
      written.mark(offset, access.size);
  }
  if (region->shadow && !site.isAtomic && !site.isVolatile) {
    if (site.writes)
      access.item.group->launch->idlePolls[region->space] = 0;
    findRaces(access, /*isAtomic=*/false, data);
  }
  return access.address;
}

} // namespace

View viewOfCheckedAccess(Group& group, const Site& site, std::uint64_t address) {
  if (site.root == Site::kPrivateRoot)
    return {};
  return site.root >= 0 && holds(group.views[site.root], address, 1) ? group.views[site.root]
                                                                     : viewAt(group, address);
}

hooks::Word hooks::access(Item* item, Word site, Word address, Word base, Word size,
                          const void* data) noexcept {
  Group& group = *item->group;
  const Site& described = group.launch->code.sites[site];
  const auto at = [&](const View& view) {
    return Access{*item, static_cast<std::uint32_t>(site), address, size, view};
  };
  if (size == 0)
    return address;
  // Groups that wait for an earlier release must not be ordered by this one by chance.
  if (described.isAtomic && described.writes &&
      (described.releases || item->release.toDevice != 0) && described.scope >= ir::Scope::Device &&
      !group.launch->turns.giveWay(/*toNewGroups=*/false))
    group.launch->abandon();
  if (described.root >= 0)
    return check(at(group.views[described.root]), described, data);
  if (described.root == Site::kPrivateRoot) {
    const View view{.origin = base, .begin = base, .end = base + described.privateBytes};
    return holds(view, address, size) ? address : refuse(Kind::OutOfBounds, at(view));
  }
  if (isOnStack(*group.launch, address))
    return address;
  // The base names the object that was overrun, if the address itself is in none.
  View view = viewAt(group, address);
  if (!view.region)
    view = viewAt(group, base);
  return check(at(view), described, data);
}

} // namespace cw::check
