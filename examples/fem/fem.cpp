// Poisson's equation on a ring, by linear finite elements on irregular meshes and conjugate gradients.
// Usage: fem [--layers=12] [--picture=fem.svg]
#include "common/arguments.hpp"
#include "common/output.hpp"
#include "common/picture.hpp"
#include "stiffness.hpp"

#include <cmath>
#include <cstdio>

namespace hp = haloport;

namespace {

// Minus its Laplacian is 13 times itself.
double solution(const Point& at) { return std::sin(3 * at[0]) * std::cos(2 * at[1]); }

void add_times(Vector& to, double factor, const Vector& from) {
  for (std::int64_t entry = 0; entry < to.size(); ++entry) to(entry) += factor * from(entry);
}

// Improves `u`, and keeps its values on the boundary, where `load` is 0. Returns the iterations.
int conjugate_gradients(Stiffness& matrix, const Vector& load, Vector& u) {
  Vector product(matrix.nodes());
  matrix.apply(u, product);
  Vector residual = load;
  add_times(residual, -1, product);
  Vector direction = residual;
  double squares = hp::exact_dot(residual, residual);
  int iterations = 0;
  for (const double enough = 1e-22 * squares; squares > enough; ++iterations) {
    matrix.apply(direction, product);
    const double step = squares / hp::exact_dot(direction, product);
    add_times(u, step, direction);
    add_times(residual, -step, product);
    const double before = std::exchange(squares, hp::exact_dot(residual, residual));
    for (std::int64_t entry = 0; entry < u.size(); ++entry)
      direction(entry) = residual(entry) + squares / before * direction(entry);
  }
  return iterations;
}

void draw(Picture& picture, const Mesh& mesh, const std::vector<int>& ranks, const Vector& u) {
  const std::vector<double> by_id = hp::gather(u);
  std::vector<Patch> parts;
  std::vector<Patch> values;
  for (std::size_t number = 0; number < mesh.triangles.size() && !by_id.empty(); ++number) {
    Patch patch;
    for (std::size_t i = 0; i < 3; ++i) {
      const auto node = static_cast<std::size_t>(mesh.triangles[number][i]);
      patch.corners[i] = mesh.nodes[node];
      patch.value += by_id[node] / 3;
    }
    values.push_back(patch);
    parts.push_back({patch.corners, static_cast<double>(ranks[number])});
  }
  picture.add_mesh("the ranks' parts", parts, true);
  picture.add_mesh("the solution", values, false);
}

// Returns the root of the mean square error.
double solve(const hp::Comm& world, int layers, Picture* picture) {
  const Mesh mesh(layers);
  const std::vector<int> ranks = partition(world, mesh);
  Stiffness matrix(world, mesh, ranks);
  const Vector areas = matrix.areas();
  Vector exact(matrix.nodes());
  exact.fill([&](const hp::Index& id) { return solution(mesh.nodes[static_cast<std::size_t>(id[0])]); });

  Vector u(matrix.nodes());
  Vector load(matrix.nodes());
  for (std::int64_t entry = 0; const std::int64_t id : matrix.nodes().ids()) {
    if (mesh.on_boundary[static_cast<std::size_t>(id)]) {
      u(entry) = exact(entry);
    } else {
      load(entry) = 13 * exact(entry) * areas(entry);
    }
    ++entry;
  }
  const int iterations = conjugate_gradients(matrix, load, u);
  if (picture != nullptr) draw(*picture, mesh, ranks, u);

  Vector squares(matrix.nodes());
  for (std::int64_t entry = 0; entry < u.size(); ++entry)
    squares(entry) = std::pow(u(entry) - exact(entry), 2);
  const double error = std::sqrt(hp::exact_dot(squares, areas) / hp::exact_sum(areas));
  say(world, "%7zu nodes: error %.4e after %d iterations\n", mesh.nodes.size(), error, iterations);
  return error;
}

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  const hp::Comm world = session.world();
  Arguments arguments(argc, argv, "--layers=12 --picture=fem.svg");
  const int layers = arguments.whole("--layers", 12, 4, 100);
  const std::string path = arguments.path("--picture", "fem.svg");
  arguments.refuse_others();

  Picture picture(world);
  const double coarse = solve(world, layers, &picture);
  solve(world, 2 * layers, nullptr);
  const double fine = solve(world, 4 * layers, nullptr);
  say(world, "order of convergence: %.2f\n", std::log2(coarse / fine) / 2);
  picture.write(path, "Poisson's equation by finite elements, on the coarsest mesh");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
