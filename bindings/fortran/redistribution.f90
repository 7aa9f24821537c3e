! What fields and matrices share.
module haloport_c_arrays
  use haloport_internal
  use haloport_field_making
  use haloport_matrices
  implicit none

contains

  type(c_ptr) function c_array(array)
    class(haloport_array), intent(in) :: array
    select type (array)
    type is (haloport_matrix)
      c_array = c_matrix_array(array%handle)
    class default
      c_array = c_field_array(array%handle)
    end select
  end function

  integer function components_of(array)
    class(haloport_array), intent(in) :: array
    components_of = 1
    select type (array)
    type is (haloport_field)
      components_of = array%components
    end select
  end function

  ! A root whose array has the wrong shape offers no elements, so that every rank fails and none waits.
  subroutine move_whole(gathering, array, element, whole, root, stat, errmsg)
    logical, intent(in) :: gathering
    class(haloport_array), intent(in) :: array
    integer(c_int), intent(in) :: element
    type(*), intent(in), target :: whole(..)
    integer, intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int), parameter :: order = haloport_column_major
    integer(i8) :: extents(rank(whole)), count
    integer(c_int) :: status
    logical :: shaped
    extents = max(shape(whole, i8), 0_i8)
    if (size(whole, kind=i8) < 0 .and. array%axes > 0) then
      ! An array of assumed size is taken to be long enough.
      extents(rank(whole)) = array%domain(array%axes)
      if (rank(whole) == 1) extents = product(array%domain(:array%axes))*components_of(array)
    end if
    shaped = rank(whole) <= 1 .or. product(extents) == 0
    if (.not. shaped .and. rank(whole) >= array%axes) &
      shaped = all(extents(rank(whole) - array%axes + 1:) == array%domain(:array%axes))
    count = merge(product(extents), 0_i8, shaped)
    if (gathering) then
      status = c_gather(c_array(array), element, count, address(whole), given_or(root, 0), order)
    else
      status = c_scatter(element, count, address(whole), c_array(array), given_or(root, 0), order)
    end if
    if (status == haloport_ok .or. shaped) then
      call check(status, stat, errmsg)
    else
      call report(status, 'haloport: the whole array is '//array_text(int(element), extents)//'; give any components '// &
                  'first, and then those of '//array_text(array%element, array%domain(:array%axes)), stat, errmsg)
    end if
  end subroutine
end module

!> Copies between fields and matrices that are divided and stored in different ways. A rank that an array leaves out
!! gives an empty handle for it.
module haloport_redistributions
  use haloport_internal
  use haloport_comms
  use haloport_c_arrays
  implicit none
  private
  public :: haloport_redistribution_create, haloport_redistribution_run, haloport_redistribution_start
  public :: haloport_redistribution_test, haloport_redistribution_finish, haloport_redistribution_free
  public :: haloport_redistribution_cancel, haloport_redistribute

  !> A plan for such a copy. It serves any arrays that are laid out the same.
  type, public :: haloport_redistribution
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(C) :: c_redistribution_spec
    integer(c_size_t) :: size = 0
    type(c_ptr) :: name = c_null_ptr, comm = c_null_ptr, axes = c_null_ptr
    integer(c_int) :: axis_count = 0, unused = 0
  end type

contains

  ! Without a plan to make, it runs once.
  subroutine plan_or_run(from, to, plan, axes, comm, name, stat, errmsg)
    class(haloport_array), intent(in) :: from, to
    type(haloport_redistribution), intent(out), optional :: plan
    integer, intent(in), optional :: axes(:)
    type(haloport_comm), intent(in), optional :: comm
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    character(kind=c_char), allocatable, target :: c_name(:)
    integer(c_int), allocatable, target :: c_axes(:)
    type(c_redistribution_spec) :: spec
    spec%size = c_sizeof(spec)
    if (present(comm)) spec%comm = comm%handle
    if (present(name)) then
      allocate (c_name, source=to_c(name))
      spec%name = c_loc(c_name)
    end if
    if (present(axes)) then
      call check_numbers('axis', axes, size(axes), fault)
      allocate (c_axes, source=[int(axes - 1, c_int), 0_c_int])
      spec%axis_count = size(axes, kind=c_int)
      spec%axes = c_loc(c_axes)
    end if
    if (refused('redistribution', fault, stat, errmsg)) return
    if (present(plan)) then
      call check(c_redistribution_create(c_array(from), c_array(to), spec, plan%handle), stat, errmsg)
    else
      call check(c_redistribute(c_array(from), c_array(to), spec), stat, errmsg)
    end if
  end subroutine

  !> `axes` gives, for each axis of the target, the source's axis that it is. Collective over both arrays' ranks.
  subroutine haloport_redistribution_create(from, to, plan, axes, comm, name, stat, errmsg)
    class(haloport_array), intent(in) :: from, to
    type(haloport_redistribution), intent(out) :: plan
    integer, intent(in), optional :: axes(:)
    type(haloport_comm), intent(in), optional :: comm
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call plan_or_run(from, to, plan, axes, comm, name, stat, errmsg)
  end subroutine

  !> Plans and runs once.
  subroutine haloport_redistribute(from, to, axes, comm, name, stat, errmsg)
    class(haloport_array), intent(in) :: from, to
    integer, intent(in), optional :: axes(:)
    type(haloport_comm), intent(in), optional :: comm
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call plan_or_run(from, to, axes=axes, comm=comm, name=name, stat=stat, errmsg=errmsg)
  end subroutine

  !> Copies the owned cells. Every rank calls it, and waits only for those that it trades with.
  subroutine haloport_redistribution_run(plan, from, to, stat, errmsg)
    type(haloport_redistribution), intent(in) :: plan
    class(haloport_array), intent(in) :: from, to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_redistribution_run(plan%handle, c_array(from), c_array(to)), stat, errmsg)
  end subroutine

  !> Sends the first pieces and returns. Until it is finished, write neither array and do not read the target.
  subroutine haloport_redistribution_start(plan, from, to, stat, errmsg)
    type(haloport_redistribution), intent(in) :: plan
    class(haloport_array), intent(in) :: from, to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_redistribution_start(plan%handle, c_array(from), c_array(to)), stat, errmsg)
  end subroutine

  !> Moves what it can without waiting, and tells whether this rank is done.
  subroutine haloport_redistribution_test(plan, done, stat, errmsg)
    type(haloport_redistribution), intent(in) :: plan
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call poll(c_redistribution_test, plan%handle, done, stat, errmsg)
  end subroutine

  !> Waits until this rank is done.
  subroutine haloport_redistribution_finish(plan, stat, errmsg)
    type(haloport_redistribution), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_redistribution_finish(plan%handle), stat, errmsg)
  end subroutine

  !> Gives up what is in flight, and leaves its arrays alone. The plan is then of no use. Does nothing if nothing is.
  subroutine haloport_redistribution_cancel(plan, stat, errmsg)
    type(haloport_redistribution), intent(in) :: plan
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_redistribution_cancel(plan%handle), stat, errmsg)
  end subroutine

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_redistribution_free(plan)
    type(haloport_redistribution), intent(inout) :: plan
    call c_redistribution_free(plan%handle)
    plan = haloport_redistribution()
  end subroutine
end module
