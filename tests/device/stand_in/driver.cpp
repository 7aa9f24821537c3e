// A strict stand-in for CUDA's driver, with one GPU. Queued work runs as late as the rules allow, and blocks
// run from the last to the first. It is for one thread, and says nothing of speed.
#include "device/driver.hpp"

#include "device/stand_in/thread.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <utility>
#include <vector>

using namespace stand_in;
using haloport::device::Address;
using haloport::device::Context;
using haloport::device::IpcHandle;
using haloport::device::PointerAttribute;
using haloport::device::Result;

namespace {

struct Queue {
  void run() {
    for (const auto& each : std::exchange(work, {})) each();
  }

  std::vector<std::function<void()>> work;
  bool capturing = false;
};

struct State {
  bool started = false;
  bool tells_ranges = true;
  bool maps_elsewhere = false;  // pinned memory, for the GPU
  std::vector<Context> contexts{nullptr};
  std::list<Queue> streams{1};  // the first is the legacy stream, which orders no other
  std::map<std::string, long, std::less<>> calls;
  std::string failing;
  long calls_until_failure = -1;
  unsigned long long context_id = 1;
};

State& state() {
  static auto* const once = new State;
  return *once;
}

Context the_context() { return &state(); }
Queue& queue_of(void* stream) {
  return stream != nullptr ? *static_cast<Queue*>(stream) : state().streams.front();
}

void run_all_streams() {
  for (Queue& queue : state().streams) queue.run();
}

enum class Needs { nothing, start, context };

template <class Work>
Result call(const char* name, Needs needs, const Work& work) {
  ++state().calls[name];
  if (needs != Needs::nothing && !state().started) return 3;
  if (needs == Needs::context && state().contexts.back() == nullptr) return 201;
  if (state().failing == name && state().calls_until_failure-- == 0) return 999;
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    return 0;
  } else {
    return work();
  }
}

void run_block(std::uint64_t block, unsigned threads, const std::uint64_t* parameters) {
  static std::vector<std::uint64_t> registers(1024 * program.registers);
  std::vector<std::byte> shared(program.shared_bytes, std::byte{0x5A});
  for (int barrier = 0, next = -1; next != 0; barrier = next) {
    Thread thread{nullptr, parameters, shared, block, 0, nullptr};
    for (unsigned number = threads; number-- > 0;) {
      thread.number = number;
      thread.registers = &registers[number * program.registers];
      const int reached = run_thread(thread, barrier);
      if (number + 1 < threads && reached != next) die("the threads of a block part at a barrier");
      next = reached;
    }
  }
}

void copy_bytes(Address to, Address from, std::size_t size) {
  std::memmove(reached_by_copy(to, size), reached_by_copy(from, size), size);
}

