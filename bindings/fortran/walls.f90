!> What an exchange writes beyond the ends of an axis that is not periodic.
module haloport_walls
  use haloport_internal
  implicit none
  private
  public :: haloport_wall_none, haloport_wall_edge, haloport_wall_even, haloport_wall_odd, haloport_wall_carried
  public :: haloport_wall_constant, haloport_wall_mirror, haloport_wall_callback, haloport_wall_filler

  !> The rule for one wall. By default nothing is written.
  type, public :: haloport_wall
    integer :: kind = 0
    complex(c_double), allocatable :: values(:)
    integer(c_int), allocatable :: signs(:)
    type(c_funptr) :: fill = c_null_funptr
  end type

  abstract interface
    !> Fills the ghosts of `box`, in the bounds of the field's array. `data` is the array that is being exchanged.
    subroutine haloport_wall_filler(data, box, axis, side)
      import
      type(c_ptr), intent(in) :: data
      type(haloport_box), intent(in) :: box
      integer, intent(in) :: axis, side
    end subroutine
  end interface

  !> One number, or a list with one for each component. It is converted to the field's type.
  interface haloport_wall_constant
    module procedure one_constant
  end interface

contains

  !> Nothing is written.
  type(haloport_wall) function haloport_wall_none() result(wall)
    wall%kind = 0
  end function

  ! It gets no value for what is no number, or one that a double would change. The plan then refuses the wall.
  type(haloport_wall) function one_constant(value) result(wall)
    class(*), intent(in) :: value
    wall%kind = 1
    select type (value)
    type is (real(single))
      allocate (wall%values(1), source=cmplx(value, kind=c_double))
    type is (real(c_double))
      allocate (wall%values(1), source=cmplx(value, kind=c_double))
    type is (complex(single))
      allocate (wall%values(1), source=cmplx(value, kind=c_double))
    type is (complex(c_double))
      allocate (wall%values(1), source=value)
    type is (integer(c_int32_t))
      allocate (wall%values(1), source=cmplx(value, kind=c_double))
    type is (integer(i8))
      if (value >= -2_i8**53 .and. value <= 2_i8**53) allocate (wall%values(1), source=cmplx(value, kind=c_double))
    end select
  end function

  !> Every layer repeats the last cell before the wall.
  type(haloport_wall) function haloport_wall_edge() result(wall)
    wall%kind = 2
  end function

  !> The mirror image of the cells before the wall.
  type(haloport_wall) function haloport_wall_even() result(wall)
    wall%kind = 3
  end function

  !> The mirror image, negated.
  type(haloport_wall) function haloport_wall_odd() result(wall)
    wall%kind = 4
  end function

  !> The mirror image times 1 or -1, with a sign for each component.
  type(haloport_wall) function haloport_wall_mirror(signs) result(wall)
    integer, intent(in) :: signs(:)
    wall%kind = 5
    allocate (wall%signs(size(signs)), source=int(signs, c_int))
  end function

  !> Calls a module procedure as the last step of an exchange.
  type(haloport_wall) function haloport_wall_callback(fill) result(wall)
    procedure(haloport_wall_filler) :: fill
    wall%kind = 6
    wall%fill = c_funloc(fill)
  end function

  !> The rank at the wall writes these ghosts itself, and they travel along the other axes like owned cells.
  type(haloport_wall) function haloport_wall_carried() result(wall)
    wall%kind = 7
  end function
end module
