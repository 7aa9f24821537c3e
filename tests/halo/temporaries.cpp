// Calls that would work on a copy, or on an array that is gone. None may compile.
#include <haloport/haloport.hpp>

using namespace haloport;

// Each has another element type, since a compiler reports an error once for each type.
void misuse(Halo& halo, Redistribution& move, Shift& shift, Field<char>& u, Field<short>& v) {
  halo.exchange(std::vector{u, u});
  halo.accumulate(std::array{v, v});
  halo.start(u, Field<int>()).finish();
  halo.start_accumulate(Field<long>()).finish();
  move.start(Field<float>(), u).finish();
  move.start(u, Field<double>()).finish();
  shift.start(Matrix<double>()).finish();
}

// A view that is not borrowed, as those of std::views::transform are not.
struct Members : std::ranges::view_base {
  [[nodiscard]] Field<unsigned>* begin() const;
  [[nodiscard]] Field<unsigned>* end() const;
};

void use(Halo& halo, Redistribution& move, Field<unsigned>& u, std::vector<Field<unsigned>>& list) {
  halo.exchange(std::vector{&u, &u});
  halo.exchange(std::span(list));
  halo.exchange(Members{});
  halo.start(list).finish();
  halo.start(u, u.component(0)).finish();
  move.start(u.view(), u.view()).finish();
  move.run(Field<unsigned>(), u);
}
