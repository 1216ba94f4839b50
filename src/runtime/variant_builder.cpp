#include "runtime/variant_builder.hpp"

#include "runtime/exit_gate.hpp"
#include "runtime/facts.hpp"
#include "support/disk_cache.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::runtime {

VariantBuilder::VariantBuilder(std::shared_ptr<const ir::Program> code,
                               const ir::KernelInfo& kernel, Device& device)
    : code_(std::move(code)), kernel_(kernel), device_(device) {
  watchForExit();
}

std::int64_t LaunchTimes::median(unsigned count) const {
  std::vector<std::int64_t> sorted;
  for (std::uint64_t end = count_; sorted.size() < count;)
    sorted.push_back(times_.at(--end % kKept));
  std::ranges::sort(sorted);
  return sorted[(count - 1) / 2];
}

/// The digest covers only the code, so the key adds what KernelInfo alone tells a back end.
std::string VariantBuilder::cacheKey(const ir::LaunchFacts& facts) const {
  std::string key = fmt::format(
      "variant\n{}\n{}\n{}\n{}\n{} {} {}\n", code_->digest, kernel_.name, describe(facts),
      device_.compilerKey(), fmt::join(kernel_.requiredGroupSize.value_or(ir::GroupSize{}), "x"),
      kernel_.requiredSubgroupSize.value_or(0), kernel_.allowsRaggedGroups);
  for (const ir::ArgumentInfo& argument : kernel_.arguments)
    key += fmt::format("{} {} {} {} {}\n", static_cast<int>(argument.space), argument.offset,
                       argument.isConst, argument.isRestrict, argument.isVolatile);
  return key;
}

std::optional<Bytes> VariantBuilder::fetch(const ir::LaunchFacts& facts) const {
  std::optional<Bytes> cached = diskCache().get(cacheKey(facts));
  if (cached)
    trace::Span(trace::Chain::Compile, "cache hit", kernel_.name).note("variant", describe(facts));
  return cached;
}

Bytes VariantBuilder::compile(const ir::LaunchFacts& facts) {
  trace::Span span(trace::Chain::Compile, "build variant", kernel_.name);
  span.note("device", device_.properties().id);
  span.note("variant", describe(facts));
  const std::int64_t start = trace::now();
  Bytes compiled = device_.compile(*code_, kernel_, facts);
  compileNanoseconds_ = trace::now() - start;
  diskCache().put(cacheKey(facts), compiled);
  return compiled;
}

std::unique_ptr<Variant> VariantBuilder::load(const ir::LaunchFacts& facts, ByteView compiled) {
  return std::make_unique<Variant>(facts, device_.load(kernel_, facts, compiled));
}

std::unique_ptr<Variant> VariantBuilder::build(const ir::LaunchFacts& facts) {
  if (const std::optional<Bytes> cached = fetch(facts)) {
    try {
      return load(facts, *cached);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a stale entry is only a miss
    }
  }
  return load(facts, compile(facts));
}

std::optional<Bytes> VariantBuilder::obtainInBackground(const ir::LaunchFacts& facts,
                                                        bool mayCompile) {
  std::optional<Bytes> compiled = fetch(facts);
  if (compiled || !mayCompile)
    return compiled;
  std::optional<ExitHold> hold;
  if (!device_.usesHostMemory())
    hold.emplace();
  return compile(facts);
}

void VariantBuilder::giveUp(const std::exception& error) const {
  trace::Span(trace::Chain::Compile, "give up", kernel_.name).note("error", error.what());
}

} // namespace cw::runtime
