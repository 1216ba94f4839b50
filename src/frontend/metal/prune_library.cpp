// The library has thousands of overloads, and parsing them all would take most of a small
// compilation. It marks each group with its name, and a group stays only if that name is used.
//
//   __cw_for(sin) { float sin(float) {...} ... }   →   float sin(float) {...} ...,  or nothing
#include "frontend/metal/syntax.hpp"

#include <clang/Basic/IdentifierTable.h>

namespace cw::frontend::metal {
using namespace clang;
namespace {

constexpr std::size_t kHeadTokens = 5; // __cw_for ( name ) {

struct Group {
  std::size_t begin;
  std::size_t end; ///< After its closing brace.
};

} // namespace

void pruneLibrary(std::vector<Token>& tokens) {
  llvm::DenseSet<const IdentifierInfo*> used;
  std::vector<Group> groups;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].isNot(tok::identifier))
      continue;
    if (!tokens[at].getIdentifierInfo()->isStr("__cw_for") || at + kHeadTokens >= tokens.size() ||
        tokens[at + 2].isNot(tok::identifier)) {
      used.insert(tokens[at].getIdentifierInfo());
      continue;
    }
    std::size_t end = at + kHeadTokens;
    for (int depth = 1; depth > 0 && end + 1 < tokens.size(); ++end)
      depth += int{tokens[end].is(tok::l_brace)} - int{tokens[end].is(tok::r_brace)};
    groups.push_back({at, end});
    at = end - 1;
  }

  // A group names only those before it.
  std::vector<bool> isDropped(tokens.size());
  for (const auto [begin, end] : llvm::reverse(groups)) {
    const bool isUsed = used.contains(tokens[begin + 2].getIdentifierInfo());
    for (std::size_t at = begin; at < end; ++at) {
      isDropped[at] = !isUsed || at < begin + kHeadTokens || at == end - 1;
      if (isUsed && tokens[at].is(tok::identifier))
        used.insert(tokens[at].getIdentifierInfo());
    }
  }
  std::size_t kept = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at)
    if (!isDropped[at])
      tokens[kept++] = tokens[at];
  tokens.resize(kept);
}

} // namespace cw::frontend::metal
