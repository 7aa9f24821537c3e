// Stands in for the host's.
#ifndef HOST_ALIGNED_ALLOCATOR_H
#define HOST_ALIGNED_ALLOCATOR_H

#include <cstdlib>

template <class T, int Alignment>
struct aligned_allocator_impl {
  using value_type = T;
  template <class U>
  struct rebind {
    using other = aligned_allocator_impl<U, Alignment>;
  };

  T* allocate(std::size_t count) {
    return static_cast<T*>(aligned_alloc(Alignment, (count * sizeof(T) / Alignment + 1) * Alignment));
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
};

#endif
