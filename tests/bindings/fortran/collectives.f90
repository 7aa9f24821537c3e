module collective_tests
  use checks
  implicit none

contains

  subroutine test_reductions()
    integer :: table(2, 3), location
    real(real32) :: x
    real(real64) :: y, terms(3)
    complex(real64), target :: z
    logical :: flag
    type(haloport_pending_sum) :: pending
    type(haloport_exact_sum) :: total
    type(haloport_comm) :: part

    table = reshape([1, 2, 3, 4, 5, 6], [2, 3])*(me + 1)
    call haloport_comm_sum(world, table(1, :), stat)
    call expect(stat == haloport_ok .and. all(table(1, :) == [1, 3, 5]*ranks*(ranks + 1)/2), 'the sum of a section')
    call expect(all(table(2, :) == [2, 4, 6]*(me + 1)), 'the rest left alone')
    call haloport_comm_exclusive_scan(world, table(2, 1))
    call haloport_comm_min(world, table(2, 2))
    x = real(me, real32)
    call haloport_comm_max(world, x)
    call expect(table(2, 1) == me*(me + 1) .and. table(2, 2) == 4 .and. nint(x) == ranks - 1, 'scan, min and max')
    flag = me == 0
    call haloport_comm_all(world, flag)
    call expect(flag .eqv. ranks == 1, 'all')
    flag = me == 0
    call haloport_comm_any(world, flag)
    call expect(flag, 'any')
    y = -abs(me - ranks/2)
    location = 10 + me
    call haloport_comm_locate(world, haloport_max, y, location)
    call expect(y == 0 .and. location == 10 + ranks/2, 'the location')
    z = 5
    call haloport_comm_start_sum(world, z, pending)
    call haloport_pending_sum_cancel(pending)
    call haloport_pending_sum_free(pending)
    z = cmplx(me, 1, real64)
    call haloport_comm_start_sum(world, z, pending)
    call haloport_pending_sum_finish(pending)
    call haloport_pending_sum_test(pending, flag)
    call haloport_pending_sum_free(pending)
    call expect(flag .and. z == cmplx(ranks*(ranks - 1)/2, ranks, real64), 'a started sum')
    call haloport_comm_split(world, 0, part)
    call haloport_comm_start_sum(part, z, pending)
    call haloport_pending_sum_free(pending)
    call haloport_comm_start_sum(part, z, pending, stat, message)
    call refused('cancel')
    call haloport_comm_free(part)

    terms = [1e16_real64, me + 1.0_real64, -1e16_real64]
    call haloport_comm_exact_sum(world, terms, y)
    call expect(y == ranks*(ranks + 1)/2, 'an exact sum')
    call haloport_comm_exact_dot(world, [(0.0_real64, 1.0_real64)], [cmplx(me, 0, real64)], z)
    call expect(z == cmplx(0, -ranks*(ranks - 1)/2, real64), 'a conjugated dot product')
    call haloport_comm_exact_sum(world, 2*spread(terms(2:2), 2, min(me, 1)), y)
    call expect(y == ranks*(ranks + 1) - 2, 'the sum of an expression that is empty on rank 0')
    call haloport_comm_exact_dot(world, terms, terms(:2), y, stat, message)
    call refused('differ in size')
    call haloport_exact_sum_create(haloport_float64, total)
    call haloport_exact_sum_add(total, terms)
    call haloport_exact_sum_add_dot(total, terms(2), 2.0_real64)
    call haloport_exact_sum_add(total, x, stat, message)
    call refused('the term is real(real32); give real(real64)')
    call haloport_exact_sum_value(total, y, world)
    call expect(y == 3*ranks*(ranks + 1)/2, 'an accumulated sum')
    call haloport_exact_sum_free(total)
  end subroutine

  subroutine test_moves()
    integer(int64), allocatable :: whole(:), piece(:)
    integer, allocatable :: counts(:)
    integer :: i, token
    character(5) :: word
    type(haloport_comm) :: part

    ! Rank r has r elements.
    allocate (piece, source=[(100_int64 + me*(me - 1)/2 + i, i=1, me)])
    call haloport_comm_all_gather(world, piece, whole, counts)
    call expect(all(whole == [(100 + i, i=1, ranks*(ranks - 1)/2)]) .and. all(counts == [(i, i=0, ranks - 1)]), 'all pieces')
    call haloport_comm_gather(world, -piece, whole, root=ranks - 1)
    call expect(size(whole) == merge(ranks*(ranks - 1)/2, 0, me == ranks - 1), 'pieces on the root')
    call haloport_comm_scatter(world, whole, piece, root=ranks - 1)
    call expect(all(piece == [(-100 - me*(me - 1)/2 - i, i=1, me)]), 'the piece back')
    token = 7 + me
    call haloport_comm_transfer(world, ranks - 1, 0, token)
    call expect(token == 7 + merge(ranks - 1, me, me == 0), 'a transfer')
    word = merge('right', 'wrong', me == ranks - 1)
    call haloport_comm_broadcast(world, word, root=ranks - 1)
    call haloport_comm_broadcast(world, token)
    call expect(word == 'right' .and. token == 6 + ranks, 'broadcasts')
    call haloport_comm_split(world, mod(me, 2), part, key=-me)
    call expect(haloport_comm_rank(part) == (ranks - 1 - me)/2, 'the order of a split')
    call haloport_comm_free(part)
    call haloport_comm_barrier(part, stat, message)
    call refused('comm is empty')
  end subroutine

  subroutine test_ports()
    type(haloport_ports) :: ports
    type(haloport_wire) :: peer
    real(real64), pointer :: buffer(:)
    integer(int32), pointer :: integers(:)
    integer :: port, turn

    call haloport_ports_ring(world, haloport_float64, 4, ports)
    do port = 1, 2
      call haloport_ports_buffer(ports, port, buffer)
      buffer = me + [0.25_real64, 0.5_real64, 0.0_real64, 0.0_real64]
      call haloport_ports_send(ports, port, port)
      call expect(.not. haloport_ports_present(ports, port), 'an absent port')
    end do
    do turn = 1, 2
      call haloport_ports_wait_any(ports, port)
      call haloport_ports_receive(ports, port, buffer)
      peer = haloport_ports_peer(ports, port)
      call expect(peer%rank == modulo(me + 2*port - 3, ranks) .and. peer%port == 3 - port, 'the wiring of a ring')
      call expect(size(buffer) == 3 - port .and. buffer(size(buffer)) == peer%rank + 0.25_real64*size(buffer), 'its data')
    end do
    stat = -1
    call expect(index(haloport_ports_describe(ports, 2, stat), 'sent 1') > 0, 'a description')
    call expect(stat == haloport_ok, 'its status')
    call haloport_ports_buffer(ports, 1, integers, stat, message)
    call refused('the pointer is integer(int32); give real(real64)')
    call haloport_ports_send(ports, 0, 1, stat, message)
    call refused('there is no port 0; this rank has 2 ports, counted from 1')
    call haloport_ports_send(ports, 2, 5, stat, message)
    call refused('does not fit port 2,')
    call haloport_ports_free(ports)

    call haloport_ports_create(world, haloport_int32, 1, [haloport_wire(ranks - 1 - me, 1)], ports)
    call haloport_ports_buffer(ports, 1, integers)
    integers = me
    call haloport_ports_send(ports, 1, 1)
    call haloport_ports_receive(ports, 1, integers)
    call expect(all(integers == [ranks - 1 - me]), 'a graph')
    call haloport_ports_free(ports)
    call haloport_ports_fan(world, haloport_int32, 1, ports)
    call expect(haloport_ports_size(ports) == merge(ranks - 1, 1, me == 0), 'a fan')
    call haloport_ports_free(ports)
  end subroutine
end module
