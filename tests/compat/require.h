// A check for test programs that know only MPI.
#ifndef HALOPORT_TESTS_REQUIRE_H
#define HALOPORT_TESTS_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

static inline void require(int holds, const char* text, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
  _Exit(1);
}

#define REQUIRE(...) require((__VA_ARGS__) ? 1 : 0, #__VA_ARGS__, __FILE__, __LINE__)

#endif
