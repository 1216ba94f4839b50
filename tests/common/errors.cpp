#include "common/errors.hpp"

namespace cw::test {

std::string errorOf(ErrorKind kind, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return {};
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos)
    return testing::AssertionSuccess() << "found \"" << part << "\" in:\n" << text;
  return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

} // namespace cw::test
