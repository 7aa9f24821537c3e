! The heat equation of ../heat/heat.cpp in Fortran, with the same checksum.
! Usage: heat_fortran [cells along each axis] [steps]
program heat
  use, intrinsic :: iso_c_binding, only: c_double
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use haloport
  implicit none

  ! A compiler may take its own exp from a vector library, whose last bits differ.
  interface
    pure real(c_double) function c_exp(x) bind(C, name='exp')
      import
      real(c_double), value :: x
    end function
  end interface

  real(real64), parameter :: diffusion_number = 0.125_real64  ! dt / dx^2; stable up to 1/6

  type(haloport_session) :: session
  type(haloport_grid) :: grid
  type(haloport_field) :: fields(2)
  type(haloport_halo) :: halo
  type(haloport_box) :: owned
  type(haloport_box), allocatable :: rims(:)
  real(real64), allocatable, target :: u(:, :, :, :)
  real(real64) :: checksum
  integer :: cells, steps, n(3), i, j, k, step, now, rim

  call haloport_session_create(session)
  cells = number(1, 64, 1, 4096)
  steps = number(2, 200, 0, 100000000)
  call haloport_grid_create(haloport_session_world(session), grid, cells=[cells, cells, cells], periodic=.true.)
  owned = haloport_grid_owned(grid)
  n = owned%last(:3) - owned%first(:3) + 1

  ! Two time levels. A section starts at 1, so the bounds are given back through `wrap`.
  allocate (u(0:n(1) + 1, 0:n(2) + 1, 0:n(3) + 1, 2), source=0.0_real64)
  call wrap(u(:, :, :, 1), fields(1))
  call wrap(u(:, :, :, 2), fields(2))
  do concurrent(i=1:n(1), j=1:n(2), k=1:n(3))
    u(i, j, k, 1) = first_value((owned%first(:3) + [i, j, k] - 1.5_real64)/cells)
  end do

  call haloport_halo_create(fields(1), halo, stencil=haloport_stencil_star, name='temperature')
  allocate (rims, source=haloport_halo_rims(halo, fields(1)))
  now = 1
  do step = 1, steps
    call haloport_halo_start(halo, fields(now))
    call update(u(:, :, :, now), u(:, :, :, 3 - now), haloport_halo_interior(halo, fields(now)))
    call haloport_halo_finish(halo)
    do rim = 1, size(rims)
      call update(u(:, :, :, now), u(:, :, :, 3 - now), rims(rim))
    end do
    now = 3 - now
  end do

  call haloport_field_exact_dot(fields(now), fields(now), checksum)
  if (haloport_comm_rank(haloport_grid_comm(grid)) == 0) &
    print '(3a, sp, i0, a)', 'checksum: 0x1.', fraction_in_hex(checksum), 'p', exponent(checksum) - 1, &
    ' (the same on any number of ranks)'

  call haloport_halo_free(halo)
  call haloport_field_free(fields(1))
  call haloport_field_free(fields(2))
  call haloport_grid_free(grid)
  call haloport_session_free(session)

contains

  subroutine wrap(level, field)
    real(real64), target :: level(0:, 0:, 0:)
    type(haloport_field), intent(out) :: field
    call haloport_field_create(grid, level, field, ghosts=1)
  end subroutine

  pure subroutine update(from, to, box)
    real(real64), intent(in), contiguous :: from(0:, 0:, 0:)
    real(real64), intent(inout), contiguous :: to(0:, 0:, 0:)
    type(haloport_box), intent(in) :: box
    real(real64) :: around
    integer :: x, y, z
    do z = box%first(3), box%last(3)
      do y = box%first(2), box%last(2)
        do x = box%first(1), box%last(1)
          ! The brackets keep the order of the additions, and so the bits.
          around = ((((from(x - 1, y, z) + from(x + 1, y, z)) + from(x, y - 1, z)) + from(x, y + 1, z)) &
                    + from(x, y, z - 1)) + from(x, y, z + 1)
          to(x, y, z) = from(x, y, z) + diffusion_number*(around - 6*from(x, y, z))
        end do
      end do
    end do
  end subroutine

  ! A Gaussian and its periodic images.
  pure real(real64) function blob(x, centre)
    real(real64), intent(in) :: x, centre
    integer :: image
    blob = 0
    do image = -1, 1
      blob = blob + c_exp(-((x - centre) + image)**2/(2*(0.07_real64*0.07_real64)))
    end do
  end function

  pure real(real64) function first_value(x)
    real(real64), intent(in) :: x(3)
    first_value = (blob(x(1), 0.42_real64)*blob(x(2), 0.38_real64))*blob(x(3), 0.5_real64) &
                  - ((0.7_real64*blob(x(1), 0.66_real64))*blob(x(2), 0.88_real64))*blob(x(3), 0.5_real64)
  end function

  character(13) function fraction_in_hex(x)
    real(real64), intent(in) :: x
    integer :: place, digit
    do place = 1, 13
      digit = int(ibits(transfer(x, 0_int64), 52 - 4*place, 4)) + 1
      fraction_in_hex(place:place) = '0123456789abcdef'(digit:digit)
    end do
  end function

  integer function number(position, default, least, most)
    integer, intent(in) :: position, default, least, most
    character(40) :: text
    integer :: fault
    number = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, '(i40)', iostat=fault) number
    if (fault /= 0 .or. number < least .or. number > most) call haloport_comm_abort(haloport_session_world(session), &
      '"'//trim(text)//'" is not a whole number in range, as in: heat_fortran 64 200')
  end function
end program
