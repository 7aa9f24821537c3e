!> Constants and plain values.
module haloport_basics
  implicit none

  integer, parameter :: haloport_max_axes = 8
  !> Stands for the neighbour beyond a wall.
  integer, parameter :: haloport_no_rank = -1

  !> The values of `stat`.
  integer, parameter :: haloport_ok = 0, haloport_error = 1, haloport_no_memory = 2
  !> Element types, by their bits.
  integer, parameter :: haloport_float32 = 1, haloport_float64 = 2, haloport_complex64 = 3, haloport_complex128 = 4
  integer, parameter :: haloport_int32 = 7, haloport_int64 = 8
  !> Which axis runs fastest: the last or the first.
  integer, parameter :: haloport_row_major = 0, haloport_column_major = 1
  !> The ends of an axis.
  integer, parameter :: haloport_low = 0, haloport_high = 1
  !> How two values combine.
  integer, parameter :: haloport_sum = 0, haloport_min = 1, haloport_max = 2
  !> What placing the ranks makes cheap.
  integer, parameter :: haloport_traffic_halo = 0, haloport_traffic_transpose = 1

  !> The cells from `first` to `last`, both included. Beyond the grid's axes both are 1.
  type :: haloport_box
    integer :: first(haloport_max_axes) = 1
    integer :: last(haloport_max_axes) = 1
  end type
end module
