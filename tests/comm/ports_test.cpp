#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <numeric>
#include <sstream>

namespace haloport::test {
namespace {

std::vector<std::uint64_t> port_message(int rank, int port, int round, std::int64_t capacity) {
  Random random(static_cast<std::uint64_t>((rank * 10000 + port) * 100 + round));
  std::vector<std::uint64_t> values(
      static_cast<std::size_t>(random.pick<std::int64_t>({0, capacity, random.between(0, capacity)})));
  for (std::uint64_t& value : values) value = random.bits();
  return values;
}

// Every port sends its own count of its own values, and each rank receives in its own order.
void trade(const Comm& comm, Ports<std::uint64_t>& ports, const std::vector<Wire>& wires) {
  ASSERT_EQ(ports.size(), std::ssize(wires));
  std::vector<int> order(wires.size());
  std::iota(order.begin(), order.end(), 0);
  Random random(static_cast<std::uint64_t>(comm.rank()));
  for (int round = 0; round < 4; ++round) {
    random.shuffle(order);
    for (const int p : order) {
      const std::vector<std::uint64_t> values = port_message(comm.rank(), p, round, ports[p].capacity());
      std::copy(values.begin(), values.end(), ports[p].buffer().begin());
      ports[p].send(std::ssize(values));
    }
    random.shuffle(order);
    for (const int next : order) {
      const int p = round % 2 == 0 ? next : ports.wait_any();
      const Wire wire = wires[static_cast<std::size_t>(p)];
      const std::span<std::uint64_t> got = ports[p].receive();
      if (wire.rank == no_rank) {
        EXPECT_TRUE(got.empty());
        continue;
      }
      EXPECT_EQ(std::vector(got.begin(), got.end()),
                port_message(wire.rank, wire.port, round, ports[p].capacity()));
      EXPECT_EQ(ports[p].route(), expected_route(comm.rank(), wire.rank));
    }
  }
}

TEST(Ports, Ring) {
  on_any_ranks([](const Comm& comm) {
    for (const std::int64_t capacity : {0, 1, 700, 40000}) {
      Ports<std::uint64_t> ports = ring<std::uint64_t>(comm, capacity);
      trade(comm, ports,
            {{(comm.rank() + comm.size() - 1) % comm.size(), 1}, {(comm.rank() + 1) % comm.size(), 0}});
    }
  });
}

TEST(Ports, TorusWithExtentsOfOneAndTwo) {
  on_ranks({1, 2, 4, 6, 8}, [](const Comm& comm) {
    const int p = comm.size() > 1 ? 2 : 1;
    const int q = comm.size() / p;
    const int i = comm.rank() / q;
    const int j = comm.rank() % q;
    Ports<std::uint64_t> ports = torus<std::uint64_t>(ProcessGrid(comm, {.ranks = {p, 1, q}}), 9);
    const int across = (i + 1) % p * q + j;
    trade(comm, ports,
          {{across, 1},
           {across, 0},
           {comm.rank(), 3},
           {comm.rank(), 2},
           {i * q + (j + q - 1) % q, 5},
           {i * q + (j + 1) % q, 4}});
  });
}

TEST(Ports, Fan) {
  on_ranks({1, 2, 5}, [](const Comm& comm) {
    const int root = comm.size() / 2;
    std::vector<Wire> wires;
    for (int rank = 0; rank < comm.size(); ++rank) {
      if (comm.rank() == root && rank != root) wires.push_back({rank, 0});
    }
    if (comm.rank() != root) wires.push_back({root, comm.rank() - (comm.rank() > root ? 1 : 0)});
    Ports<std::uint64_t> ports = fan<std::uint64_t>(comm, 20, root);
    trade(comm, ports, wires);
  });
}

std::vector<Wire> random_wires(const Comm& comm, int edges) {
  Random random(static_cast<std::uint64_t>(edges));
  std::vector<std::vector<Wire>> all(static_cast<std::size_t>(comm.size()));
  const auto add_port = [&] {
    const auto rank = static_cast<int>(random.between(0, comm.size() - 1));
    all[static_cast<std::size_t>(rank)].emplace_back();
    return Wire{rank, static_cast<int>(all[static_cast<std::size_t>(rank)].size()) - 1};
  };
  const auto wire_of = [&](const Wire& end) -> Wire& {
    return all[static_cast<std::size_t>(end.rank)][static_cast<std::size_t>(end.port)];
  };
  for (int edge = 0; edge < edges; ++edge) {
    const Wire a = add_port();
    if (random.one_in(10)) continue;
    const Wire b = random.one_in(10) ? a : add_port();
    wire_of(a) = b;
    wire_of(b) = a;
  }
  return all[static_cast<std::size_t>(comm.rank())];
}

TEST(Ports, RandomGraphsWithLoopsAndDeadEnds) {
  on_any_ranks([](const Comm& comm) {
    for (const int edges : {3, 40}) {
      const std::vector<Wire> wires = random_wires(comm, edges);
      Ports<std::uint64_t> ports(comm, 50, wires);
      trade(comm, ports, wires);
    }
  });
}

TEST(Ports, ThousandsBetweenTwoRanks) {
  on_ranks({2}, [](const Comm& comm) {
    std::vector<Wire> wires(4096);
    for (int port = 0; port < 4096; ++port)
      wires[static_cast<std::size_t>(port)] = {1 - comm.rank(), 4095 - port};
    Ports<std::uint64_t> ports(comm, 2, wires);
    trade(comm, ports, wires);
  });
}

TEST(Ports, SendingWithoutRewritingEchoes) {
  struct alignas(256) Wide {
    int rank;
  };
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    Ports<Wide> ports = ring<Wide>(comm, 3);
    for (Port<Wide>& port : ports) port.buffer()[2].rank = 100 + comm.rank();
    for (int round = 0; round < 2; ++round) {
      for (Port<Wide>& port : ports) port.send(3);
      for (Port<Wide>& port : ports) {
        while (!port.test()) {
        }
        const std::span<Wide> got = port.receive();
        EXPECT_EQ(got[2].rank, 100 + (round == 0 ? port.peer().rank : comm.rank()));
        EXPECT_EQ(got.data(), port.buffer().data());
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(got.data()) % 256, 0U);
      }
    }
  });
}

