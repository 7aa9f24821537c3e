/// \file
#pragma once

#include <haloport/element_type.hpp>
#include <haloport/field.hpp>
#include <haloport/per_axis.hpp>
#include <haloport/process_grid.hpp>
#include <haloport/redistribution.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace haloport {

/// What a matrix can hold: the four types of the BLAS.
template <class T>
concept Scalar = std::same_as<const T, const float> || std::same_as<const T, const double> ||
    std::same_as<const T, const std::complex<float>> || std::same_as<const T, const std::complex<double>>;

/// How a rank stores its blocks.
enum class MatrixLayout {
  column_major,  ///< in one array, as ScaLAPACK does
  tiles,         ///< each contiguous and of full size, column-major inside and among them
};

/// A matrix whose blocks go round the rows and the columns of a process grid.
struct MatrixSpec {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t block_rows = 64;
  std::int64_t block_cols = 64;
  /// The coordinates of the rank that has the first block.
  std::int64_t first_process_row = 0;
  std::int64_t first_process_col = 0;
  /// Elements from one local column to the next, which may differ between ranks. 0 leaves no gap.
  std::int64_t leading_dimension = 0;
  MatrixLayout layout = MatrixLayout::column_major;
};

/// ScaLAPACK's description of a dense matrix.
using Descriptor = std::array<int, 9>;

/// This rank's rows and columns.
[[nodiscard]] HALOPORT_API Index local_extents(const ProcessGrid& processes, const MatrixSpec& spec);

/// The elements that a matrix needs on this rank. With a leading dimension, the fewest that reach the last
/// one.
[[nodiscard]] HALOPORT_API std::int64_t storage_size(const ProcessGrid& processes, const MatrixSpec& spec);

/// The spec that a descriptor stands for. Throws unless `processes` was made without `reorder`, since
/// the caller's arrays lie where BLACS has put each rank.
[[nodiscard]] HALOPORT_API MatrixSpec spec_from_descriptor(const ProcessGrid& processes,
                                                           std::span<const int> descriptor);

namespace detail {
struct MatrixShape;
}

/// What every kind of matrix knows: its ranks, and where each element lies. Nothing here involves another
/// rank.
class HALOPORT_API MatrixBase {
 public:
  /// The ranks that the matrix lives on.
  [[nodiscard]] const ProcessGrid& processes() const;
  /// The spec that it was made with.
  [[nodiscard]] const MatrixSpec& spec() const;
  /// The type of its elements.
  [[nodiscard]] ElementType element() const;
  /// The rows of the whole matrix.
  [[nodiscard]] std::int64_t rows() const { return spec().rows; }
  /// The columns of the whole matrix.
  [[nodiscard]] std::int64_t cols() const { return spec().cols; }

  /// This rank's elements, in local indices.
  [[nodiscard]] LocalBox local() const;
  /// Elements from one column to the next: of the local array, or of a tile.
  [[nodiscard]] std::int64_t leading_dimension() const noexcept { return leading_; }
  /// As `storage_size`.
  [[nodiscard]] std::int64_t size() const noexcept;

  /// The rank that holds a row and column of the whole matrix.
  [[nodiscard]] int owner(const Index& element) const;
  /// Its local indices on that rank.
  [[nodiscard]] LocalIndex to_local(const Index& element) const;
  /// From this rank's local indices to those of the whole matrix.
  [[nodiscard]] Index to_global(const LocalIndex& element) const;

  /// For ScaLAPACK, given a BLACS context with the ranks in the places that `processes()` has them in.
  [[nodiscard]] Descriptor descriptor(int context) const;

  /// Whether this stands for a matrix.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 protected:
  MatrixBase() = default;
  MatrixBase(const ProcessGrid& processes, const MatrixSpec& spec, const ElementType& element);

  // Throws unless the caller's storage fits the layout.
  void check_storage(const void* data, std::size_t elements) const;

  [[nodiscard]] std::int64_t offset(std::int64_t row, std::int64_t col) const noexcept {
    if (tile_cols_ == 0) return row + col * leading_;
    return (row / leading_ + col / tile_cols_ * tiles_down_) * leading_ * tile_cols_ + row % leading_ +
           col % tile_cols_ * leading_;
  }
  [[nodiscard]] std::int64_t checked_offset(std::int64_t row, std::int64_t col) const;

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Matrix";
  std::shared_ptr<const detail::MatrixShape> state_;
  std::int64_t leading_ = 0;
  std::int64_t tile_cols_ = 0;  // 0 without tiles
  std::int64_t tiles_down_ = 0;
};

/// A `Matrix`, a `MatrixView` or an `AnyMatrix`.
template <class M>
concept MatrixLike = std::derived_from<std::remove_cvref_t<M>, MatrixBase>;

/// A matrix in the caller's own memory. Like a span, it is cheap to copy and owns no elements.
template <Scalar T>
class MatrixView : public MatrixBase {
 public:
  using element_type = T;

  /// No matrix, until one is assigned.
  MatrixView() = default;

