! From the arguments that shape a matrix to the library's spec.
module haloport_matrix_specs
  use haloport_internal
  implicit none

  type, bind(C) :: c_matrix_spec
    integer(c_size_t) :: size = 0
    integer(i8) :: rows = 0, cols = 0, block_rows = 0, block_cols = 0, first_process_row = 0, first_process_col = 0
    integer(i8) :: leading_dimension = 0
    integer(c_int) :: layout = 0, unused = 0
  end type

  type, bind(C) :: c_gemm_spec
    integer(c_size_t) :: size = 0
    integer(c_int) :: a = 0, b = 0
    real(c_double) :: alpha_imaginary = 0, beta_imaginary = 0
  end type

contains

  type(c_matrix_spec) function matrix_spec(rows, cols, block_rows, block_cols, first_process_row, first_process_col, &
                                           leading_dimension, layout) result(spec)
    integer, intent(in) :: rows, cols
    integer, intent(in), optional :: block_rows, block_cols, first_process_row, first_process_col
    integer, intent(in), optional :: leading_dimension, layout
    spec = c_matrix_spec(c_sizeof(spec), rows, cols, wide_or(block_rows, 64), wide_or(block_cols, 64), &
                         wide_or(first_process_row, 0), wide_or(first_process_col, 0), &
                         wide_or(leading_dimension, 0), given_or(layout, 0))
  end function
end module

!> Block-cyclic matrices on the caller's arrays, and their shifts.
module haloport_matrices
  use haloport_internal
  use haloport_grids
  use haloport_fields
  use haloport_matrix_specs
  implicit none
  private
  public :: haloport_matrix_local_extents, haloport_matrix_storage_size, haloport_matrix_descriptor
  public :: haloport_matrix_owner, haloport_matrix_to_local, haloport_matrix_to_global, haloport_matrix_free
  public :: haloport_shift_columns, haloport_shift_rows, haloport_transpose
  public :: haloport_shift_create_columns, haloport_shift_create_rows, haloport_shift_run, haloport_shift_start
  public :: haloport_shift_test, haloport_shift_finish, haloport_shift_cancel, haloport_shift_free

  !> How a rank stores its blocks: in one array, as ScaLAPACK does, or each contiguous and of full size.
  integer, parameter, public :: haloport_layout_column_major = 0, haloport_layout_tiles = 1
  !> What is done to a factor of a product.
  integer, parameter, public :: haloport_op_none = 0, haloport_op_transpose = 1, haloport_op_conjugate_transpose = 2

  !> A matrix whose blocks go round the rows and the columns of a process grid with two axes.
  type, extends(haloport_array), public :: haloport_matrix
  end type

  !> A plan for one shift. It serves any matrix that is laid out the same.
  type, public :: haloport_shift
    type(c_ptr) :: handle = c_null_ptr
  end type

