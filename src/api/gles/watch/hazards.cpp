#include "api/gles/watch/hazards.hpp"

#include "check/call_site.hpp"
#include "check/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

namespace cw::gles::watch {

struct Barrier {
  Call call;
  GLbitfield given;
  GLbitfield effective;
  GLbitfield needed = 0;
  std::uint64_t count = 0;
};

namespace {

using Barriers = std::map<std::pair<const void*, GLbitfield>, Barrier>;

Barriers& barriers() {
  static Barriers& all = *new Barriers; // It is read at exit.
  return all;
}

std::string spell(GLbitfield bits) {
  constexpr std::array kNames{"VERTEX_ATTRIB_ARRAY",
                              "ELEMENT_ARRAY",
                              "UNIFORM",
                              "TEXTURE_FETCH",
                              "",
                              "SHADER_IMAGE_ACCESS",
                              "COMMAND",
                              "PIXEL_BUFFER",
                              "TEXTURE_UPDATE",
                              "BUFFER_UPDATE",
                              "FRAMEBUFFER",
                              "TRANSFORM_FEEDBACK",
                              "ATOMIC_COUNTER",
                              "SHADER_STORAGE",
                              "CLIENT_MAPPED_BUFFER",
                              "QUERY_BUFFER"};
  if (bits == GL_ALL_BARRIER_BITS)
    return "GL_ALL_BARRIER_BITS";
  std::vector<std::string> names;
  for (unsigned index = 0; index < kNames.size(); ++index)
    if ((bits >> index & 1) != 0)
      names.push_back(fmt::format("GL_{}_BARRIER_BIT", kNames[index]));
  return names.empty() ? "0" : fmt::to_string(fmt::join(names, " | "));
}

bool overlap(const Memory& a, const Memory& b) {
  return a.isTexture == b.isTexture && a.name == b.name && a.begin < b.end && b.begin < a.end;
}

bool contains(const Memory& outer, const Memory& inner) {
  return overlap(outer, inner) && outer.begin <= inner.begin && inner.end <= outer.end;
}

check::Step stepOf(const Call& call, const std::string& what) {
  return check::callSite(call.returnAddress, call.function + what);
}

check::Step stepOf(const Barrier& barrier) {
  return stepOf(barrier.call, '(' + spell(barrier.given) + ')');
}

std::string reportMissing(const Call& call, const Use& use, const Call& writer, const Use& written,
                          const std::vector<Barrier*>& given) {
  const std::string bit = spell(std::bit_floor(use.bits));
  GLbitfield all = 0;
  check::Finding finding{
      .kind = check::Kind::MissingMemoryBarrier,
      .steps = {stepOf(call, " uses it " + use.as), stepOf(writer, " wrote it " + written.as)}};
  for (const Barrier* barrier : given) {
    all |= barrier->effective;
    finding.steps.push_back(stepOf(*barrier));
    finding.steps.back().what += " came between, but a bit names the later use";
  }
  finding.message =
      fmt::format("{} uses {} {} after a shader wrote it, with {} between", call.function,
                  use.memory.isTexture ? "texture" : "buffer", use.memory.name,
                  given.empty() ? "no glMemoryBarrier" : "only " + spell(all));
  finding.fix = given.empty()
                    ? fmt::format("call glMemoryBarrier({}) before {}", bit, call.function)
                    : fmt::format("add {} to the glMemoryBarrier before {}", bit, call.function);
  return check::report(finding);
}

} // namespace

Memory Memory::ofBuffer(GLuint name, std::int64_t offset, std::int64_t size) {
  const auto begin = static_cast<std::uint64_t>(offset);
  return {false, name, begin, size == 0 ? UINT64_MAX : begin + size};
}

Memory Memory::ofLevel(GLuint name, GLint level, GLint layer) {
  const std::uint64_t begin = (static_cast<std::uint64_t>(level) << 32) + std::max(layer, 0);
  return {true, name, begin, begin + (layer < 0 ? UINT32_MAX : 1)};
}

std::vector<std::string> Hazards::command(const Call& call, const std::vector<Use>& uses) {
  std::vector<std::string> reports;
  for (const Use& use : uses)
    for (const Access& earlier : accesses_) {
      // A barrier also keeps a shader's write behind earlier reads. Its absence is not reported.
      if (!overlap(earlier.use.memory, use.memory) || (!earlier.use.writes && !use.writes))
        continue;
      const auto first = std::ranges::find_if(earlier.barriers, [&](const Barrier* barrier) {
        return (barrier->effective & use.bits) != 0;
      });
      if (first != earlier.barriers.end())
        (*first)->needed |= std::bit_floor((*first)->effective & use.bits);
      else if (earlier.use.writes)
        reports.push_back(reportMissing(call, use, earlier.call, earlier.use, earlier.barriers));
    }
  for (const Use& use : uses) {
    std::erase_if(accesses_, [&](const Access& earlier) {
      return contains(use.memory, earlier.use.memory) &&
             (use.replaces || use.writes || (use.isShaders && !earlier.use.writes));
    });
    if (use.isShaders && use.memory.name != 0)
      accesses_.push_back({call, use});
  }
  std::erase(reports, "");
  return reports;
}

void Hazards::barrier(const Call& call, GLbitfield bits, GLbitfield allowed) {
  Barrier* barrier =
      &barriers().try_emplace({call.returnAddress, bits}, call, bits, bits & allowed).first->second;
  ++barrier->count;
  for (Access& access : accesses_)
    if (std::ranges::count(access.barriers, barrier) == 0)
      access.barriers.push_back(barrier);
}

void Hazards::forget(bool isTexture, GLuint name) {
  std::erase_if(accesses_, [&](const Access& access) {
    return overlap(access.use.memory, {isTexture, name});
  });
}

void reportNeedlessBarriers() {
  for (const auto& [key, barrier] : barriers()) {
    if (barrier.needed != 0 && barrier.given != GL_ALL_BARRIER_BITS)
      continue;
    check::report(
        {.kind = check::Kind::NeedlessMemoryBarrier,
         .message = barrier.needed == 0
                        ? "this barrier covers nothing: no later command needed one of its bits"
                        : "this barrier needs only " + spell(barrier.needed),
         .steps = {stepOf(barrier)},
         .fix = barrier.needed == 0 ? "" : "give those bits in place of GL_ALL_BARRIER_BITS",
         .count = barrier.count,
         .isNote = true});
  }
}

} // namespace cw::gles::watch
