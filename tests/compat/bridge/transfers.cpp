// Broadcasts, exchanges, one-to-one sends and reductions.
#include "host.hpp"

#include <algorithm>
#include <climits>

namespace {

constexpr int count = 5;

// Small enough for exact sums, and in no order.
template <class T>
T value_of(int rank, int index) {
  return static_cast<T>((rank * 5 + index * 3) % 11 - 4 + 16 * index + 128 * Com::world_id());
}

template <>
dcomplex value_of<dcomplex>(int rank, int index) {
  return {value_of<double>(rank, index), 0.5 * rank - index};
}

template <class T>
std::vector<T> values_of(int rank) {
  std::vector<T> values(count);
  for (int index = 0; index < count; ++index)
    values[static_cast<std::size_t>(index)] = value_of<T>(rank, index);
  return values;
}

// No two ranks agree on it, and MPI would refuse it.
int any_tag() { return INT_MAX - Com::self(); }

template <class T>
void test_moves(int axes) {
  const int last = Com::size() - 1;
  std::vector<T> mine = values_of<T>(Com::self());
  std::vector<T> got = mine;
  REQUIRE(Com::broadcast(count, got.data(), last) == 0 && got == values_of<T>(last));
  for (int axis = 0; axis < axes; ++axis) {
    for (const int ipm : {1, -1}) {
      got.assign(count, T());
      REQUIRE(Com::exchange(count, got.data(), mine.data(), axis, ipm, any_tag()) == 0);
      REQUIRE(got == values_of<T>(neighbour(axis, ipm)));
    }
  }
  got = values_of<T>(9);
  REQUIRE(Com::send_1to1(count, got.data(), mine.data(), 0, last, any_tag()) == 0);
  REQUIRE(got == values_of<T>(Com::self() == 0 ? last : 9));
  REQUIRE(Com::send_1to1(count, got.data(), mine.data(), last, last, 0) == 0 && got == mine);
}

template <class T, class Combine>
void test_reduction(int axes, int (*reduce)(int, T*, T*, int), const Combine& combine) {
  for (int pattern = 0; pattern < 1 << axes; ++pattern) {
    std::vector<T> expected;
    for (int rank = 0; rank < Com::size(); ++rank) {
      bool joins = true;
      for (int axis = 0; axis < axes; ++axis)
        joins =
            joins && ((pattern >> axis & 1) == 0 || coordinate(rank, axis) == coordinate(Com::self(), axis));
      if (!joins) continue;
      std::vector<T> theirs = values_of<T>(rank);
      std::transform(expected.begin(), expected.end(), theirs.begin(), theirs.begin(), combine);
      expected = theirs;
    }
    std::vector<T> mine = values_of<T>(Com::self());
    std::vector<T> got(count);
    REQUIRE(reduce(count, got.data(), mine.data(), pattern) == 0 && got == expected);
    if (pattern == 0) REQUIRE(reduce(count, mine.data(), mine.data(), 0) == 0 && mine == expected);
  }
}

template <class T>
void test_ordered(int axes) {
  test_moves<T>(axes);
  test_reduction<T>(axes, Com::reduce_sum, std::plus<T>());
  test_reduction<T>(axes, Com::reduce_max, [](T a, T b) { return std::max(a, b); });
  test_reduction<T>(axes, Com::reduce_min, [](T a, T b) { return std::min(a, b); });
}

template <class T>
void test_one_number() {
  const auto mine = static_cast<T>(Com::self() + 1);
  const auto size = static_cast<T>(Com::size());
  REQUIRE(Com::reduce_sum(mine) == size * (size + 1) / 2 && Com::reduce_max(mine) == size &&
          Com::reduce_min(mine) == 1);
}

std::string text_of(int rank) {
  return std::string("a\0b\0", 4) + std::string(static_cast<std::size_t>(rank), 'c');
}

void test_bytes() {
  const int last = Com::size() - 1;
  std::string text = text_of(Com::self());
  REQUIRE(Com::broadcast(1, text, last) == 0 && text == text_of(last));
  if (Com::is_primary()) text.clear();
  REQUIRE(Com::broadcast(1, text, 0) == 0 && text.empty());

  char mine[3] = {'a', static_cast<char>(Com::self()), 'b'};
  char got[3] = {'x', 'y', 'z'};
  REQUIRE(Com::Base::exchange(2, got, mine, 0, 1, 0) == 0 && got[1] == neighbour(0, 1) && got[2] == 'z');
  REQUIRE(Com::Base::send_1to1(2, got, mine, last, 0, 0) == 0 &&
          got[1] == (Com::self() == last ? 0 : neighbour(0, 1)));
  REQUIRE(Com::Base::broadcast(2, mine, last) == 0 && mine[1] == last);
  REQUIRE(Com::Base::exchange(0, nullptr, nullptr, 0, -1, 0) == 0 &&
          Com::Base::broadcast(0, nullptr, 0) == 0);
}

}  // namespace

void test_transfers(int axes) {
  test_ordered<double>(axes);
  test_ordered<float>(axes);
  test_ordered<int>(axes);
  test_moves<dcomplex>(axes);
  test_reduction<dcomplex>(axes, Com::reduce_sum, std::plus<dcomplex>());
  test_one_number<double>();
  test_one_number<float>();
  const double size = Com::size();
  REQUIRE(Com::reduce_sum(dcomplex(1, Com::self())) == dcomplex(size, size * (size - 1) / 2));
  test_bytes();
}
