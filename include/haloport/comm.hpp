/// \file
#pragma once

#include <haloport/same_mpi.h>
#include <haloport/config.hpp>
#include <haloport/data.hpp>
#include <haloport/exact_sum.hpp>
#include <haloport/reduction.hpp>
#include <haloport/route.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace haloport {

namespace detail {

struct CommState;

// The calls that ranks must make alike.
enum class CommCall : std::uint8_t {
  none,
  barrier,
  sleeping_barrier,
  sum,
  min,
  max,
  any,
  all,
  exact_sum,
  exclusive_scan,
  start_sum,
  broadcast,
  gather,
  all_gather,
  scatter,
  split,
  pass_token,
  transfer,
  shift,
  sparse_exchange,
};

// One message of a sparse exchange.
struct SparseMessage {
  int rank = 0;
  std::size_t bytes = 0;
  void* data = nullptr;
};
// Gets the messages that are coming, in rank order, and points each at its place.
using MakeRoom = std::function<void(std::span<SparseMessage>)>;

template <class R>
concept MessageList = std::ranges::forward_range<const R> &&
    std::is_lvalue_reference_v<std::ranges::range_reference_t<const R>> &&
    Contiguous<typename std::ranges::range_value_t<R>::second_type>;

template <class R>
concept Resizable = Contiguous<R> && requires(R& range) {
  range.resize(std::size_t{});
};

}  // namespace detail

/// A group of ranks. Copies are cheap and stand for the same group.
///
/// Unless a call says otherwise it is collective: all ranks make it, in the same order, with as many
/// elements of one type. Ranks that differ in this get an error wherever the call can tell, and with
/// `HALOPORT_CHECK` always. Reductions work element
/// by element, and give every rank the same bits. `in` and `out` are the same data or do not overlap.
class HALOPORT_API Comm {
 public:
  /// No group, until one is assigned.
  Comm() = default;

#if HALOPORT_MPI
  /// Adopts the ranks of a program that started MPI itself. Haloport talks on its own duplicate, so `comm`
  /// may be used or freed afterwards.
  explicit Comm(MPI_Comm comm);

  /// The same for a communicator's handle in Fortran.
  [[nodiscard]] static Comm from_fortran(MPI_Fint comm);

  /// These ranks, in this order, for the caller's own MPI calls, which cannot cross with Haloport's.
  /// It lives as long as this `Comm` or anything made from it; do not free it. It is collective on a
  /// line from `ProcessGrid::along`, `row` or `column`, and on no other `Comm`.
  [[nodiscard]] MPI_Comm mpi() const;
#endif

  /// This rank's number, from 0. Not collective.
  [[nodiscard]] int rank() const;
  /// The number of ranks. Not collective.
  [[nodiscard]] int size() const;
  /// How data travels to a rank. Not collective.
  [[nodiscard]] Route route(int rank) const;
  /// Why a rank on this node could not be reached through shared memory; else empty. Not collective.
  [[nodiscard]] std::string fallback(int rank) const;

  /// The ranks that give the same `group`, ordered by `key` and then by rank. A negative `group` gets an
  /// empty `Comm`.
  [[nodiscard]] Comm split(int group, int key = 0) const;

  /// Returns when all ranks have called it.
  void barrier() const;
  /// The same for a long wait: it leaves the core to others, and may return some milliseconds late.
  void sleeping_barrier() const;

  /// The sum over all ranks: of a value, of a range in place, or from `in` to `out`. Integers wrap round.
  template <Number T>
  [[nodiscard]] T sum(T value) const {
    return reduced(value, Reduction::sum);
  }
  template <WritableRange R>
  void sum(R&& values) const {
    sum(values, values);
  }
  template <Data In, WritableLike<In> Out>
  requires Number<detail::ValueOf<Out>>
  void sum(const In& in, Out&& out) const { reduce(in, out, Reduction::sum); }

