module particle_tests
  use checks
  implicit none
  private
  public :: test_particles

  type :: record
    integer :: id
    real :: mass
  end type

contains

  ! Each rank sends one particle to the first cell and one to the last.
  subroutine test_particles()
    type(haloport_grid) :: grid
    type(haloport_particles) :: particles
    type(haloport_field) :: field
    type(haloport_cuts), allocatable :: cuts(:)
    real(real64), allocatable, target :: x(:, :), force(:)
    integer, allocatable, target :: id(:)
    type(record), target :: records(16)
    integer :: length, everyone(2*ranks)
    call haloport_grid_create(world, grid, [64, 1], periodic=[.true., .false.])
    call haloport_particles_create(grid, particles, high=1.0_real64, reach=[0.078_real64, 0.0_real64], name='ions')
    allocate (x(2, 0:1), source=reshape([7.0625_real64, 0.25_real64, -0.0625_real64, 2.0_real64], [2, 2]))
    id = [me + 1, -me - 1]
    records(:2) = [record(id(1), 1), record(id(2), 1)]
    call haloport_particles_migrate(particles, [haloport_particle_array(x)], stat=stat, errmsg=message)
    call refused('particle 2 is at (-0.0625, 2)')
    x(2, 1) = 0.75
    call haloport_particles_migrate(particles, [haloport_particle_array(x), haloport_particle_array(id), &
                                                haloport_particle_array(records(:2), storage_size(records))], length)
    call haloport_particles_place(particles, 3, id, stat, message)
    call refused('this was array 2 in the last call, and not array 3')
    call haloport_particles_place(particles, 1, x)
    call haloport_particles_drop_ghosts(particles, [haloport_particle_array(x)], stat=stat, errmsg=message)
    call refused('array 2 of the last call has not got its new particles; give it to haloport_particles_place')
    call haloport_particles_place(particles, 2, id)
    call haloport_particles_place(particles, 3, haloport_particle_array(records, storage_size(records)))
    call expect(size(id) == ranks*count([me == 0, me == ranks - 1]) .and. length == size(id), 'the new length')
    call expect(all(x(1, :) == merge(0.0625, 0.9375, id > 0)) .and. all(records(:length)%id == id), 'the new particles')
    call expect(length == 0 .or. lbound(x, 2) == 0, 'the bounds stay')

    call haloport_particles_find_ghosts(particles, [haloport_particle_array(x)])
    call haloport_particles_place(particles, 1, x)
    allocate (force(size(x, 2)), source=1.0_real64)
    call haloport_particles_accumulate(particles, [haloport_particle_array(force)])
    call expect(all(force(:length) == 2) .and. haloport_particles_ghost_count(particles) == length, 'one ghost each')
    call haloport_particles_field(particles, haloport_particle_array(id), field)
    call haloport_gather(field, everyone)
    if (me == 0) call expect(sum(abs(everyone)) == ranks*(ranks + 1), 'a field')
    call haloport_particles_drop_ghosts(particles, [haloport_particle_array(x)])
    call haloport_particles_find_ghosts(particles, [haloport_particle_array(x)], stat=stat, errmsg=message)
    call refused('give it to haloport_particles_place')
    call haloport_particles_place(particles, 1, x)
    call expect(size(x, 2) == length, 'the ghosts are cut off')
    call haloport_particles_balanced_cuts(particles, [haloport_particle_array(x)], cuts)
    call expect(size(cuts(1)%first) == ranks + 1 .and. all(cuts(2)%first == [1, 2]), 'cuts')
    call expect(haloport_particles_cell(particles, 1, 0.9375_real64) == 61, 'a cell')

    call haloport_particles_migrate_to(particles, spread(0, 1, length), [haloport_particle_array(id)])
    call haloport_particles_place(particles, 1, id)
    call expect(size(id) == merge(2*ranks, 0, me == 0), 'all on one rank')
    call haloport_field_free(field)
    call haloport_particles_free(particles)
    call haloport_grid_free(grid)
  end subroutine
end module
