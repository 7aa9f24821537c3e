module mesh_tests
  use checks
  implicit none
  private
  public :: test_meshes

contains

  subroutine test_meshes()
    type(haloport_index_map) :: map
    integer :: next, before
    next = mod(me + 1, ranks)
    before = mod(me + ranks - 1, ranks)
    call haloport_index_map_create(world, [10*me + 2, 10*me + 1], [10*next + 1, 10*next + 2], map, rings=[2, 1])
    call expect(all(haloport_index_map_ids(map) == [10*me + 2, 10*me + 1, 10*next + 1, 10*next + 2]), 'the ids')
    call gather_by_id(map)
    call exchange_round_a_ring(map, next)
    if (ranks > 2) then
      call haloport_index_map_from_lists(world, 4, [before, next], [2, 0], [2, 1], [0, 2], [3, 4], map, rings=[2, 1])
    else
      call haloport_index_map_from_lists(world, 4, [next], [2], [2, 1], [2], [3, 4], map, rings=[2, 1])
    end if
    call exchange_round_a_ring(map, next)

    call haloport_index_map_from_lists(world, 4, [next], [1], [0], [0], [integer ::], map, stat=stat, errmsg=message)
    call refused('has entry 0, but the size is 4; give positions in the array, counted from 1')
    call haloport_index_map_from_lists(world, 4, [next], [2], [1], [0], [integer ::], map, stat=stat, errmsg=message)
    call refused('send_counts does not add up')
    call combine_ends()
    call send_to_the_first()
  end subroutine

  subroutine gather_by_id(map)
    type(haloport_index_map), intent(in) :: map
    integer, target :: u(4)
    integer :: whole(2*ranks), rank
    type(haloport_field) :: field
    u = int(haloport_index_map_ids(map))
    call haloport_field_create(map, u, field)
    call haloport_gather(field, whole)
    if (me == 0) call expect(all(whole == [(10*rank + 1, 10*rank + 2, rank=0, ranks - 1)]), 'the order of the ids')
    call haloport_field_free(field)
  end subroutine

  subroutine exchange_round_a_ring(map, next)
    type(haloport_index_map), intent(inout) :: map
    integer, intent(in) :: next
    real(real64), target :: levels(3, 0:3)
    integer, target :: tracers(6, 2)
    type(haloport_field) :: fields(2)
    type(haloport_halo) :: halo
    levels = reshape([1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0], [3, 4]) + 10*me
    tracers = reshape([1, 2, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0], [6, 2]) + 10*me
    call haloport_field_create(map, levels, fields(1))
    call haloport_field_create(map, tracers, fields(2), component_order=haloport_outermost, padded=.true.)
    call haloport_halo_create(fields, halo, layers=1)
    call haloport_halo_exchange(halo, fields)
    call expect(all(nint(levels(:, 3)) == [1, 2, 3] + 10*next) .and. all(nint(levels(:, 2)) == 10*me), 'one ring of levels')
    call expect(all(tracers(4, :) == [1, 3] + 10*next) .and. all(tracers(5:, :) == 10*me), 'one ring of tracers')
    if (ranks > 1) call expect(all(haloport_halo_rim_entries(halo, fields(1)) == [0]), 'the rim in the bounds of the array')
    if (ranks > 1) call expect(all(haloport_halo_interior_entries(halo, fields(2)) == [2]), 'the interior')
    call expect(haloport_index_map_owns(map, 2), 'an owned entry')
    call expect(.not. haloport_index_map_owns(map, 3), 'a ghost')
    call expect(haloport_index_map_global_count(map) == 2*ranks, 'the global count')
    call haloport_halo_free(halo)
    call haloport_field_free(fields(1))
    call haloport_field_free(fields(2))
    call haloport_index_map_free(map)
  end subroutine

  subroutine combine_ends()
    type(haloport_index_map) :: map
    type(haloport_field) :: field
    type(haloport_halo) :: halo
    integer, target :: load(2)
    call haloport_index_map_shared(world, 2_int64**40 + [me, me + 1], map)
    call haloport_field_create(map, load, field)
    call haloport_halo_create(field, halo)
    load = me
    call haloport_halo_combine(halo, load)
    call expect(load(1) == max(2*me - 1, 0), 'the sum of two ends')
    load = me
    call haloport_halo_start_combine(halo, field, how=haloport_max)
    call haloport_halo_finish(halo)
    call expect(all(load == [me, min(me + 1, ranks - 1)]), 'the greater end')
    call haloport_halo_exchange(halo, field, stat=stat, errmsg=message)
    call refused('use haloport_halo_combine')
    call haloport_halo_free(halo)
    call haloport_field_free(field)
    call haloport_index_map_free(map)
  end subroutine

  subroutine send_to_the_first()
    integer, allocatable :: senders(:), counts(:), received(:)
    integer :: rank, i
    call haloport_comm_sparse_exchange(world, [0], [me], [(10*me + i, i=1, me)], senders, counts, received)
    call expect(size(senders) == merge(ranks, 0, me == 0), 'a message from each rank')
    if (me > 0) return
    call expect(all(senders == [(rank, rank=0, ranks - 1)]) .and. all(counts == senders), 'the senders and their counts')
    call expect(all(received == [((10*rank + i, i=1, rank), rank=0, ranks - 1)]), 'their elements')
  end subroutine
end module
