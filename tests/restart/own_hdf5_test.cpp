// What Haloport assumes of the HDF5 library, which the program may use too.
#include "restart/folder.hpp"

#include <haloport/hdf5.hpp>

#include <gtest/gtest.h>
#include <hdf5.h>

namespace haloport::test {
namespace {

TEST(Restart, FilesHaveTheEarliestFormatUnderAnyHdf5) {
  on_ranks({1}, [](const Comm& comm) {
    with_a_folder(comm, [](const Comm& ranks, const fs::path& folder) {
      write_hdf5(folder / "a.h5", {{"u", Field<double>(Grid(ranks, {.cells = {4}}))}});
      constexpr int version_of_the_superblock = 8;
      EXPECT_EQ(std::ifstream(folder / "a.h5").seekg(version_of_the_superblock).get(), 0);
    });
  });
}

#ifndef H5_NO_DEPRECATED_SYMBOLS
TEST(Restart, AProgramKeepsItsOldStyleErrorHandler) {
  on_ranks({1}, [](const Comm& comm) {
    with_a_folder(comm, [](const Comm& ranks, const fs::path& folder) {
      H5E_auto2_t before = nullptr;
      void* data = nullptr;
      H5Eget_auto2(H5E_DEFAULT, &before, &data);
      int errors = 0;
      const auto count = [](void* counter) { return ++*static_cast<int*>(counter); };
      H5Eset_auto1(count, &errors);
      write_hdf5(folder / "a.h5", {{"u", Field<double>(Grid(ranks, {.cells = {4}}))}});
      errors = 0;
      H5Fclose(H5I_INVALID_HID);
      EXPECT_EQ(errors, 1);
      H5Eset_auto2(H5E_DEFAULT, before, data);
    });
  });
}
#endif

}  // namespace
}  // namespace haloport::test
