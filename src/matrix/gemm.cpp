// Checking and running a product.
#include "comm/comm_state.hpp"
#include "exchange/one_off.hpp"
#include "grid/grid_state.hpp"
#include "matrix/local_product.hpp"
#include "matrix/matrix_shape.hpp"

#include <optional>

namespace haloport::detail {

namespace {

constexpr std::array<const char*, 3> operand_names{"A", "B", "C"};

std::string_view op_name(Op op) {
  return op == Op::none ? "none" : op == Op::transpose ? "transpose" : "conjugate_transpose";
}

Index shape_after(Op op, const MatrixBase& matrix) {
  return op == Op::none ? Index{matrix.rows(), matrix.cols()} : Index{matrix.cols(), matrix.rows()};
}

bool same_places(const ProcessGrid& a, const ProcessGrid& b) {
  return Access::pointer(a.comm()) == Access::pointer(b.comm()) && a.ranks() == b.ranks() &&
         Access::state(a).map->fingerprint() == Access::state(b).map->fingerprint();
}

void check_operands(const GemmArguments& arguments) {
  const MatrixBase& c = *arguments.matrices[operand_c];
  const auto sized = [&](std::size_t operand) {
    return concat(operand_names[operand], " (",
                  shape_text(shape_after(Op::none, *arguments.matrices[operand])), ")");
  };
  for (const GemmOperand operand : {operand_a, operand_b}) {
    const MatrixBase& factor = *arguments.matrices[operand];
    if (!same_places(factor.processes(), c.processes())) {
      fail("gemm: ", sized(operand), " is on a process grid of ", shape_text(factor.processes().ranks()),
           ", but ", sized(operand_c), " on another of ", shape_text(c.processes().ranks()),
           "; redistribute them to one ProcessGrid");
    }
    if (factor.element() != c.element()) {
      fail("gemm: ", sized(operand), " holds ", factor.element(), ", but ", sized(operand_c), " holds ",
           c.element(), "; give matrices of one element type");
    }
    const Footprint footprint(Access::state(factor).distribution());
    if (footprint.overlaps(operand == operand_a ? arguments.a : arguments.b,
                           Footprint(Access::state(c).distribution()), arguments.c))
      fail("gemm: ", sized(operand_c), " overlaps ", sized(operand), " in memory; give C storage of its own");
  }
  const Index a = shape_after(arguments.spec.a, *arguments.matrices[operand_a]);
  const Index b = shape_after(arguments.spec.b, *arguments.matrices[operand_b]);
  if (a[0] != c.rows() || a[1] != b[0] || b[1] != c.cols()) {
    fail("gemm: op(A) is ", shape_text(a), ", op(B) is ", shape_text(b), " and C is ",
         shape_text({c.rows(), c.cols()}), "; give m x k, k x n and m x n");
  }
  if (c.element().kind == ElementType::Kind::real &&
      (arguments.alpha.imag() != 0 || arguments.beta.imag() != 0))
    fail("gemm: alpha or beta is complex, but the matrices hold ", c.element(), "; give real numbers");
}

// A product with all that it needs on this rank.
class Product {
 public:
  Product(const GemmArguments& arguments, const Comm& comm)
      : arguments_(&arguments),
        plan_({distribution(operand_a), distribution(operand_b), distribution(operand_c)}, arguments.spec,
              comm.rank()),
        blas_(plan_.operands[operand_c].element) {
    const std::array<std::int64_t, 5> sizes{plan_.panel_bytes[operand_a], plan_.panel_bytes[operand_b],
                                            plan_.panel_bytes[operand_c], plan_.panel_bytes[operand_c],
                                            plan_.term_bytes};
    std::array<std::size_t, 6> starts{};
    for (std::size_t i = 0; i < sizes.size(); ++i)
      starts[i + 1] = starts[i] + round_up(static_cast<std::size_t>(sizes[i]), cache_line);
    std::byte* const work = OneOffCalls::of(comm).work_space(starts.back());
    own_terms_ = {work + starts[2], work + starts[3]};
    const auto source = [](const void* data) { return static_cast<std::byte*>(const_cast<void*>(data)); };
    arrays_ = {source(arguments.a), source(arguments.b), nullptr,
               work + starts[0],    work + starts[1],    work + starts[4]};
  }

  [[nodiscard]] std::span<const ExchangePlan> moves() const { return plan_.moves; }

  void run(Executor& executor, std::span<const Executor::PlanPointer> moves) {
    auto* const c = static_cast<std::byte*>(arguments_->c);
    const std::span targets = std::span(arrays_).subspan(first_target);
    if (moves[0]->counters != nullptr) moves[0]->counters->add_call();
    for (std::size_t t = 0; t < moves.size(); ++t) {
      arrays_[operand_c] = own_terms_[t % 2];
      // Blocking, so that no other thread's wait writes the panels while they are in use.
      executor.start(moves[t], arrays_, Mode::blocking);
      if (t >= 1 && t <= plan_.tasks.size()) {
        multiply_panels(blas_, plan_, plan_.tasks[t - 1], *arguments_,
                        {targets[operand_a], targets[operand_b], own_terms_[(t - 1) % 2]});
      }
      executor.finish();
      if (t >= 2 && plan_.stays != operand_c) {
        const GemmTask& task = plan_.tasks[t - 2];
        add_terms(plan_.operands[operand_c], c, task.selections[index_m], task.selections[index_n],
                  task.first ? arguments_->beta : 1, targets[operand_c], task.terms);
      }
    }
  }

 private:
  [[nodiscard]] Distribution distribution(GemmOperand operand) const {
    return Access::state(*arguments_->matrices[operand]).distribution();
  }

  const GemmArguments* arguments_;
  GemmPlan plan_;
  Blas blas_;
  std::array<std::byte*, 2 * first_target> arrays_{};
  std::array<std::byte*, 2> own_terms_{};  // one travels while the other is computed
};

}  // namespace

void multiply(const GemmArguments& arguments) {
  const std::string call = "gemm";
  const MatrixShape& c = Access::state(*arguments.matrices[operand_c]);
  const Comm& comm = c.processes.comm();
  std::optional<Product> product;

  Agreement agreement(group_of(comm), call);
  agreement.attempt([&] {
    for (const GemmOperand operand : {operand_a, operand_b, operand_c})
      Access::state(*arguments.matrices[operand]).agree(agreement, operand_names[operand]);
    agreement.same("the operation on A is", op_name(arguments.spec.a), "give every rank the same GemmSpec");
    agreement.same("the operation on B is", op_name(arguments.spec.b), "give every rank the same GemmSpec");
    agreement.same("alpha is", number_text(arguments.alpha), "give every rank the same");
    agreement.same("beta is", number_text(arguments.beta), "give every rank the same");
    check_operands(arguments);
    const std::int64_t k = shape_after(arguments.spec.a, *arguments.matrices[operand_a])[1];
    if (arguments.alpha != 0.0 && std::min({c.spec.rows, c.spec.cols, k}) > 0)
      product.emplace(arguments, comm);
  });
  // Every rank prepares, so that all settle the agreement alike.
  Executor& executor = OneOffCalls::of(comm).executor();
  const auto moves =
      executor.prepare(product ? product->moves() : std::span<const ExchangePlan>(), agreement);
  if (product) return product->run(executor, moves);
  add_terms(c.distribution(), static_cast<std::byte*>(arguments.c), {{0, c.spec.rows}}, {{0, c.spec.cols}},
            arguments.beta, nullptr, 0);
}

}  // namespace haloport::detail