  /// `storage` has exactly `storage_size(processes, spec)` elements, or at least that many if the spec gives
  /// a leading dimension.
  MatrixView(const ProcessGrid& processes, std::span<T> storage, const MatrixSpec& spec)
      : MatrixBase(processes, spec, haloport::element_type<T>), data_(storage.data()) {
    check_storage(storage.data(), storage.size());
  }

  /// A view of a ScaLAPACK array. See `spec_from_descriptor`.
  [[nodiscard]] static MatrixView from_descriptor(const ProcessGrid& processes, std::span<T> storage,
                                                  std::span<const int> descriptor) {
    return {processes, storage, spec_from_descriptor(processes, descriptor)};
  }

  /// A read-only view of a writable one.
  template <class U>
  requires std::same_as<const U, T> MatrixView(const MatrixView<U>& other)
  noexcept : MatrixView(other, other.data()) {}

  /// The element at local indices. Unchecked.
  T& operator()(std::int64_t row, std::int64_t col) const noexcept { return data_[offset(row, col)]; }
  /// The same, checked.
  [[nodiscard]] T& at(std::int64_t row, std::int64_t col) const { return data_[checked_offset(row, col)]; }

  /// The start of the storage.
  [[nodiscard]] T* data() const noexcept { return data_; }
  /// All of the storage.
  [[nodiscard]] std::span<T> storage() const noexcept { return {data_, static_cast<std::size_t>(size())}; }

 private:
  template <Scalar U>
  friend class Matrix;

  MatrixView(MatrixBase layout, T* data) noexcept : MatrixBase(std::move(layout)), data_(data) {}

  T* data_ = nullptr;
};

/// A matrix that owns its memory, which starts as zeros. Like a vector, a copy is deep, and a move or a swap
/// leaves the elements where they are.
template <Scalar T>
class Matrix : public MatrixBase {
 public:
  using element_type = T;

  /// No matrix, until one is assigned.
  Matrix() = default;

  /// Involves no other rank.
  Matrix(const ProcessGrid& processes, const MatrixSpec& spec)
      : MatrixBase(processes, spec, haloport::element_type<T>), data_(allocate()) {}

  Matrix(const Matrix& other) : MatrixBase(other), data_(allocate()) {
    std::copy_n(other.data(), size(), data());
  }
  Matrix& operator=(const Matrix& other) {
    *this = Matrix(other);
    return *this;
  }
  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(Matrix&&) noexcept = default;
  ~Matrix() = default;

  /// The element at local indices. Unchecked.
  T& operator()(std::int64_t row, std::int64_t col) noexcept { return data()[offset(row, col)]; }
  const T& operator()(std::int64_t row, std::int64_t col) const noexcept { return data()[offset(row, col)]; }
  /// The same, checked.
  [[nodiscard]] T& at(std::int64_t row, std::int64_t col) { return data()[checked_offset(row, col)]; }
  [[nodiscard]] const T& at(std::int64_t row, std::int64_t col) const {
    return data()[checked_offset(row, col)];
  }

  /// The start of the storage.
  [[nodiscard]] T* data() noexcept { return static_cast<T*>(data_.get()); }
  [[nodiscard]] const T* data() const noexcept { return static_cast<const T*>(data_.get()); }
  /// All of the storage.
  [[nodiscard]] std::span<T> storage() noexcept { return view().storage(); }
  [[nodiscard]] std::span<const T> storage() const noexcept { return view().storage(); }

  /// A view of the elements, valid while they exist.
  [[nodiscard]] MatrixView<T> view() noexcept { return {*this, data()}; }
  [[nodiscard]] MatrixView<const T> view() const noexcept { return {*this, data()}; }
  operator MatrixView<T>() & noexcept { return view(); }
  operator MatrixView<const T>() const noexcept { return view(); }

 private:
  [[nodiscard]] void* allocate() const {
    return detail::allocate_elements(haloport::element_type<T>, size());
  }

  std::unique_ptr<void, detail::FreeElements> data_;
};

/// A writable view of a matrix whose element type is known only at run time.
class AnyMatrix : public MatrixBase {
 public:
  /// No matrix, until one is assigned.
  AnyMatrix() = default;

  /// Valid while the matrix's elements exist.
  template <class T>
  AnyMatrix(Matrix<T>& matrix) noexcept : MatrixBase(matrix), data_(matrix.data()) {}
  template <class T>
  AnyMatrix(const MatrixView<T>& view) noexcept : MatrixBase(view), data_(view.data()) {}

  /// As a `MatrixView`.
  AnyMatrix(const ProcessGrid& processes, const ElementType& element, void* data, std::size_t elements,
            const MatrixSpec& spec)
      : MatrixBase(processes, spec, element), data_(data) {
    check_storage(data, elements);
  }

  /// The start of the storage.
  [[nodiscard]] void* data() const noexcept { return data_; }

 private:
  void* data_ = nullptr;
};

/// Sets `to(j, i)` to `from(i, j)`: a `redistribute` with `.axes = {1, 0}`. Collective.
template <MatrixLike From, MatrixLike To>
void transpose(const From& from, To&& to) {
  detail::redistribute_once(detail::array_ref(from, from.data()), detail::array_ref(to, detail::written(to)),
                            {.axes = {1, 0}}, "transpose");
}

}  // namespace haloport
