// The reporter that all checks share. Any thread may use it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cw::check {

/// Whether CROSSWARP_CHECK is on.
[[nodiscard]] bool enabled();

enum class Kind : std::uint8_t {
#define CW_FINDING(identifier, name, description) identifier,
#include "check/kinds.def"
};

/// Something that happened: an access, a barrier or a command.
struct Step {
  std::string what;
  std::string file; ///< Empty if the source is not known.
  unsigned line = 0;
  unsigned column = 0;
  std::string text; ///< That line of the source, or empty.
};

struct Finding {
  Kind kind = Kind::Race;
  std::string kernel; ///< Or empty.
  std::string message;
  std::vector<Step> steps; ///< The one to blame comes first.
  std::string fix;
  std::uint64_t count = 1;
  bool isNote = false; ///< Advice, which does not fail the check.
};

/// Writes `finding` to standard error and returns that text. Returns nothing if it is suppressed or
/// only repeats one with the same kind, kernel and places (for steps with no place, the same text).
std::string report(const Finding& finding);

/// "tile" for "f.tile" and for the mangled "f<float>(int)::tile"; "f<float>" for that function.
std::string sourceNameOf(std::string_view symbol);

/// Counts a launch for the summary. `inside` is false if only its place among commands was checked.
void countLaunch(bool inside);

/// Throws ErrorKind::InvalidArgument if a line of `rules` names no kind of finding.
void validateSuppressions(std::string_view rules);

/// What the processes that shared one settings().checkLog found.
struct Summary {
  std::uint64_t launches = 0;
  std::uint64_t faults = 0;
  std::string text;
  std::string sarif;
};

Summary summarise(std::string_view log);

} // namespace cw::check
