!> Machines, and the places of ranks on them. Nodes, slots and grid ranks count from 0.
module haloport_placements
  use haloport_internal
  use haloport_comms
  implicit none
  private
  public :: haloport_machine_parse, haloport_machine_from_host_file, haloport_machine_detect, haloport_machine_free
  public :: haloport_machine_nodes, haloport_machine_slots, haloport_machine_distance
  public :: haloport_placement_create, haloport_placement_unplaced, haloport_placement_ranks, haloport_placement_free
  public :: haloport_placement_place, haloport_placement_launch_rank, haloport_placement_loads
  public :: haloport_placement_lower_bound, haloport_placement_file_text
  public :: haloport_sites_create, haloport_sites_machine, haloport_sites_place, haloport_sites_node
  public :: haloport_sites_across_nodes, haloport_sites_free

  !> Files for launchers: a rank file, a host for each rank, `MPICH_RANK_ORDER`, and a map file.
  integer, parameter, public :: haloport_file_open_mpi = 0, haloport_file_host_per_rank = 1
  integer, parameter, public :: haloport_file_cray = 2, haloport_file_blue_gene = 3

  !> Nodes with slots for ranks, and the network between them.
  type, public :: haloport_machine
    type(c_ptr) :: handle = c_null_ptr
    logical :: owned = .false.
  end type

  !> A place on a machine for every rank of a process grid. Grid ranks count with the last axis fastest.
  type, public :: haloport_placement
    type(c_ptr) :: handle = c_null_ptr
    integer :: axes = 0
  end type

  !> Where the ranks of a communicator run.
  type, public :: haloport_sites
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> A node, and one of its slots.
  type, bind(C), public :: haloport_place
    integer(c_int) :: node = 0, slot = 0
  end type

  !> What a placement asks of the network. `busiest_link` is -1 where it is not counted.
  type, bind(C), public :: haloport_loads
    real(c_double) :: cost = 0, busiest_node = 0, busiest_link = 0, between_domains = 0
  end type

  type, bind(C) :: c_placement_spec
    integer(c_size_t) :: size = 0
    integer(c_int) :: axes = 0, traffic = 0
    integer(i8) :: cells(most) = 0, ranks(most) = 0, bytes(most) = 1
    integer(c_int) :: periodic(most) = 0, numbering = 0, divide = 0, leave_out = 0, keep_first = 0
    real(c_double) :: effort = 1
    integer(i8) :: seed = 0
  end type

