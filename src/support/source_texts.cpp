#include "support/source_texts.hpp"

#include "support/settings.hpp"

#include <map>
#include <mutex>

namespace cw {
namespace {

struct Sources {
  std::mutex mutex;
  std::map<std::string, SourceText> byDigest;
};

Sources& sources() {
  static Sources instance;
  return instance;
}

} // namespace

void rememberSource(const std::string& digest, const std::string& name, const std::string& text) {
  if (settings().check.empty())
    return;
  const std::scoped_lock lock(sources().mutex);
  sources().byDigest[digest] = {name, text};
}

std::optional<SourceText> rememberedSource(const std::string& digest) {
  const std::scoped_lock lock(sources().mutex);
  const auto found = sources().byDigest.find(digest);
  return found == sources().byDigest.end() ? std::nullopt : std::optional(found->second);
}

} // namespace cw
