#include "backend/cpu/local_memory.hpp"

#include <algorithm>
#include <vector>

namespace cw::cpu {
namespace {

thread_local std::vector<std::byte> arena; // NOLINT(*-non-const-global-variables)

} // namespace

std::byte* reserveLocalMemory(std::size_t bytes) {
  arena.resize(std::max(arena.size(), bytes));
  return arena.data();
}

bool isInLocalMemory(std::uint64_t address) {
  return address - reinterpret_cast<std::uintptr_t>(arena.data()) < arena.size();
}

} // namespace cw::cpu
