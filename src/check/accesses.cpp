// Checks that each access lies in live memory that it may use, and has something to read.
#include "check/hooks.hpp"
#include "check/launch_state.hpp"

#include <algorithm>
#include <cstring>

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
  View found{nullptr, &region, block->address, block->address, block->address + block->size};
  for (const View& view : group.views)
    if (view.region == &region && (holds(view, address, 1) || (!found.root && view.image == 0)))
      std::tie(found.root, found.origin, found.image) =
          std::tie(view.root, view.origin, view.image);
  return found;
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

bool rewrites(const Access& access, const void* data) {
  return data && std::memcmp(data, reinterpret_cast<void*>(access.address), access.size) == 0;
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

  const bool isPlain = !site.isAtomic && !site.isVolatile;
  if (LaunchState& launch = *access.item.group->launch;
      site.writes && isPlain && launch.idleRounds != 0 && !rewrites(access, data))
    launch.noteChange();
  forEachUsedPart(access, site, [&](const Access& part) {
    const std::uint64_t offset = part.address - region->address;
    if (WrittenBytes& written = region->written(); !written.isComplete()) {
      if (site.reads && !site.ignoresOldValue &&
          written.missing(offset, part.size) >= (site.mayHavePadding ? part.size : 1))
        reportAccess(Kind::Uninitialised, part);
      if (site.writes)
        written.mark(offset, part.size);
    }
    if (!isPlain)
      return;
    region->touch(site.writes ? Touch::Write : Touch::Read, offset, part.size, part.site);
    if (region->shadow)
      findRaces(part, /*isAtomic=*/false, data);
  });
  if (!isPlain)
    access.item.rewrites = rewrites(access, data);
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
  if (size == 0 || group.launch->isOutsideImage)
    return address;
  // Groups that wait for an earlier release must not be ordered by this one by chance.
  if (described.isAtomic && described.writes &&
      (described.releases || item->release.toDevice != 0) && described.scope >= ir::Scope::Device &&
      !group.launch->turns.giveWay(/*mostLive=*/0))
    group.launch->abandon();
  if (described.root >= 0 || described.root == Site::kChosenRoot)
    return check(at(group.views[described.root >= 0 ? described.root : base]), described, data);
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
