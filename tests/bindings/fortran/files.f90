! A grid of 12 x 6 cells with 2 components, written from strips of rows and read into strips of columns.
module file_tests
  use, intrinsic :: iso_c_binding, only: c_bool
  use checks
  implicit none
  private
  public :: test_files

contains

  function strip(box, step)
    type(haloport_box), intent(in) :: box
    integer, intent(in) :: step
    integer :: strip(2, box%first(1):box%last(1), box%first(2):box%last(2)), c, i, j
    do concurrent(c=1:2, i=box%first(1):box%last(1), j=box%first(2):box%last(2))
      strip(c, i, j) = c + 10*i + 1000*j + 10000*step
    end do
  end function

  subroutine delete(path)
    character(*), intent(in) :: path
    integer :: unit
    if (me /= 0) return
    open (newunit=unit, file=path)
    close (unit, status='delete')
  end subroutine

  subroutine test_files(with_hdf5)
    logical, intent(in) :: with_hdf5
    type(haloport_grid) :: rows, columns
    type(haloport_field) :: u, v
    integer, allocatable, target :: written(:, :, :), found(:, :, :)
    character(40) :: stem
    call haloport_grid_create(world, rows, [12, 6], ranks=[0, 1])
    call haloport_grid_create(world, columns, [12, 6], ranks=[1, 0])
    allocate (written, source=strip(haloport_grid_owned(rows), 0))
    allocate (found, source=strip(haloport_grid_owned(columns), -1))
    call haloport_field_create(rows, written, u)
    call haloport_field_create(columns, found, v)
    write (stem, '(a, i0)') 'fortran files ', ranks
    if (with_hdf5) then
      call restart(trim(stem)//' state.h5  ')
      call series(trim(stem)//'.h5')
      call components_count_as_in_c(trim(stem)//'.h5')
      call delete(trim(stem)//'.xdmf')
    else
      call haloport_write_hdf5(stem, [haloport_saved('u', u)], stat=stat, errmsg=message)
      call refused('install HDF5')
    end if
    call haloport_field_free(u)
    call haloport_field_free(v)
    call haloport_grid_free(rows)
    call haloport_grid_free(columns)

  contains

    subroutine restart(path)
      character(*), intent(in) :: path
      complex(real64), target :: z
      integer(int32), target :: n
      logical(c_bool), allocatable, target :: wet(:, :)
      type(haloport_field) :: mask
      call haloport_write_hdf5(path, [haloport_saved('fields/u', u), haloport_saved('z', (1.5_real64, -2.0_real64)), &
                                      haloport_saved('n', 6_int32*7_int32)], replace=.true.)
      call haloport_read_hdf5(path, [haloport_restored('n', n)], world)
      call haloport_read_hdf5(path, [haloport_restored('fields/u', v), haloport_restored('z', z)])
      call expect(n == 42 .and. abs(z - (1.5_real64, -2.0_real64)) < tiny(1.0), 'the numbers of a file')
      call expect(all(found == strip(haloport_grid_owned(columns), 0)), 'the cells of a file')
      call haloport_write_hdf5(path, [haloport_saved('fields/u', u)], stat=stat, errmsg=message)
      call refused('replace=.true.')
      call haloport_write_hdf5(path, [haloport_saved(repeat('u', 256), u)], stat=stat, errmsg=message)
      call refused('more than 255 characters')
      allocate (wet(size(written, 2), size(written, 3)), source=.true._c_bool)
      call haloport_field_create(rows, wet, mask)
      call haloport_write_hdf5(path, [haloport_saved('wet', mask)], replace=.true.)
      call haloport_read_hdf5(path, [haloport_restored('wet', v)], stat=stat, errmsg=message)
      call refused('holds logicals or unsigned integers of 8 bits')
      call haloport_field_free(mask)
      call delete(path)
    end subroutine

    ! Rank 0 alone writes, and one dimension of components shows the file's order.
    subroutine components_count_as_in_c(path)
      character(*), intent(in) :: path
      type(haloport_grid) :: one_rank
      type(haloport_field) :: nested, flat
      type(haloport_series) :: run
      integer, target :: by_two(2, 3, 1), by_one(6, 1)
      by_two = reshape([11, 21, 12, 22, 13, 23], shape(by_two))
      by_one = 0
      call haloport_grid_create(world, one_rank, [1], ranks=[1], leave_out=.true.)
      if (me == 0) call haloport_field_create(one_rank, by_two, nested)
      if (me == 0) call haloport_field_create(one_rank, by_one, flat)
      call haloport_series_create(path, run, comm=world)
      call haloport_series_append(run, 0.0_real64, [haloport_saved('u', nested)])
      call haloport_series_read(run, 1, [haloport_restored('u', flat)])
      if (me == 0) call expect(all(by_one(:, 1) == [11, 12, 13, 21, 22, 23]), 'the last dimension to run fastest')
      call haloport_series_free(run)
      call haloport_field_free(nested)
      call haloport_field_free(flat)
      call haloport_grid_free(one_rank)
      call delete(path)
    end subroutine

    subroutine series(path)
      character(*), intent(in) :: path
      type(haloport_series) :: run
      real(real64) :: time
      integer, target :: n
      integer :: step
      call delete(path)
      call haloport_series_create(path, run, axis_names=[character(8) :: 'lon', 'lat', 'wind'], comm=world)
      call expect(size(haloport_series_times(run)) == 0, 'no step')
      call haloport_series_set_coordinates(run, 'lat', [(10.0_real64*step, step=1, 6)])
      call haloport_series_set_units(run, 'u', 'm/s')
      call haloport_series_set_attribute(run, 'title', 'strips')
      call haloport_series_set_attribute(run, 'wind/count', 2)
      call haloport_series_set_attribute(run, 'lon/spacing', 0.5_real32)
      do step = 1, 3
        written(:, :, :) = strip(haloport_grid_owned(rows), step)
        call haloport_series_append(run, 2.0_real64*step, [haloport_saved('u', u), haloport_saved('n', -step)])
      end do
      call haloport_series_read(run, 1, [haloport_restored('u', v), haloport_restored('n', n)], time)
      call expect(nint(time) == 2 .and. n == -1 .and. all(found == strip(haloport_grid_owned(columns), 1)), 'the first step')
      call haloport_series_read(run, -1, [haloport_restored('n', n)])
      call expect(n == -3, 'the last step')
      call haloport_series_read(run, 4, [haloport_restored('n', n)], stat=stat, errmsg=message)
      call refused('no step 4')
      call haloport_series_read(run, 0, [haloport_restored('n', n)], stat=stat, errmsg=message)
      call refused('the first is 1')
      call haloport_series_append(run, 3.0_real32, [haloport_saved('u', u), haloport_saved('n', 0)], stat=stat, errmsg=message)
      call refused('cut_back=.true.')
      call haloport_series_append(run, 3.0_real32, [haloport_saved('u', u), haloport_saved('n', 0)], cut_back=.true.)
      call expect(all(nint(haloport_series_times(run)) == [2, 3]), 'a series that was cut back')
      call haloport_series_free(run)
      call delete(path)
    end subroutine
  end subroutine
end module
