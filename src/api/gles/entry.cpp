#include "api/gles/entry.hpp"

#include <fmt/format.h>

#include <set>

namespace cw::gles {
namespace {

/// libglvnd asks for about 3,300 names, and a program may add its own.
constexpr std::size_t kMaxAbsent = 4096;

struct Table {
  std::mutex mutex;
  std::map<std::string, void*, std::less<>> entries;
  std::vector<const char*> absent;
  std::set<std::string> told;
};

Table& table() {
  static Table& instance = *new Table; // Calls may follow the destructors of statics.
  return instance;
}

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool draws(std::string_view name) {
  return (has(name, "Draw") &&
          (has(name, "Arrays") || has(name, "Elements") || has(name, "TransformFeedback"))) ||
         name == "glBegin" || name == "glBlitFramebuffer";
}

[[gnu::noinline]] std::uintptr_t callAbsent(std::size_t index) {
  Context* context = currentContext();
  if (!context)
    return 0;
  const char* name = (std::scoped_lock(table().mutex), table().absent[index]);
  try {
    lack(draws(name) ? "Crosswarp does not draw. To check a program that does, on the system's own "
                       "driver, use `crosswarp check --system-gl`"
                     : "this call is not supported; Crosswarp's OpenGL is for compute shaders");
  } catch (...) {
    recordFailure(*context, name);
  }
  return 0;
}

/// It takes any arguments, because the caller removes them.
template <std::size_t kIndex>
std::uintptr_t absent() {
  return callAbsent(kIndex);
}

template <std::size_t... kIndices>
void* absentEntry(std::size_t index, std::index_sequence<kIndices...> /*all*/) {
  static constexpr std::array<std::uintptr_t (*)(), kMaxAbsent> kAll{absent<kIndices>...};
  return reinterpret_cast<void*>(kAll[index]);
}

Failure currentFailure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const Error& error) {
    return {static_cast<GLenum>(error.kind() == ErrorKind::OutOfMemory ? GL_OUT_OF_MEMORY
                                                                       : GL_INVALID_OPERATION),
            error.what(), error.kind() != ErrorKind::OutOfMemory};
  } catch (const std::exception& error) {
    return {GL_OUT_OF_MEMORY, error.what()};
  }
}

} // namespace

void recordFailure(Context& context, const char* function) {
  const Failure failure = currentFailure();
  const std::string text = fmt::format("{}: {}", function, failure.message);
  if (context.error == GL_NO_ERROR)
    context.error = failure.code;
  if (failure.isLack && (std::scoped_lock(table().mutex), table().told.insert(text).second))
    std::fputs(("crosswarp: " + text + '\n').c_str(), stderr);
  context.say(
      {GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, failure.code, GL_DEBUG_SEVERITY_HIGH, text});
}

Entries::Entries(std::initializer_list<std::pair<const char*, void*>> entries) {
  table().entries.insert(entries.begin(), entries.end());
}

void* findEntry(const char* name) {
  Table& all = table();
  const std::scoped_lock lock(all.mutex);
  const std::string_view full = name;
  if (const auto found = all.entries.find(full); found != all.entries.end())
    return found->second;
  // The direct state access of EXT has other arguments than the core's.
  const bool isOldDirect = full.ends_with("EXT") && has(full, "Texture");
  if (full.ends_with("KHR") || full.ends_with("OES") || (full.ends_with("EXT") && !isOldDirect) ||
      full.ends_with("ARB"))
    if (const auto found = all.entries.find(full.substr(0, full.size() - 3));
        found != all.entries.end())
      return found->second;
  if (!full.starts_with("gl") || all.absent.size() == kMaxAbsent)
    return nullptr;
  const auto added = all.entries.emplace(
      full, absentEntry(all.absent.size(), std::make_index_sequence<kMaxAbsent>()));
  all.absent.push_back(added.first->first.c_str());
  return added.first->second;
}

} // namespace cw::gles
