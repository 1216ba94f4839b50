// The parts of outlining a kernel that have files of their own.
#pragma once

#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {

inline constexpr int kLargestGroup = 1024;

/// How many loops like `loop` nest inside it.
std::size_t depthWithin(const Block& block, const Statement& loop);

/// Makes an allocation outside the thread loops private, if no two threads touch the same element
/// of it in `scope`. Returns how many threads the group then needs, or else 0.
int keepInRegisters(Statement& allocation, std::span<Statement> scope);

/// Given a barrier after each nest of thread loops, leaves those that order something.
void thinBarriers(Block& kernel, const std::set<std::string>& privateBuffers);

} // namespace cw::pipeline
