#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <vector>

namespace haloport::test {
namespace {

// Each rank owns 4 x 5 cells, and stores 7 x 6.
void on_small_grid(const std::function<void(const Grid&, const Ghosts&)>& body) {
  on_ranks({1, 2}, [&](const Comm& comm) {
    body(Grid(comm, {.cells = {4 * comm.size(), 5}, .ranks = {0, 1}}), Ghosts::low_high({2, 0}, {1, 1}));
  });
}

TEST(Field, ElementsLieWhereTheSpecSays) {
  on_small_grid([](const Grid& grid, const Ghosts& ghosts) {
    const auto expect_strides = [&](FieldSpec spec, std::int64_t si, std::int64_t sj, std::int64_t sc,
                                    std::int64_t size) {
      spec.ghosts = ghosts;
      spec.components = 3;
      EXPECT_EQ(storage_size(grid, spec), size);
      Field<float> u(grid, spec);
      EXPECT_EQ((Index{u.stride(0), u.stride(1), u.component_stride(), u.size()}), (Index{si, sj, sc, size}));
      EXPECT_EQ(u.origin(), &u(0, 0));
      for (const LocalIndex& cell : u.with_ghosts()) {
        const auto [i, j] = std::pair(cell[0], cell[1]);
        const float* const expected = u.data() + (i + 2) * si + j * sj + 2 * sc;
        for (const float* found : {&u(i, j, 2), &u(cell, 2), &u.at(i, j, 2), &u.at(cell, 2),
                                   &u.view()(i, j, 2), &u.fixed<2>()(i, j, 2)}) {
          EXPECT_EQ(found, expected);
        }
      }
    };
    expect_strides({}, 18, 3, 1, 126);
    expect_strides({.order = Order::column_major}, 3, 21, 1, 126);
    expect_strides({.component_order = ComponentOrder::middle}, 18, 1, 6, 126);
    expect_strides({.order = Order::column_major, .component_order = ComponentOrder::middle}, 1, 21, 7, 126);
    expect_strides({.component_order = ComponentOrder::outermost}, 6, 1, 42, 126);
    expect_strides({.order = Order::column_major, .component_order = ComponentOrder::outermost}, 1, 7, 42,
                   126);
    expect_strides({.strides = {32, 4}}, 32, 4, 1, 6 * 32 + 5 * 4 + 3);
    expect_strides({.component_order = ComponentOrder::outermost, .strides = {1, 8}}, 1, 8, 48,
                   2 * 48 + 5 * 8 + 7);
    expect_strides({.component_order = ComponentOrder::outermost, .component_stride = 64}, 6, 1, 64,
                   2 * 64 + 42);
  });
}

TEST(Field, StartsAsZerosAndCopiesDeeply) {
  on_small_grid([](const Grid& grid, const Ghosts& ghosts) {
    Field<int> u(grid, {.ghosts = ghosts});
    for (const int value : u.storage()) EXPECT_EQ(value, 0);
    u(1, 2) = 12;
    Field<int> copy = u;
    copy(1, 2) += 1;
    const int* const elements = u.data();
    std::swap(u, copy);
    EXPECT_EQ(copy.data(), elements);
    const FieldView<const int> view = u;
    EXPECT_EQ(std::pair(view(1, 2), copy(1, 2)), std::pair(13, 12));
  });
}

TEST(Field, AnEmptyRankStoresItsGhosts) {
  on_ranks({4}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {3, 5}, .ranks = {4, 1}});
    EXPECT_EQ(storage_size(grid, {.ghosts = 1, .components = 2}), (comm.rank() == 3 ? 2 : 3) * 7 * 2);
    EXPECT_EQ(Field<int>(grid).size(), comm.rank() == 3 ? 0 : 5);
  });
}

TEST(Field, RefusesStorageOfTheWrongSize) {
  on_small_grid([](const Grid& grid, const Ghosts& ghosts) {
    std::vector<double> array(43);
    EXPECT_REFUSED(FieldView<double>(grid, array, {.ghosts = ghosts}), "has 43 elements", "needs 42",
                   "(2 + 4 + 1) x (0 + 5 + 1)", "storage_size");
    EXPECT_REFUSED(FieldView<double>(grid, array, {.ghosts = ghosts, .strides = {7, 1}}), "at least 48");
    EXPECT_EQ(FieldView<double>(grid, array, {.ghosts = ghosts, .strides = {6, 1}}).size(), 42);
    EXPECT_REFUSED(AnyField(grid, element_type<double>, nullptr, 20), "null");
  });
}

TEST(Field, RefusesSpecsThatMakeNoSense) {
  on_small_grid([](const Grid& grid, const Ghosts& ghosts) {
    const auto make = [&](const FieldSpec& spec) { return Field<double>(grid, spec); };
    EXPECT_REFUSED(make({.ghosts = {1, 1, 1}}), "3 entries for 2 axes");
    EXPECT_REFUSED(make({.ghosts = {1, -1}}), "(1, -1)");
    EXPECT_REFUSED(make({.components = 0}), "components is 0");
    EXPECT_REFUSED(make({.ghosts = ghosts, .strides = {5, 1}}), "axis 0 is 5", "overlap");
    EXPECT_REFUSED(make({.components = 2, .strides = {5, 1}}), "overlap");
    EXPECT_REFUSED(make({.strides = {-5, 1}}), "positive");
    EXPECT_REFUSED(make({.ghosts = 1LL << 40}), "2^60");
    EXPECT_REFUSED(make({.components = 1LL << 54}), "2^60");
    EXPECT_REFUSED(make({.components = 1LL << 50}), "cannot allocate");
  });
}

TEST(Field, AtChecksItsIndices) {
  on_small_grid([](const Grid& grid, const Ghosts& ghosts) {
    Field<double> u(grid, {.ghosts = ghosts, .components = 2});
    EXPECT_REFUSED(u.at(-3, 0), "(-3, 0)", "[-2, 5) x [0, 6)");
    EXPECT_REFUSED(u.at(0, 6), "(0, 6)");
    EXPECT_REFUSED(u.at(0, 0, 2), "component 2");
    EXPECT_REFUSED(u.at(0), "1 index for 2 axes");
    EXPECT_REFUSED(u.fixed<3>(), "fixed<3>", "2 axes");
    EXPECT_REFUSED(u.stride(2), "no axis 2");
  });
}

template <class T>
constexpr bool can_be_a_member = std::is_default_constructible_v<T>&&
    std::is_nothrow_move_constructible_v<T>&& std::is_nothrow_swappable_v<T>;
static_assert(can_be_a_member<Grid> && can_be_a_member<Field<int>> && can_be_a_member<FieldView<const int>>);
static_assert(std::is_convertible_v<FieldView<int>, FieldView<const int>> &&
              !std::is_convertible_v<FieldView<const int>, FieldView<int>>);

}  // namespace
}  // namespace haloport::test
