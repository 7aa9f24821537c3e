#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

haloport_status haloport_exact_sum_create(haloport_type type, haloport_exact_sum** sum) {
  return created(__func__, sum, [&] {
    haloport_exact_sum* made = nullptr;
    with_summable_type(element_of(type),
                       [&]<class T>(T /*zero*/) { made = new haloport_exact_sum{ExactSum<T>()}; });
    return made;
  });
}

haloport_status haloport_exact_sum_add(haloport_exact_sum* sum, int64_t count, const void* terms) {
  return guarded(__func__, [&] {
    std::visit([&]<class T>(ExactSum<T>& typed) { typed.add(elements<const T>(terms, count, "terms")); },
               GIVEN(sum).sum);
  });
}

haloport_status haloport_exact_sum_add_dot(haloport_exact_sum* sum, int64_t count, const void* a,
                                           const void* b) {
  return guarded(__func__, [&] {
    std::visit(
        [&]<class T>(ExactSum<T>& typed) {
          typed.add_dot(elements<const T>(a, count, "a"), elements<const T>(b, count, "b"));
        },
        GIVEN(sum).sum);
  });
}

haloport_status haloport_exact_sum_value(const haloport_exact_sum* sum, const haloport_comm* comm,
                                         void* result) {
  return guarded(__func__, [&] {
    std::visit(
        [&](const auto& typed) {
          write_result(result, comm != nullptr ? comm->exact_sum(typed) : typed.value());
        },
        GIVEN(sum).sum);
  });
}
