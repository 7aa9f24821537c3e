// Where `Corners::automatic` goes axis by axis. The user has not asked for that, so started exchanges and
// accumulations must behave just as they do with direct messages.
#pragma once

#include "core/function_ref.hpp"
#include "exchange/plan.hpp"
#include "halo/cartesian/neighbourhood.hpp"

#include <span>
#include <vector>

namespace haloport::detail {

/// Whether an exchange axis by axis costs less and gives the same bits. Every rank gets the same answer.
bool axis_by_axis_is_cheaper(const Decomposition& grid, std::span<const FieldMap> fields, Stencil stencil);

/// The same fields without padding.
std::vector<PlannedField> dense_twins(std::span<const PlannedField> fields);

/// An exchange in stages that saves all that it sends at its start. It saves into scratch arrays laid out as
/// `twins`, runs its stages there, and copies the ghosts back. `on_fields` and `on_twins` are one exchange,
/// planned for both layouts. `own_copies` fill the ghosts whose cells this rank owns.
ExchangePlan through_twins(const ExchangePlan& on_fields, ExchangePlan on_twins,
                           std::span<const PlannedField> twins, std::vector<Transfer> own_copies);

/// An accumulation with direct messages, sent over the edges of the exchange in stages. Each message passes
/// through other ranks unchanged, so the additions keep their order. `bytes(holder, owner)` is the size of
/// the ghosts that one rank holds of another's cells.
ExchangePlan relayed(ExchangePlan direct, const Neighbourhood& around,
                     FunctionRef<std::int64_t(const Index&, const Index&)> bytes);

}  // namespace haloport::detail
