// Checks on what a user is told.
#pragma once

#include "support/error.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>

namespace cw::test {

/// The message of the cw::Error that `action` throws. The test fails if it throws none, or one of
/// another kind.
std::string errorOf(ErrorKind kind, const std::function<void()>& action);

/// For EXPECT_TRUE; a failure shows both texts.
testing::AssertionResult contains(std::string_view text, std::string_view part);

} // namespace cw::test
