#include "dialects.hpp"

#include <gtest/gtest.h>

#include <array>

namespace haloport::bindings {
namespace {

struct Message {
  const char* cxx;
  const char* fortran;
  const char* python;
};

TEST(Dialects, RemediesAreInEachLanguagesWordsAndQuotedTextStays) {
  const std::array messages{
      Message{"there is no axis 2; give 0 to 1", "there is no axis 3; give 1 to 2",
              "there is no axis 2; give 0 to 1"},
      Message{"give either, as in {.ranks = {32, 32}}", "give either, as in ranks=[32, 32]",
              "give either, as in ranks=(32, 32)"},
      Message{"or {.cut_back = true} to", "or cut_back=.true. to", "or cut_back=True to"},
      Message{"give a list, such as {8}", "give a list, such as [8]", "give a list, such as (8,)"},
      Message{"or Parity::both", "or parity=haloport_parity_both", "or parity='both'"},
      Message{"give it Wall::none()", "give it haloport_wall_none()", "give it Wall.none()"},
      Message{"rank 3 owns [0, 4) x [2, 9)", "rank 3 owns (1:4, 3:9)", "rank 3 owns [0, 4) x [2, 9)"},
      Message{R"(Halo "axis 0 \" A::b {1}" waits for rank 1 (high side of axis 0))",
              R"(Halo "axis 0 \" A::b {1}" waits for rank 1 (high side of axis 1))",
              R"(Halo "axis 0 \" A::b {1}" waits for rank 1 (high side of axis 0))"},
      Message{R"(an open "axis 0)", R"(an open "axis 0)", R"(an open "axis 0)"}};
  for (const Message& message : messages) {
    EXPECT_EQ(in_fortran(message.cxx), message.fortran);
    EXPECT_EQ(in_python(message.cxx), message.python);
  }
}

}  // namespace
}  // namespace haloport::bindings
