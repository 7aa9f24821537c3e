#include "halo/options_trial.hpp"

#include "support/expect_error.hpp"

#include <algorithm>

namespace haloport::test {

namespace {

constexpr Exact padding = -77;

// One rank's storage of one field, and the states that it should go through.
class Subject {
 public:
  Subject(const Grid& grid, const OptionsCase& problem, std::size_t number, const std::vector<Box>& cells,
          const TrialMemory& memory)
      : rank_(static_cast<std::size_t>(grid.comm().rank())),
        spec_(problem.base.fields[number].spec),
        element_(problem.elements[number]),
        reference_(problem, number, cells),
        layout_(spec_, grid.owned(), problem.base.fields[number].padded, rank_ * 10 + number),
        bytes_(layout_.size * element_.size),
        elsewhere_(memory.allocate ? memory.allocate(number, bytes_.size()) : nullptr),
        copy_(memory.copy),
        field_(grid, element_, elsewhere_ ? elsewhere_.get() : bytes_.data(), layout_.size, spec_),
        before_(image(&OptionsReference::before)) {
    EXPECT_EQ(field_.owned(), reference_.owned(rank_));
    EXPECT_EQ(field_.domain(), reference_.domain());
  }

  [[nodiscard]] const AnyField& field() const { return field_; }

  // Without `how`, for an exchange.
  void aim_at(std::optional<Reduction> how) {
    after_ = how ? before_ : image(&OptionsReference::after_exchange);
    if (how) reference_.accumulate(rank_, *how, layout_, after_);
  }

  void reset() {
    for (std::size_t i = 0; i < layout_.size; ++i)
      write_exact(element_, before_[i], &bytes_[i * element_.size]);
    if (elsewhere_) copy_(elsewhere_.get(), bytes_.data(), bytes_.size());
  }

  [[nodiscard]] testing::AssertionResult is_done_within(const Box& box) const {
    if (elsewhere_) copy_(bytes_.data(), elsewhere_.get(), bytes_.size());
    for (const Index& at : box) {
      for (std::int64_t component = 0; component < spec_.components; ++component) {
        if (const std::size_t i = layout_.offset(at, component); value(i) != after_[i]) {
          return testing::AssertionFailure()
                 << "rank " << rank_ << " has " << value(i) << " and not " << after_[i] << " at "
                 << to_string(at) << ", component " << component;
        }
      }
    }
    return testing::AssertionSuccess();
  }

  void expect_done() const {
    ASSERT_TRUE(is_done_within(layout_.stored));
    for (std::size_t i = 0; i < layout_.size; ++i) ASSERT_EQ(value(i), after_[i]) << "in the padding";
  }

  // The points that a stencil reads, or that are read where they are, for these cells.
  [[nodiscard]] Box reach_of(const LocalBox& cells, const Ghosts* layers) const {
    Box box = field_.grid().to_global(cells);
    for (int axis = 0; axis < box.axes() && layers != nullptr && !cells.empty(); ++axis) {
      box.start[axis] -= std::min(layers->low[axis], spec_.ghosts.low[axis]);
      box.stop[axis] +=
          std::min(layers->high[axis], spec_.ghosts.high[axis]) + (spec_.staggered[axis] ? 1 : 0);
    }
    return box;
  }

 private:
  [[nodiscard]] Exact value(std::size_t i) const { return read_exact(element_, &bytes_[i * element_.size]); }

  [[nodiscard]] std::vector<Exact> image(decltype(&OptionsReference::before) state) const {
    std::vector<Exact> values(layout_.size, padding);
    for (const Index& at : layout_.stored) {
      for (std::int64_t component = 0; component < spec_.components; ++component)
        values[layout_.offset(at, component)] = (reference_.*state)(rank_, at, component);
    }
    return values;
  }