TEST(Ports, MessagesOfDroppedPortsNeverReachLaterOnes) {
  on_ranks({2, 3}, [](const Comm& comm) {
    for (int round = 0; round < 24; ++round) {
      {
        Ports<std::uint64_t> dropped = ring<std::uint64_t>(comm, round % 2 == 0 ? 4 : 20000);
        if ((round >> (1 + comm.rank()) & 1) != 0) dropped[round % 3 % 2].send(dropped[0].capacity());
      }
      Ports<std::uint64_t> ports = ring<std::uint64_t>(comm, 4);
      trade(comm, ports, {ports[0].peer(), ports[1].peer()});
    }
  });
}

TEST(Ports, PrintTheirState) {
  on_ranks({1}, [](const Comm& comm) {
    Ports<int> ports = ring<int>(comm, 16);
    ports[1].send(2);
    std::ostringstream text;
    text << ports[1];
    EXPECT_EQ(text.str(),
              "port 1 of rank 0 to port 0 of rank 0 (self): absent, capacity 16, sent 1, received 0");
    EXPECT_EQ(ports.describe(), ports[0].describe() + "\n" + text.str() + "\n");
  });
}

TEST(Ports, RefuseMisuseAndKeepTheirData) {
  on_ranks({1, 2}, [](const Comm& comm) {
    Ports<int> ports = ring<int>(comm, 4);
    ports[0].buffer()[0] = 7 + comm.rank();
    EXPECT_REFUSED(ports[0].send(5), "count 5", "capacity is 4");
    EXPECT_REFUSED(ports[0].send(-1), "count -1");
    EXPECT_REFUSED(ports[0].receive(), "call send first");
    EXPECT_REFUSED(ports[0].test(), "call send first");
    EXPECT_REFUSED(ports.wait_any(), "for ever");
    EXPECT_REFUSED(ports[2], "no port 2");
    EXPECT_REFUSED(Port<int>().send(0), "Port is empty");
    ports[0].send(1);
    EXPECT_REFUSED(ports[0].send(1), "sent already");
    EXPECT_REFUSED(ports[0].buffer(), "call receive first");
    if (comm.size() == 1) {
      EXPECT_REFUSED(ports[0].receive(), "for ever", "send on port 1");
    }
    ports[1].send(0);
    EXPECT_EQ(ports[1].receive()[0], 7 + ports[1].peer().rank);
  });
}

TEST(Ports, AWrongGraphIsAnErrorOnEveryRank) {
  on_ranks({3}, [](const Comm& comm) {
    const auto make = [&](const std::vector<std::vector<Wire>>& all) {
      return Ports<int>(comm, 1, all[static_cast<std::size_t>(comm.rank())]);
    };
    EXPECT_REFUSED(make({{{1, 0}}, {{2, 0}}, {{0, 0}}}),
                   "port 0 of rank 0 leads to port 0 of rank 1, which leads to port 0 of rank 2");
    EXPECT_REFUSED(make({{}, {{2, 4}}, {}}), "port 4 of rank 2, which does not exist");
    EXPECT_REFUSED(make({{}, {{1, 1}}, {}}), "port 1 of rank 1, which does not exist");
    EXPECT_REFUSED(make({{}, {}, {{3, 0}}}), "rank 3 is not among the 3 ranks", "on rank 2");
    EXPECT_REFUSED(ring<int>(comm, 4 + comm.rank()), "capacity is 5 on rank 1 but 4 on rank 0");
    EXPECT_REFUSED(ring<int>(comm, -1), "capacity is -1");
    EXPECT_REFUSED(fan<int>(comm, 1, comm.rank()), "root is 1 on rank 1");
    EXPECT_REFUSED(fan<int>(comm, 1, 3), "root 3");
  });
}

}  // namespace
}  // namespace haloport::test
