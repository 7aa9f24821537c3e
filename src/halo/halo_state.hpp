// What a Halo stands for: a plan, its edges, and the exchange in flight.
#pragma once

#include "halo/copy.hpp"
#include "halo/courier.hpp"
#include "halo/field_shape.hpp"

#include <haloport/halo.hpp>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace haloport::detail {

class HaloState {
 public:
  /// Collective.
  HaloState(const HaloSpec& spec, const FieldList& fields);

  void exchange(const FieldList& fields);
  void start(const FieldList& fields);
  /// These three come only after `start`, and end the exchange unless `test` returns false.
  bool test();
  void finish();
  void abandon() noexcept { phase_ = Phase::abandoned; }

  [[nodiscard]] const std::string& call() const noexcept { return call_; }
  [[nodiscard]] const LocalBox& interior() const noexcept { return interior_; }
  [[nodiscard]] std::span<const LocalBox> rims() const noexcept { return rims_; }
  [[nodiscard]] const Courier& courier() const noexcept { return courier_; }

 private:
  enum class Phase { idle, in_flight, abandoned };

  void begin(const FieldList& fields, bool blocking);
  void bind(const FieldList& fields);
  [[noreturn]] void refuse_field(std::size_t number, const FieldShape& given) const;
  void run(std::span<const Copy> copies) const noexcept;
  void conclude() noexcept;

  std::string call_;
  std::vector<std::shared_ptr<const FieldShape>> shapes_;
  std::vector<std::byte*> storages_;
  Courier courier_;
  std::vector<Copy> early_;
  std::vector<Copy> late_;
  LocalBox interior_;
  std::vector<LocalBox> rims_;
  Phase phase_ = Phase::idle;
};

}  // namespace haloport::detail
