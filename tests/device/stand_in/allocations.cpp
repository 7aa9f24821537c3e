#include "device/stand_in/allocations.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

namespace stand_in {

namespace {

constexpr std::size_t page = 1 << 16;  // holds the count of importers, and parts the addresses of allocations

auto& allocations() {
  static auto* const all = new std::map<std::uint64_t, Allocation, std::greater<>>;
  return *all;
}

bool host_can_reach(Kind kind) {
  static const bool like_a_gpu_aware_mpi = std::getenv("STAND_IN_HOST_ACCESS") != nullptr;
  return kind == Kind::pinned || kind == Kind::managed || like_a_gpu_aware_mpi;
}

}  // namespace

void die(const char* fault) {
  std::fprintf(stderr, "stand-in driver: %s\n", fault);
  std::abort();
}

const Allocation& allocate(Kind kind, std::size_t size, int descriptor) {
  if (kind != Kind::imported) {
    descriptor = memfd_create("stand-in", MFD_CLOEXEC);
    if (descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(page + size)) != 0)
      die("there is no memfd");
  }
  const auto map = [&](int protection) {
    void* const mapping = mmap(nullptr, page + size, protection, MAP_SHARED, descriptor, 0);
    if (mapping == MAP_FAILED) die("mmap has failed");
    return static_cast<std::byte*>(mapping) + page;
  };
  std::byte* const bytes = map(PROT_READ | PROT_WRITE);
  const auto address =
      reinterpret_cast<std::uintptr_t>(map(host_can_reach(kind) ? PROT_READ | PROT_WRITE : PROT_NONE));
  auto* const importers = reinterpret_cast<std::atomic<int>*>(bytes - page);
  if (kind == Kind::imported) ++*importers;
  // New memory is not zero.
  if (kind != Kind::imported) std::fill_n(bytes, std::min(size, page), std::byte{0xA5});
  return allocations()[address] = {kind, address, size, bytes, importers, descriptor};
}

void release(std::uint64_t address) {
  const auto entry = allocations().find(address);
  if (entry == allocations().end()) die("what is freed was not allocated");
  const Allocation& freed = entry->second;
  if (freed.kind == Kind::imported) --*freed.importers;
  if (freed.kind != Kind::imported && *freed.importers > 0)
    die("memory is freed before its importer has closed it");
  munmap(freed.bytes - page, page + freed.size);
  munmap(reinterpret_cast<void*>(address - page), page + freed.size);  // NOLINT(performance-no-int-to-ptr)
  close(freed.descriptor);
  allocations().erase(entry);
}

const Allocation* allocation_at(std::uint64_t address) {
  const auto entry = allocations().lower_bound(address);
  return entry != allocations().end() && entry->second.holds(address, 1) ? &entry->second : nullptr;
}

const Allocation& reached_by_kernel(std::uint64_t address, std::size_t size) {
  const Allocation* const found = allocation_at(address);
  if (found == nullptr || !found->holds(address, size))
    die("a kernel reaches beyond its allocation, or into pageable memory");
  return *found;
}

std::byte* reached_by_copy(std::uint64_t address, std::size_t size) {
  const Allocation* const found = allocation_at(address);
  if (found == nullptr) return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
  if (!found->holds(address, size)) die("a copy reaches beyond its allocation");
  return found->at(address);
}

std::size_t allocations_alive() { return allocations().size(); }

}  // namespace stand_in
