! Arrays at device addresses, as within `host_data use_device`. This also tests C's calls, on which they stand.
program device_arrays
  use, intrinsic :: iso_c_binding
  use checks
  implicit none
  interface
    integer(c_int) function cu_allocate(address, bytes) bind(C, name='cuMemAlloc_v2')
      import
      type(c_ptr), intent(out) :: address
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function cu_copy(to, from, bytes) bind(C, name='cuMemcpy')
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end function
  end interface
  type(haloport_session) :: session
  type(haloport_grid) :: grid
  type(haloport_field) :: field, other
  type(haloport_halo) :: halo
  real(real64), target :: host(0:5)
  real(real64), pointer, contiguous :: u(:), wide(:)
  real(real64) :: total
  type(c_ptr) :: address
  integer :: device, i

  call haloport_session_create(session)
  world = haloport_session_world(session)
  me = haloport_comm_rank(world)
  ranks = haloport_comm_size(world)
  call haloport_use_own_device(world, device)
  call expect(device == 0 .and. cu_allocate(address, 2*c_sizeof(host)) == 0, 'a GPU')
  call c_f_pointer(address, u, [6])
  call c_f_pointer(address, wide, [12])
  call haloport_grid_create(world, grid, [4*ranks], periodic=.true.)
  host = [0, (4*me + i, i=1, 4), 0]
  call expect(cu_copy(address, c_loc(host), c_sizeof(host)) == 0, 'an upload')

  call haloport_field_create(grid, u, field, ghosts=1, memory=haloport_memory_device)
  call expect(haloport_field_memory(field) == haloport_memory_device, 'a field on the device')
  call haloport_halo_create(field, halo)
  call haloport_halo_set_stream(halo, 0_c_intptr_t)
  call haloport_halo_exchange(halo, u)
  call expect(cu_copy(c_loc(host), address, c_sizeof(host)) == 0, 'a download')
  call expect(all(nint(host) == [(modulo(4*me + i - 1, 4*ranks) + 1, i=0, 5)]), 'ghosts')
  call haloport_field_sum(field, total)
  call expect(nint(total) == 2*ranks*(4*ranks + 1), 'a sum')

  call haloport_halo_exchange(halo, host, stat, message)
  call refused('the array lies in host memory')
  call haloport_halo_exchange(halo, wide(::2), stat, message)
  call refused('lies on a GPU and has gaps')
  call haloport_comm_sum(world, u, stat, message)
  call refused('haloport_comm_sum: the data lies in GPU memory')
  call haloport_field_create(grid, host, other, ghosts=1, memory=haloport_memory_device, stat=stat, errmsg=message)
  call refused('host_data use_device')
  if (me == 0) print '(a)', 'the device passed'
  call haloport_session_free(session)
end program
