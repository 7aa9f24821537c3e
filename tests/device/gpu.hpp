// What a program does with its GPU, through the driver that it finds: a real one, or the stand-in.
#pragma once

#include "support/ranks.hpp"

#include <haloport/haloport.hpp>

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <memory>
#include <span>
#include <vector>

namespace haloport::test {

inline void* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

/// The arguments must have the sizes of the parameters.
template <class Result = int, class... Arguments>
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
Result
driver_call(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(driver_function(name))(arguments...);
}

template <class... Arguments>
void cu(const char* name, Arguments... arguments) {
  if (const int result = driver_call(name, arguments...))
    throw std::runtime_error(name + (" gives " + std::to_string(result)));
}

inline bool on_stand_in() { return driver_function("stand_in_calls") != nullptr; }
inline long calls_of(const char* name) { return driver_call<long>("stand_in_calls", name); }

/// Starts the driver, and makes a GPU current: another for each rank, where there are several.
inline void start_gpu() {
  if (driver_function("cuInit") == nullptr) throw std::runtime_error("there is no libcuda.so.1");
  void* context = nullptr;
  cu("cuInit", 0U);
  int count = 0;
  cu("cuDeviceGetCount", &count);
  cu("cuDevicePrimaryCtxRetain", &context, job_rank() % count);
  cu("cuCtxSetCurrent", context);
}

template <class T = std::byte, class... More>
std::shared_ptr<T> device_array(std::size_t count, const char* allocator = "cuMemAlloc_v2", More... more) {
  T* data = nullptr;
  cu(allocator, &data, std::max<std::size_t>(count * sizeof(T), 1), more...);
  return {data, [](T* freed) { driver_call("cuMemFree_v2", freed); }};
}

/// Waits for all streams, before and after.
inline void copy_now(void* to, const void* from, std::size_t bytes) {
  cu("cuCtxSynchronize");
  if (bytes > 0) cu("cuMemcpy", to, from, bytes);
  cu("cuCtxSynchronize");
}

template <class F>
auto storage_of(const F& field) {
  std::vector<std::remove_const_t<typename F::element_type>> values(static_cast<std::size_t>(field.size()));
  copy_now(values.data(), field.data(), std::span(values).size_bytes());
  return values;
}

/// A stream that the legacy one does not order.
inline std::shared_ptr<void> new_stream() {
  void* stream = nullptr;
  cu("cuStreamCreate", &stream, 1U);
  return {stream, [](void* done) { driver_call("cuStreamDestroy_v2", done); }};
}

/// Stands for a kernel of the program's. On a real GPU, large copies first keep the stream busy.
template <class T>
void queue_copy(Field<T>& to, const Field<T>& from, void* stream) {
  if (!on_stand_in()) {
    constexpr std::size_t half = 64 << 20;
    static auto* const ballast = new std::shared_ptr(device_array(2 * half));
    for (int turn = 0; turn < 100; ++turn)
      cu("cuMemcpyDtoDAsync_v2", ballast->get(), ballast->get() + half, half, stream);
  }
  cu("cuMemcpyDtoDAsync_v2", to.data(), from.data(), from.storage().size_bytes(), stream);
}

inline FieldSpec on_device(FieldSpec spec = {}) {
  spec.memory = Memory::device;
  return spec;
}

/// Differs by cell and component.
inline auto numbers_from(double first) {
  return [first](const Index& cell, std::int64_t component) {
    double number = 0.25 * static_cast<double>(component);
    for (const std::int64_t index : cell) number = 100 * number + static_cast<double>(index);
    return first + number;
  };
}

class Device : public testing::Test {
 protected:
  void SetUp() override { start_gpu(); }
};

/// Tests that count the driver's calls, or make them fail.
class StandIn : public Device {
 protected:
  void SetUp() override {
    Device::SetUp();
    if (!on_stand_in()) GTEST_SKIP() << "the driver is a real one";
  }
};

}  // namespace haloport::test