struct Exported {
  pid_t process;
  int descriptor;
  std::size_t size;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

// The call of `name` after `skipped` others fails. Returns whether the one that was set before has happened.
bool stand_in_fail(const char* name, long skipped) {
  state().failing = name;
  ++state().context_id;  // as after a reset, so that the kernel is loaded again
  return std::exchange(state().calls_until_failure, skipped) < 0;
}
bool stand_in_hide_ranges() { return std::exchange(state().tells_ranges, false); }
bool stand_in_map_elsewhere(bool elsewhere) { return std::exchange(state().maps_elsewhere, elsewhere); }
long stand_in_calls(const char* name) { return state().calls[name]; }
std::size_t stand_in_allocations() { return allocations_alive(); }

Result cuInit(unsigned /*flags*/) {
  return call(__func__, Needs::nothing, [] {
    state().started = std::getenv("STAND_IN_IS_THE_STUB") == nullptr;
    return state().started ? 0 : 34;
  });
}
Result cuGetErrorName(Result /*result*/, const char** name) {
  return call(__func__, Needs::nothing, [&] { *name = "CUDA_ERROR_UNKNOWN"; });
}
Result cuDeviceGetCount(int* count) {
  return call(__func__, Needs::start, [&] { *count = 1; });
}
Result cuDeviceGet(int* device, int ordinal) {
  return call(__func__, Needs::start, [&] { return (*device = ordinal) == 0 ? 0 : 101; });
}
Result cuDeviceGetAttribute(int* value, int /*attribute*/, int /*device*/) {
  return call(__func__, Needs::start, [&] { *value = 0; });
}
Result cuDevicePrimaryCtxRetain(Context* context, int /*device*/) {
  return call(__func__, Needs::start, [&] { *context = the_context(); });
}
Result cuCtxGetCurrent(Context* context) {
  return call(__func__, Needs::start, [&] { *context = state().contexts.back(); });
}
Result cuCtxGetDevice(int* device) {
  return call(__func__, Needs::context, [&] { *device = 0; });
}
Result cuCtxGetId(Context /*context*/, unsigned long long* id) {
  return call(__func__, Needs::start, [&] { *id = state().context_id; });
}
Result cuCtxSetCurrent(Context context) {
  return call(__func__, Needs::start, [&] { state().contexts.back() = context; });
}
Result cuCtxPushCurrent_v2(Context context) {
  return call(__func__, Needs::start, [&] { state().contexts.push_back(context); });
}
Result cuCtxPopCurrent_v2(Context* context) {
  *context = state().contexts.back();
  state().contexts.pop_back();
  if (state().contexts.empty()) die("a context is popped that was not pushed");
  return call(__func__, Needs::start, [] {});
}
Result cuCtxSynchronize() { return call(__func__, Needs::context, run_all_streams); }

Result cuStreamCreate(void** stream, unsigned /*flags*/) {
  return call(__func__, Needs::context, [&] { *stream = &state().streams.emplace_back(); });
}
Result cuStreamDestroy_v2(void* /*stream*/) {
  return call(__func__, Needs::start, [] {});
}
Result cuStreamSynchronize(void* stream) {
  return call(__func__, stream != nullptr ? Needs::start : Needs::context, [&] { queue_of(stream).run(); });
}
Result cuStreamBeginCapture_v2(void* stream, int /*mode*/) {
  return call(__func__, Needs::start, [&] { queue_of(stream).capturing = true; });
}
Result cuStreamEndCapture(void* stream, void** /*graph*/) {
  return call(__func__, Needs::start, [&] { queue_of(stream).capturing = false; });
}
Result cuStreamIsCapturing(void* stream, int* status) {
  return call(__func__, Needs::context, [&] { *status = queue_of(stream).capturing ? 1 : 0; });
}

Result cuPointerGetAttributes(unsigned count, PointerAttribute* asked, void** places, Address address) {
  return call(__func__, Needs::start, [&] {
    const Allocation* const found = allocation_at(address);
    if (found == nullptr && state().contexts.back() == nullptr) return 201;
    for (unsigned i = 0; found != nullptr && i < count; ++i) {
      auto* const place = static_cast<std::byte*>(places[i]);
      switch (asked[i]) {
        case PointerAttribute::pointer_context:
          store(place, found->kind == Kind::pooled ? nullptr : the_context());
          break;
        case PointerAttribute::memory_type: store(place, found->kind == Kind::pinned ? 1U : 2U); break;
        case PointerAttribute::device_address:
          store(place, address + (state().maps_elsewhere ? 4096 : 0));
          break;
        case PointerAttribute::is_managed: store(place, found->kind == Kind::managed); break;
        case PointerAttribute::device_ordinal: store(place, 0); break;
        case PointerAttribute::range_start: store(place, found->address); break;
        case PointerAttribute::range_size: store(place, state().tells_ranges ? found->size : 0); break;
      }
    }
    return 0;
  });
}

Result cuMemAlloc_v2(Address* address, std::size_t size) {
  return size == 0 ? 1
                   : call(__func__, Needs::context, [&] { *address = allocate(Kind::device, size).address; });
}
Result cuMemAllocAsync(Address* address, std::size_t size, void* /*stream*/) {
  return call(__func__, Needs::start, [&] { *address = allocate(Kind::pooled, size).address; });
}
Result cuMemAllocManaged(Address* address, std::size_t size, unsigned /*flags*/) {
  return call(__func__, Needs::context, [&] { *address = allocate(Kind::managed, size).address; });
}
Result cuMemHostAlloc(void** memory, std::size_t size, unsigned /*flags*/) {
  return call(__func__, Needs::context,
              [&] { *memory = haloport::device::pointer_to(allocate(Kind::pinned, size).address); });
}
// The real ones wait for the GPU too.
Result cuMemFree_v2(Address address) {
  return call(__func__, Needs::context, [&] {
    run_all_streams();
    release(address);
  });
}
Result cuMemFreeHost(void* memory) {
  return call(__func__, Needs::context, [&] {
    run_all_streams();
    release(haloport::device::address_of(memory));
  });
}

Result cuMemsetD8_v2(Address address, unsigned char value, std::size_t size) {
  return call(__func__, Needs::context, [&] {
    queue_of(nullptr).work.emplace_back([=] { std::memset(reached_by_copy(address, size), value, size); });
  });
}
// It returns when the host's memory may be used again, which a copy within the GPU does not wait for.
Result cuMemcpy(Address to, Address from, std::size_t size) {
  return call(__func__, Needs::context, [&] {
    queue_of(nullptr).work.emplace_back([=] { copy_bytes(to, from, size); });
    if (allocation_at(to) == nullptr || allocation_at(from) == nullptr) queue_of(nullptr).run();
  });
}
Result cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t size, void* stream) {
  return call(__func__, Needs::context,
              [&] { queue_of(stream).work.emplace_back([=] { copy_bytes(to, from, size); }); });
}
// Even pageable memory may be read late.
Result cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t size, void* stream) {
  return call(__func__, Needs::context, [&] {
    queue_of(stream).work.emplace_back([=] { copy_bytes(to, haloport::device::address_of(from), size); });
  });
}

