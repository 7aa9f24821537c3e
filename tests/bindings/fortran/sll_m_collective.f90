! As much of the host's module as the ports need.
module sll_m_collective
  implicit none
  type :: sll_t_collective_t
    integer :: comm
  end type
end module