contains

  !> From a spec such as `cluster:10x48` or `torus:8x8x16/4`, or from the path of a machine file.
  subroutine haloport_machine_parse(spec_or_path, machine, stat, errmsg)
    character(*), intent(in) :: spec_or_path
    type(haloport_machine), intent(out) :: machine
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    machine%owned = .true.
    call check(c_machine_parse(to_c(spec_or_path), machine%handle), stat, errmsg)
  end subroutine

  !> From a host file of Open MPI, Hydra, PBS or Slurm.
  subroutine haloport_machine_from_host_file(path, machine, default_slots, stat, errmsg)
    character(*), intent(in) :: path
    type(haloport_machine), intent(out) :: machine
    integer, intent(in), optional :: default_slots
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    machine%owned = .true.
    call check(c_machine_from_host_file(to_c(path), given_or(default_slots, 0), machine%handle), stat, errmsg)
  end subroutine

  !> `HALOPORT_MACHINE`, else the Slurm allocation, else this host.
  subroutine haloport_machine_detect(machine, cores_per_rank, stat, errmsg)
    type(haloport_machine), intent(out) :: machine
    integer, intent(in), optional :: cores_per_rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    machine%owned = .true.
    call check(c_machine_detect(given_or(cores_per_rank, 1), machine%handle), stat, errmsg)
  end subroutine

  !> The number of nodes.
  integer function haloport_machine_nodes(machine)
    type(haloport_machine), intent(in) :: machine
    integer(c_int) :: found(1)
    call check(c_machine_nodes(machine%handle, found))
    haloport_machine_nodes = found(1)
  end function

  !> The most ranks that it holds.
  integer function haloport_machine_slots(machine)
    type(haloport_machine), intent(in) :: machine
    integer(c_int) :: found(1)
    call check(c_machine_slots(machine%handle, found))
    haloport_machine_slots = found(1)
  end function

  !> Hops between two nodes.
  integer function haloport_machine_distance(machine, a, b, stat, errmsg)
    type(haloport_machine), intent(in) :: machine
    integer, intent(in) :: a, b
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: found(1)
    found = 0
    call check(c_machine_distance(machine%handle, narrow(a), narrow(b), found), stat, errmsg)
    haloport_machine_distance = found(1)
  end function

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_machine_free(machine)
    type(haloport_machine), intent(inout) :: machine
    if (machine%owned) call c_machine_free(machine%handle)
    machine = haloport_machine()
  end subroutine

  !> Searches for the cheapest placement. Entries of `ranks` that are 0 are chosen.
  subroutine haloport_placement_create(machine, placement, cells, ranks, periodic, traffic, bytes, numbering, divide, &
                                       leave_out, keep_first, effort, seed, stat, errmsg)
    type(haloport_machine), intent(in) :: machine
    type(haloport_placement), intent(out) :: placement
    integer, intent(in), optional :: cells(:), ranks(:), traffic, bytes(..), numbering, seed
    logical, intent(in), optional :: periodic(..), divide, leave_out, keep_first
    real(c_double), intent(in), optional :: effort
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    type(c_placement_spec) :: spec
    if (present(cells)) placement%axes = axes_in('cells', size(cells), fault)
    if (present(ranks)) placement%axes = axes_in('ranks', size(ranks), fault)
    if (placement%axes == 0) call complain(fault, 'the number of axes is unknown; give cells or ranks')
    spec = c_placement_spec(c_sizeof(spec), narrow(placement%axes), given_or(traffic, haloport_traffic_halo), &
                            numbering=given_or(numbering, haloport_row_major), divide=flag(divide, .false.), &
                            leave_out=flag(leave_out, .false.), keep_first=flag(keep_first, .false.), &
                            seed=wide_or(seed, 0))
    if (present(effort)) spec%effort = effort
    if (present(ranks)) call take('ranks', ranks, spec%ranks(:spec%axes), fault)
    if (present(cells)) call take('cells', cells, spec%cells(:spec%axes), fault)
    call take('bytes', bytes, spec%bytes(:spec%axes), fault)
    call take('periodic', periodic, spec%periodic(:spec%axes), fault)
    if (refused('haloport_placement_create', fault, stat, errmsg)) return
    call check(c_placement_create(machine%handle, spec, placement%handle), stat, errmsg)
  end subroutine

  !> The same grid where the launcher alone would put it.
  subroutine haloport_placement_unplaced(placement, unplaced, stat, errmsg)
    type(haloport_placement), intent(in) :: placement
    type(haloport_placement), intent(out) :: unplaced
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    unplaced%axes = placement%axes
    call check(c_placement_unplaced(placement%handle, unplaced%handle), stat, errmsg)
  end subroutine

  !> Ranks along each axis.
  function haloport_placement_ranks(placement) result(ranks)
    type(haloport_placement), intent(in) :: placement
    integer :: ranks(placement%axes)
    integer(i8) :: found(most)
    call check(c_placement_ranks(placement%handle, found))
    ranks = int(found(:size(ranks)))
  end function

  !> The place of a grid rank.
  type(haloport_place) function haloport_placement_place(placement, rank, stat, errmsg) result(place)
    type(haloport_placement), intent(in) :: placement
    integer, intent(in) :: rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_placement_place(placement%handle, narrow(rank), place), stat, errmsg)
  end function

  !> The rank that the launcher starts there.
  integer function haloport_placement_launch_rank(placement, rank, stat, errmsg)
    type(haloport_placement), intent(in) :: placement
    integer, intent(in) :: rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: found(1)
    found = haloport_no_rank
    call check(c_placement_launch_rank(placement%handle, narrow(rank), found), stat, errmsg)
    haloport_placement_launch_rank = found(1)
  end function

  !> Counts the traffic.
  type(haloport_loads) function haloport_placement_loads(placement) result(loads)
    type(haloport_placement), intent(in) :: placement
    call check(c_placement_loads(placement%handle, loads))
  end function

  !> No placement of this grid on this machine costs less.
  real(c_double) function haloport_placement_lower_bound(placement) result(cost)
    type(haloport_placement), intent(in) :: placement
    call check(c_placement_lower_bound(placement%handle, cost))
  end function

  !> The text of a launcher file.
  function haloport_placement_file_text(placement, format, cores_per_rank, stat, errmsg) result(text)
    type(haloport_placement), intent(in) :: placement
    integer, intent(in) :: format
    integer, intent(in), optional :: cores_per_rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text
    type(c_ptr) :: lent
    lent = c_null_ptr
    call check(c_placement_file_text(placement%handle, narrow(format), given_or(cores_per_rank, 1), lent), &
               stat, errmsg)
    allocate (text, source=from_c(lent))
  end function

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_placement_free(placement)
    type(haloport_placement), intent(inout) :: placement
    call c_placement_free(placement%handle)
    placement = haloport_placement()
  end subroutine

  !> Collective.
  subroutine haloport_sites_create(comm, sites, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    type(haloport_sites), intent(out) :: sites
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_sites_create(comm%handle, sites%handle), stat, errmsg)
  end subroutine

  !> The machine, for as long as the sites live.
  type(haloport_machine) function haloport_sites_machine(sites) result(machine)
    type(haloport_sites), intent(in) :: sites
    call check(c_sites_machine(sites%handle, machine%handle))
  end function

  !> A rank's place on it.
  type(haloport_place) function haloport_sites_place(sites, rank, stat, errmsg) result(place)
    type(haloport_sites), intent(in) :: sites
    integer, intent(in) :: rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_sites_place(sites%handle, narrow(rank), place), stat, errmsg)
  end function

  !> The ranks on this rank's node. Collective.
  subroutine haloport_sites_node(sites, comm, stat, errmsg)
    type(haloport_sites), intent(in) :: sites
    type(haloport_comm), intent(out) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    comm%owned = .true.
    call check(c_sites_node(sites%handle, comm%handle), stat, errmsg)
  end subroutine

  !> The ranks that have this rank's number on their nodes. Collective.
  subroutine haloport_sites_across_nodes(sites, comm, stat, errmsg)
    type(haloport_sites), intent(in) :: sites
    type(haloport_comm), intent(out) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    comm%owned = .true.
    call check(c_sites_across_nodes(sites%handle, comm%handle), stat, errmsg)
  end subroutine

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_sites_free(sites)
    type(haloport_sites), intent(inout) :: sites
    call c_sites_free(sites%handle)
    sites = haloport_sites()
  end subroutine
end module
