// The core reads its settings once. This suite's own process never lets it, so each child can.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

namespace cw::test {

/// Runs `body` in a copy of this process. Destruction waits, and fails the test if `body` did.
class Child {
public:
  explicit Child(const std::function<void()>& body) {
    std::fflush(nullptr);
    id_ = ::fork();
    if (id_ != 0)
      return;
    EXPECT_NO_THROW(body());
    std::exit(testing::Test::HasFailure());
  }

  ~Child() {
    int status = -1;
    EXPECT_EQ(::waitpid(id_, &status, 0), id_);
    EXPECT_EQ(status, 0) << "a child process failed";
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

private:
  pid_t id_;
};

inline void inChild(const std::function<void()>& body) {
  const Child child(body);
}

inline void setVariable(const char* name, const std::string& value) {
  ::setenv(name, value.c_str(), /*replace=*/1);
}

} // namespace cw::test
