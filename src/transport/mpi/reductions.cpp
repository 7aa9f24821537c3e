#include "transport/mpi/reductions.hpp"

#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"

#include <list>

namespace haloport::transport {

namespace {

// MPI hands an operation no context but the datatype, so each reducer has a type that points to it.
struct CustomReductions {
  struct Entry {
    detail::Reducer reducer;
    MPI_Datatype type = MPI_DATATYPE_NULL;
  };
  std::list<Entry> entries;
  MPI_Op op = MPI_OP_NULL;
  int key = MPI_KEYVAL_INVALID;
};

CustomReductions& custom_reductions() {
  static auto* const once = new CustomReductions;  // MPI may end after our statics have
  return *once;
}

void call_reducer(void* in, void* in_out, int* count, MPI_Datatype* type) {
  const detail::Reducer* reducer = nullptr;
  int found = 0;
  MPI_Type_get_attr(*type, custom_reductions().key, &reducer, &found);
  auto* const out = static_cast<std::byte*>(in_out);
  reducer->combine(static_cast<std::byte*>(in), out, out, static_cast<std::size_t>(*count) * reducer->size);
}

MpiReduction custom_reduction(const detail::Reducer& reducer) {
  const auto lock = control_lock();
  if (mpi_has_ended()) refuse_after_finalize();
  CustomReductions& all = custom_reductions();
  for (const CustomReductions::Entry& entry : all.entries) {
    if (entry.reducer.combine == reducer.combine) return {entry.type, all.op};
  }
  if (all.entries.empty()) {
    check(MPI_Op_create(call_reducer, 1, &all.op));
    check(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &all.key, nullptr));
  }
  CustomReductions::Entry& entry = all.entries.emplace_back(CustomReductions::Entry{.reducer = reducer});
  check(MPI_Type_contiguous(static_cast<int>(reducer.size), MPI_BYTE, &entry.type));
  check(MPI_Type_commit(&entry.type));
  check(MPI_Type_set_attr(entry.type, all.key, &entry.reducer));
  return {entry.type, all.op};
}

}  // namespace

// MPI's min and max of NaNs and zeros depend on the order; Open MPI's vector code saturates sums of short
// integers, and some versions compare unsigned integers as signed.
MpiReduction mpi_reduction(const detail::Reducer& reducer) {
  const ElementType& number = reducer.operand.number;
  const bool sum = reducer.how == Reduction::sum;
  if (number.kind == ElementType::Kind::real && sum) {
    return {number.size == sizeof(double)  ? MPI_DOUBLE
            : number.size == sizeof(float) ? MPI_FLOAT
                                           : MPI_LONG_DOUBLE,
            MPI_SUM};
  }
  if (number.kind == ElementType::Kind::real || reducer.operand.located || number.size < 4)
    return custom_reduction(reducer);
  if (sum) return {number.size == 4 ? MPI_UINT32_T : MPI_UINT64_T, MPI_SUM};
  if (number.kind == ElementType::Kind::unsigned_integer) return custom_reduction(reducer);
  return {number.size == 4 ? MPI_INT32_T : MPI_INT64_T, reducer.how == Reduction::min ? MPI_MIN : MPI_MAX};
}

void free_custom_reductions() {
  CustomReductions& all = custom_reductions();
  if (all.entries.empty()) return;
  for (CustomReductions::Entry& entry : all.entries) check(MPI_Type_free(&entry.type));
  check(MPI_Op_free(&all.op));
  check(MPI_Type_free_keyval(&all.key));
  all.entries.clear();
}

}  // namespace haloport::transport
