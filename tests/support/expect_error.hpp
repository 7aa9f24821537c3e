#pragma once

#include <haloport/error.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string_view>

namespace haloport::test {

/// Whether `call` throws an Error whose message holds every one of `parts`.
inline testing::AssertionResult refuses(const std::function<void()>& call,
                                        std::initializer_list<std::string_view> parts) {
  try {
    call();
  } catch (const Error& error) {
    for (const std::string_view part : parts) {
      if (std::string_view(error.what()).find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "'" << part << "' is not in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace haloport::test

// A macro, so that a failure names the caller's line. Put a statement with braces in parentheses.
#define EXPECT_REFUSED(statement, ...) \
  EXPECT_TRUE(haloport::test::refuses([&] { (void)(statement); }, {__VA_ARGS__}))