contains

  !> This rank's rows and columns. Blocks are 64 by 64 by default.
  function haloport_matrix_local_extents(processes, rows, cols, block_rows, block_cols, first_process_row, &
                                         first_process_col, stat, errmsg) result(extents)
    type(haloport_process_grid), intent(in) :: processes
    integer, intent(in) :: rows, cols
    integer, intent(in), optional :: block_rows, block_cols, first_process_row, first_process_col
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: extents(2)
    integer(i8) :: found(2)
    found = 0
    call check(c_matrix_local_extents(processes%handle, matrix_spec(rows, cols, block_rows, block_cols, &
                                                                    first_process_row, first_process_col), found), &
               stat, errmsg)
    extents = int(found)
  end function

  !> The elements that a matrix needs on this rank.
  integer(i8) function haloport_matrix_storage_size(processes, rows, cols, block_rows, block_cols, first_process_row, &
                                                    first_process_col, leading_dimension, layout, stat, errmsg)
    type(haloport_process_grid), intent(in) :: processes
    integer, intent(in) :: rows, cols
    integer, intent(in), optional :: block_rows, block_cols, first_process_row, first_process_col
    integer, intent(in), optional :: leading_dimension, layout
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_matrix_spec) :: spec
    integer(i8) :: found(1)
    found = 0
    spec = matrix_spec(rows, cols, block_rows, block_cols, first_process_row, first_process_col, leading_dimension, &
                       layout)
    call check(c_matrix_storage_size(processes%handle, spec, found), stat, errmsg)
    haloport_matrix_storage_size = found(1)
  end function

  !> For ScaLAPACK, given a BLACS context with the ranks in the same places.
  function haloport_matrix_descriptor(matrix, context, stat, errmsg) result(descriptor)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: descriptor(9)
    integer(c_int) :: found(9)
    found = 0
    call check(c_matrix_descriptor(matrix%handle, narrow(context), found), stat, errmsg)
    descriptor = found
  end function

  !> The rank that holds a row and column of the whole matrix.
  integer function haloport_matrix_owner(matrix, global, stat, errmsg) result(rank)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: global(2)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: found(1)
    found = haloport_no_rank
    call check(c_matrix_owner(matrix%handle, global - 1_i8, found), stat, errmsg)
    rank = found(1)
  end function

  !> Its local row and column on that rank.
  function haloport_matrix_to_local(matrix, global, stat, errmsg) result(local)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: global(2)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: local(2)
    integer(i8) :: found(2)
    found = -1
    call check(c_matrix_to_local(matrix%handle, global - 1_i8, found), stat, errmsg)
    local = int(found) + 1
  end function

  !> From this rank's local row and column to those of the whole matrix.
  function haloport_matrix_to_global(matrix, local, stat, errmsg) result(global)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: local(2)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: global(2)
    integer(i8) :: found(2)
    found = -1
    call check(c_matrix_to_global(matrix%handle, local - 1_i8, found), stat, errmsg)
    global = int(found) + 1
  end function

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_matrix_free(matrix)
    type(haloport_matrix), intent(inout) :: matrix
    call c_matrix_free(matrix%handle)
    matrix = haloport_matrix()
  end subroutine

  !> In place, new A(i, j) = old A(i, j + distance), wrapping round. Collective.
  subroutine haloport_shift_columns(matrix, distance, stat, errmsg)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: distance
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_columns(matrix%handle, int(distance, i8)), stat, errmsg)
  end subroutine

  !> In place, new A(i, j) = old A(i + distance, j), wrapping round. Collective.
  subroutine haloport_shift_rows(matrix, distance, stat, errmsg)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: distance
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_rows(matrix%handle, int(distance, i8)), stat, errmsg)
  end subroutine

  !> Sets `to(j, i)` to `from(i, j)`. Collective.
  subroutine haloport_transpose(from, to, stat, errmsg)
    type(haloport_matrix), intent(in) :: from, to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_transpose(from%handle, to%handle), stat, errmsg)
  end subroutine

  !> The plan of `haloport_shift_columns`. Collective.
  subroutine haloport_shift_create_columns(matrix, distance, shift, stat, errmsg)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: distance
    type(haloport_shift), intent(out) :: shift
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_create_columns(matrix%handle, int(distance, i8), shift%handle), stat, errmsg)
  end subroutine

  !> The plan of `haloport_shift_rows`. Collective.
  subroutine haloport_shift_create_rows(matrix, distance, shift, stat, errmsg)
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(in) :: distance
    type(haloport_shift), intent(out) :: shift
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_create_rows(matrix%handle, int(distance, i8), shift%handle), stat, errmsg)
  end subroutine

  !> Shifts. Every rank calls it, and waits only for those that it trades with.
  subroutine haloport_shift_run(shift, matrix, stat, errmsg)
    type(haloport_shift), intent(in) :: shift
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_run(shift%handle, matrix%handle), stat, errmsg)
  end subroutine

  !> Sends the first pieces and returns. Until it is finished, neither read nor write the matrix.
  subroutine haloport_shift_start(shift, matrix, stat, errmsg)
    type(haloport_shift), intent(in) :: shift
    type(haloport_matrix), intent(in) :: matrix
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_start(shift%handle, matrix%handle), stat, errmsg)
  end subroutine

  !> Moves what it can without waiting, and tells whether this rank is done.
  subroutine haloport_shift_test(shift, done, stat, errmsg)
    type(haloport_shift), intent(in) :: shift
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call poll(c_shift_test, shift%handle, done, stat, errmsg)
  end subroutine

  !> Waits until this rank is done.
  subroutine haloport_shift_finish(shift, stat, errmsg)
    type(haloport_shift), intent(in) :: shift
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_finish(shift%handle), stat, errmsg)
  end subroutine

  !> Gives up what is in flight, and leaves its arrays alone. The plan is then of no use. Does nothing if nothing is.
  subroutine haloport_shift_cancel(shift, stat, errmsg)
    type(haloport_shift), intent(in) :: shift
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_shift_cancel(shift%handle), stat, errmsg)
  end subroutine

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_shift_free(shift)
    type(haloport_shift), intent(inout) :: shift
    call c_shift_free(shift%handle)
    shift = haloport_shift()
  end subroutine
end module