  /// The least, likewise. A NaN beats every number, and -0 is less than +0. Of equal `Located` values the
  /// one with the least location wins: `min(Located{x, rank()})`.
  template <Comparable T>
  [[nodiscard]] T min(T value) const {
    return reduced(value, Reduction::min);
  }
  template <WritableRange R>
  void min(R&& values) const {
    min(values, values);
  }
  template <Data In, WritableLike<In> Out>
  requires Comparable<detail::ValueOf<Out>>
  void min(const In& in, Out&& out) const { reduce(in, out, Reduction::min); }

  /// The greatest, likewise.
  template <Comparable T>
  [[nodiscard]] T max(T value) const {
    return reduced(value, Reduction::max);
  }
  template <WritableRange R>
  void max(R&& values) const {
    max(values, values);
  }
  template <Data In, WritableLike<In> Out>
  requires Comparable<detail::ValueOf<Out>>
  void max(const In& in, Out&& out) const { reduce(in, out, Reduction::max); }

  /// Whether any rank gives true, likewise.
  template <std::integral Flag>
  [[nodiscard]] bool any(Flag value) const {
    return reduced(static_cast<bool>(value), Reduction::max);
  }
  void any(std::span<bool> values) const { any(values, values); }
  void any(std::span<const bool> in, std::span<bool> out) const { reduce(in, out, Reduction::max); }

  /// Whether all ranks give true, likewise.
  template <std::integral Flag>
  [[nodiscard]] bool all(Flag value) const {
    return reduced(static_cast<bool>(value), Reduction::min);
  }
  void all(std::span<bool> values) const { all(values, values); }
  void all(std::span<const bool> in, std::span<bool> out) const { reduce(in, out, Reduction::min); }

  /// The sum over the ranks before this one, likewise. Rank 0 gets zeros.
  template <Number T>
  [[nodiscard]] T exclusive_scan(T value) const {
    exclusive_scan(value, value);
    return value;
  }
  template <WritableRange R>
  void exclusive_scan(R&& values) const {
    exclusive_scan(values, values);
  }
  template <Data In, WritableLike<In> Out>
  requires Number<detail::ValueOf<Out>>
  void exclusive_scan(const In& in, Out&& out) const {
    scan_items(detail::items(in), detail::items(out), element_type<detail::ValueOf<Out>>);
  }

  /// Starts a sum and returns. `in` may be written at once; `out` must exist until the sum is finished or
  /// cancelled. It may round differently from `sum`.
  template <Data In, WritableLike<In> Out>
  requires Number<detail::ValueOf<Out>> PendingSum start_sum(const In& in, Out&& out)
  const { return start_sum_items(detail::items(in), detail::items(out), element_type<detail::ValueOf<Out>>); }
  template <WritableData D>
  PendingSum start_sum(D&& data) const {
    return start_sum(data, data);
  }

  /// The total of all ranks' accumulators, rounded once: the same bits however the terms were dealt out.
  template <Summable T>
  [[nodiscard]] T exact_sum(const ExactSum<T>& local) const {
    auto words = local.words();
    add_words(std::as_writable_bytes(std::span(words)));
    return ExactSum<T>::rounded(words);
  }
  /// The same for many accumulators in one message.
  template <Summable T>
  [[nodiscard]] std::vector<T> exact_sum(const std::vector<ExactSum<T>>& locals) const {
    std::vector<typename ExactSum<T>::Words> words;
    words.reserve(locals.size());
    for (const ExactSum<T>& local : locals) words.push_back(local.words());
    add_words(std::as_writable_bytes(std::span(words)));
    std::vector<T> totals;
    totals.reserve(words.size());
    for (const auto& total : words) totals.push_back(ExactSum<T>::rounded(total));
    return totals;
  }
  /// The same, of every term on every rank. Ranks may have different numbers of terms.
  template <Data D>
  [[nodiscard]] auto exact_sum(const D& terms) const {
    ExactSum<detail::ValueOf<const D>> local;
    local.add(detail::as_span(terms));
    return exact_sum(local);
  }
  /// The same, of the products of `a` and `b`. If they are complex, `a` is conjugated.
  template <Contiguous A, Contiguous B>
  [[nodiscard]] auto exact_dot(const A& a, const B& b) const {
    ExactSum<detail::ValueOf<const A>> local;
    local.add_dot(a, b);
    return exact_sum(local);
  }

