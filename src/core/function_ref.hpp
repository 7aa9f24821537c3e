#pragma once

#include <type_traits>
#include <utility>

namespace haloport::detail {

template <class Signature>
class FunctionRef;

/// Borrows a callable. Unlike std::function it never allocates, so waits can carry one.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
  requires std::is_invocable_r_v<Result, const F&, Args...> FunctionRef(const F& callable)
  noexcept
      : callable_(&callable), call_([](const void* f, Args... args) -> Result {
          return (*static_cast<const F*>(f))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace haloport::detail