Result cuModuleLoadData(void** module, const void* text) {
  return call(__func__, Needs::context, [&] {
    if (std::strcmp(static_cast<const char*>(text), program.ptx) != 0)
      die("this PTX is not the one that was translated");
    *module = &state();
  });
}
Result cuModuleGetFunction(void** function, void* module, const char* name) {
  *function = module;
  return call(__func__, Needs::context, [&] {
    return std::strstr(program.ptx, (".entry " + std::string(name) + "(").c_str()) != nullptr ? 0 : 500;
  });
}
Result cuLaunchKernel(void* /*function*/, unsigned blocks, unsigned rows, unsigned planes, unsigned threads,
                      unsigned thread_rows, unsigned thread_planes, unsigned shared, void* stream,
                      void** arguments, void** extra) {
  if (blocks == 0 || threads > 1024 || rows * planes * thread_rows * thread_planes != 1 || shared != 0 ||
      extra != nullptr)
    return 1;
  const std::array<std::uint64_t, 2> parameters{*static_cast<std::uint64_t*>(arguments[0]),
                                                *static_cast<unsigned*>(arguments[1])};
  return call(__func__, Needs::context, [&] {
    queue_of(stream).work.emplace_back([=] {
      for (std::uint64_t block = blocks; block-- > 0;) run_block(block, threads, parameters.data());
    });
  });
}

Result cuIpcGetMemHandle(IpcHandle* handle, Address address) {
  return call(__func__, Needs::context, [&] {
    const Allocation* const found = allocation_at(address);
    if (found == nullptr || found->kind != Kind::device) return 1;
    store(reinterpret_cast<std::byte*>(handle), Exported{getpid(), found->descriptor, found->size});
    return 0;
  });
}
Result cuIpcOpenMemHandle_v2(Address* address, IpcHandle handle, unsigned /*flags*/) {
  return call(__func__, Needs::context, [&] {
    const auto exported = load<Exported>(reinterpret_cast<const std::byte*>(&handle));
    if (exported.process == getpid() || std::getenv("STAND_IN_HAS_NO_IPC") != nullptr) return 201;
    const std::string path =
        "/proc/" + std::to_string(exported.process) + "/fd/" + std::to_string(exported.descriptor);
    const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor < 0) die("an IPC handle is opened after its memory was freed");
    *address = allocate(Kind::imported, exported.size, descriptor).address;
    return 0;
  });
}
Result cuIpcCloseMemHandle(Address address) {
  run_all_streams();
  release(address);
  return call(__func__, Needs::context, [] {});
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

#define SAME_SIGNATURE(member, symbol, parameters) \
  static_assert(std::is_same_v<decltype(symbol), Result parameters>);
namespace haloport::device {
HALOPORT_DRIVER_CALLS(SAME_SIGNATURE)
}
