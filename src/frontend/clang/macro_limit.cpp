// Forty macros that each use the one before twice are a trillion tokens. Clang would go on until
// its source locations or the memory ran out.
#include "frontend/clang/macro_limit.hpp"

#include "ir/compile_thread.hpp"

#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

namespace cw::frontend {
using namespace clang;
namespace {

/// In all, counting each expansion as one more than its macro's body.
constexpr std::uint64_t kMaxTokens = 50'000'000;

class MacroCounter final : public PPCallbacks {
public:
  explicit MacroCounter(const SourceManager& sources) : sources_(sources) {}

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    tokens_ += 1 + (macro.getMacroInfo() ? macro.getMacroInfo()->getNumTokens() : 0);
    if (tokens_ > kMaxTokens)
      ir::abandonCompilation(
          {ErrorKind::InvalidSource,
           fmt::format("{}: error: macros expand to more than the limit of {} million tokens\n",
                       sources_.getExpansionLoc(name.getLocation()).printToString(sources_),
                       kMaxTokens / 1'000'000)});
  }

private:
  const SourceManager& sources_;
  std::uint64_t tokens_ = 0;
};

} // namespace

void limitMacros(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<MacroCounter>(preprocessor.getSourceManager()));
}

} // namespace cw::frontend