  /// Gives every rank the root's value or range. A vector or a string takes the root's size.
  template <WritableData D>
  void broadcast(D&& data, int root = 0) const {
    if constexpr (detail::Resizable<D>) {
      std::size_t count = std::ranges::size(data);
      broadcast_items(detail::items(count), root);
      allocate_together(count * sizeof(detail::ValueOf<D>), detail::CommCall::broadcast,
                        [&] { data.resize(count); });
    }
    broadcast_items(detail::items(data), root);
  }

  /// Every rank's value, in rank order.
  template <Value T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) const {
    return one_from_each(value, detail::CommCall::all_gather, 0);
  }
  /// Every rank's range, of any lengths.
  template <Contiguous R>
  [[nodiscard]] auto all_gather(const R& piece) const {
    return gathered(piece, detail::CommCall::all_gather, 0);
  }

  /// As `all_gather` on the root; the other ranks get nothing.
  template <Value T>
  [[nodiscard]] std::vector<T> gather(const T& value, int root = 0) const {
    std::vector<T> all = one_from_each(value, detail::CommCall::gather, root);
    return rank() == root ? std::move(all) : std::vector<T>();
  }
  template <Contiguous R>
  [[nodiscard]] auto gather(const R& piece, int root = 0) const {
    return gathered(piece, detail::CommCall::gather, root);
  }

  /// Deals out the root's `all` in rank order: each rank gets as many elements as its `piece` has. Other
  /// ranks' `all` is ignored.
  template <Contiguous In, WritableLike<In> Out>
  void scatter(const In& all, Out&& piece, int root = 0) const {
    scatter_items(detail::items(all), detail::items(piece), root);
  }

  /// Sends each range to its rank, which need not know that one is coming, or how long it is. `messages` is a
  /// `std::map<int, std::vector<T>>`, or any list of such pairs. Returns such a map of what came, by sender.
  template <detail::MessageList R>
  [[nodiscard]] auto sparse_exchange(const R& messages) const {
    using T = std::ranges::range_value_t<typename std::ranges::range_value_t<R>::second_type>;
    std::vector<detail::SparseMessage> sent;
    sent.reserve(static_cast<std::size_t>(std::ranges::distance(messages)));
    for (const auto& [rank, values] : messages)
      sent.push_back(
          {rank, std::ranges::size(values) * sizeof(T), const_cast<T*>(std::ranges::data(values))});
    std::map<int, std::vector<T>> received;
    sparse_exchange_items(sent, element_type<T>, [&](std::span<detail::SparseMessage> coming) {
      for (detail::SparseMessage& message : coming)
        message.data = received.try_emplace(message.rank, message.bytes / sizeof(T)).first->second.data();
    });
    return received;
  }

  /// Copies `in` of rank `from` to `out` of rank `to`. Only those two need call it, and `from` may wait for
  /// `to`.
  template <Data In, WritableLike<In> Out>
  void transfer(int from, int to, const In& in, Out&& out) const {
    transfer_items(from, to, detail::items(in), detail::items(out));
  }
  /// The same, in place.
  template <WritableData D>
  void transfer(int from, int to, D&& data) const {
    transfer(from, to, data, data);
  }

  /// Passes rank 0's `token` once round the ring. Each rank in turn calls `visit(token)`, which may change
  /// it, and hands it on. Returns the token as it came from the rank before: on rank 0, from the last.
  template <Value T, std::invocable<T&> Visit>
  T pass_token(T token, Visit&& visit) const {
    T received = token;
    pass_token_items(detail::items(token), detail::items(received), [&] { visit(token); });
    return received;
  }
  /// Calls `work` on each rank in turn, flushes its output, and returns when all are done.
  void in_turn(const std::function<void()>& work) const;

  /// Prints the message and ends the whole job with `status`. Not collective.
  [[noreturn]] void abort(std::string_view message, int status = 1) const;

  /// Whether this stands for a group.
  explicit operator bool() const noexcept { return state_ != nullptr; }
  /// Whether one is a copy of the other.
  friend bool operator==(const Comm&, const Comm&) = default;

 private:
  template <class T>
  static constexpr detail::CommCall call_for(Reduction how) {
    using detail::CommCall;
    if (std::same_as<T, bool>) return how == Reduction::max ? CommCall::any : CommCall::all;
    return how == Reduction::sum ? CommCall::sum : how == Reduction::min ? CommCall::min : CommCall::max;
  }

  template <class In, class Out>
  void reduce(const In& in, Out& out, Reduction how) const {
    reduce_items(detail::items(in), detail::items(out), detail::operand<detail::ValueOf<Out>>, how,
                 call_for<detail::ValueOf<Out>>(how));
  }

  template <class T>
  [[nodiscard]] T reduced(T value, Reduction how) const {
    reduce(value, value, how);
    return value;
  }

  template <class T>
  [[nodiscard]] std::vector<T> one_from_each(const T& value, detail::CommCall call, int root) const {
    const auto all = std::make_unique<T[]>(static_cast<std::size_t>(size()));  // a vector<bool> has no array
    const std::span<T> values(all.get(), static_cast<std::size_t>(size()));
    values[static_cast<std::size_t>(rank())] = value;
    all_gather_equal(detail::items(values), call, root);
    return {values.begin(), values.end()};
  }

  template <class R>
  [[nodiscard]] auto gathered(const R& piece, detail::CommCall call, int root) const {
    Gathered<detail::ValueOf<const R>> all{.values = {},
                                           .offsets = offsets_of(detail::items(piece), call, root)};
    const bool gets = call == detail::CommCall::all_gather || root == rank();
    const auto count = static_cast<std::size_t>(all.offsets.back());
    allocate_together(count * sizeof(detail::ValueOf<const R>), call,
                      [&] { all.values.resize(gets ? count : 0); });
    gather_items(detail::items(piece), detail::items(all.values), all.offsets, call, root);
    if (!gets) all.offsets.clear();
    return all;
  }

  void add_words(std::span<std::byte> bytes) const {
    const detail::Items words{bytes, sizeof(std::int64_t)};
    reduce_items(words, words, detail::operand<std::int64_t>, Reduction::sum, detail::CommCall::exact_sum);
  }

  void allocate_together(std::size_t bytes, detail::CommCall call,
                         const std::function<void()>& allocate) const;
  void reduce_items(const detail::ConstItems& in, const detail::Items& out, const detail::Operand& operand,
                    Reduction how, detail::CommCall call) const;
  void scan_items(const detail::ConstItems& in, const detail::Items& out, const ElementType& number) const;
  PendingSum start_sum_items(const detail::ConstItems& in, const detail::Items& out,
                             const ElementType& number) const;
  void broadcast_items(const detail::Items& data, int root) const;
  void all_gather_equal(const detail::Items& all, detail::CommCall call, int root) const;
  [[nodiscard]] std::vector<std::int64_t> offsets_of(const detail::ConstItems& piece, detail::CommCall call,
                                                     int root) const;
  void gather_items(const detail::ConstItems& piece, const detail::Items& all,
                    std::span<const std::int64_t> offsets, detail::CommCall call, int root) const;
  void scatter_items(const detail::ConstItems& all, const detail::Items& piece, int root) const;
  void sparse_exchange_items(std::span<detail::SparseMessage> sent, const ElementType& element,
                             const detail::MakeRoom& make_room) const;
  void transfer_items(int from, int to, const detail::ConstItems& in, const detail::Items& out) const;
  void pass_token_items(const detail::Items& token, const detail::Items& received,
                        const std::function<void()>& visit) const;

  friend struct detail::Access;
  static constexpr const char* type_name = "Comm";
  std::shared_ptr<detail::CommState> state_;
};

}  // namespace haloport
