// For an API that turns findings into exceptions.
#pragma once

#include "check/report.hpp"

#include <functional>

namespace cw::check {

struct Fault {
  std::string kind; ///< As in a suppression: "race".
  Finding finding;
  std::string text; ///< The report.
};

/// Runs `work`, which must not throw, and gives the faults that any thread reported meanwhile,
/// also those that were reported before. Calls take turns.
std::vector<Fault> collectFaults(const std::function<void()>& work);

/// For report(), which calls it with each fault that is not suppressed.
void offerFault(const Finding& finding, std::string (*describe)(const Finding&));

} // namespace cw::check
