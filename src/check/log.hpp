// What checked processes tell `crosswarp check`: a JSON object on each line, which is one of
//
//   {"launch": whether its inside was checked}
//   {"suppressed": count}
//   {"key": ..., "count": ...}, the first time with "headline" and "result", a SARIF result
#pragma once

#include "check/report.hpp"

#include <llvm/Support/JSON.h>

#include <array>

namespace cw::check {

struct KindInfo {
  const char* name;
  const char* description;
};

inline constexpr std::array kKinds{
#define CW_FINDING(identifier, name, description) KindInfo{name, description},
#include "check/kinds.def"
};

inline const KindInfo& infoOf(Kind kind) {
  return kKinds[static_cast<unsigned>(kind)];
}

/// "file:line:column"
std::string placeOf(const Step& step);
/// The first line of a report, in the form that editors know from compilers.
std::string headline(const Finding& finding);
llvm::json::Object sarifResult(const Finding& finding);

} // namespace cw::check