  std::size_t rank_;
  FieldSpec spec_;
  ElementType element_;
  OptionsReference reference_;
  TestLayout layout_;
  mutable std::vector<std::byte> bytes_;
  std::shared_ptr<std::byte> elsewhere_;
  decltype(TrialMemory::copy) copy_;
  AnyField field_;
  std::vector<Exact> before_;
  std::vector<Exact> after_;
};

bool has_a_minus(const FieldCase& field) {
  int least = 1;
  for (const Walls::OneSide* side : {&field.spec.walls.low, &field.spec.walls.high}) {
    for (const Wall& wall : side->rules)
      least = wall.signs.empty() ? least : std::min(least, std::ranges::min(wall.signs));
  }
  return least < 0 || std::ranges::any_of(field.spec.factors, [](Exact factor) { return factor.real() < 0; });
}

void try_call(Halo& halo, std::vector<Subject>& subjects, const HaloSpec& spec,
              std::optional<Reduction> how) {
  std::vector<AnyField> fields;
  for (Subject& subject : subjects) {
    subject.reset();
    fields.push_back(subject.field());
  }
  how ? halo.accumulate(*how, fields) : halo.exchange(fields);
  for (Subject& subject : subjects) {
    subject.expect_done();
    subject.reset();
  }

  PendingExchange pending = how ? halo.start_accumulate(*how, fields) : halo.start(fields);
  std::int64_t cells = pending.interior().volume();
  for (const LocalBox& rim : pending.rims()) cells += rim.volume();
  EXPECT_EQ(cells, fields[0].grid().owned().volume());
  for (const AnyField& field : fields) {
    std::vector<LocalBox> parts{field.local(pending.interior())};
    for (const LocalBox& rim : pending.rims()) parts.push_back(field.local(rim));
    std::int64_t points = 0;
    for (const LocalBox& part : parts) points += part.volume();
    EXPECT_EQ(points, field.local().volume());
    for (const LocalIndex& point : field.local())
      ASSERT_TRUE(std::ranges::any_of(parts, [&](const LocalBox& part) { return part.contains(point); }));
  }
  for (const Subject& subject : subjects)
    EXPECT_TRUE(subject.is_done_within(subject.reach_of(pending.interior(), how ? nullptr : &spec.layers)))
        << "in the interior";
  while (!pending.test()) {
  }
  for (const Subject& subject : subjects) subject.expect_done();
}

}  // namespace

void try_options(const Comm& comm, const OptionsCase& problem, const TrialMemory& memory) {
  SCOPED_TRACE(describe(problem.base));
  const Grid grid(comm, problem.base.grid);
  std::vector<Box> cells(static_cast<std::size_t>(comm.size()));
  for (std::size_t rank = 0; rank < cells.size(); ++rank) cells[rank] = grid.owned(static_cast<int>(rank));
  std::vector<Subject> subjects;
  std::vector<AnyField> fields;
  fields.reserve(problem.elements.size());
  for (std::size_t number = 0; number < problem.elements.size(); ++number)
    fields.push_back(subjects.emplace_back(grid, problem, number, cells, memory).field());

  HaloSpec in_stages = problem.halo;
  in_stages.corners = Corners::axis_by_axis;
  std::array halos{Halo(problem.halo, fields), Halo(in_stages, fields)};
  for (Halo& halo : halos) {
    if (memory.stream != nullptr) halo.set_stream(memory.stream);
  }
  std::vector<std::optional<Reduction>> calls{std::nullopt, Reduction::sum};
  if (std::ranges::count(problem.elements, ElementType::Kind::complex, &ElementType::kind) == 0)
    calls.emplace_back(grid.volume() % 2 == 0 ? Reduction::min : Reduction::max);
  for (const std::optional<Reduction> how : calls) {
    for (Subject& subject : subjects) subject.aim_at(how);
    for (Halo& halo : halos) {
      SCOPED_TRACE(testing::Message() << "call " << (how ? static_cast<int>(*how) : -1)
                                      << (&halo == halos.data() ? "" : ", axis by axis"));
      if (how > Reduction::sum && &halo != halos.data() &&
          std::ranges::any_of(problem.base.fields, has_a_minus)) {
        EXPECT_REFUSED(halo.accumulate(*how, fields), "changes sign", "Corners::direct");
      } else {
        try_call(halo, subjects, problem.halo, how);
      }
    }
  }
}

}  // namespace haloport::test
