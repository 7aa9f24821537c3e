// Stands in for the host's: the declarations that its folder MPI/ has to define.
#ifndef HOST_COMMUNICATOR_H
#define HOST_COMMUNICATOR_H

#include <complex>
#include <cstdlib>
#include <string>
#include <vector>

using dcomplex = std::complex<double>;
class Channel;

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define HOST_CALLS_FOR_ANY(T)                       \
  static int broadcast(int, T*, int);               \
  static int exchange(int, T*, T*, int, int, int);  \
  static int send_1to1(int, T*, T*, int, int, int); \
  static int reduce_sum(int, T*, T*, int = 0)

#define HOST_CALLS_FOR_ORDERED(T)              \
  HOST_CALLS_FOR_ANY(T);                       \
  static int reduce_max(int, T*, T*, int = 0); \
  static int reduce_min(int, T*, T*, int = 0)

#define HOST_CALLS_FOR_REAL(T) \
  HOST_CALLS_FOR_ORDERED(T);   \
  static T reduce_sum(T);      \
  static T reduce_max(T);      \
  static T reduce_min(T)
// NOLINTEND(bugprone-macro-parentheses)

struct Communicator {
  static int init(int*, char***);
  static int finalize();
  static void abort();
  static int setup(const std::vector<int>&, std::vector<int>&, int = 1);
  static int setup(int = 1);

  static int self_global();
  static int world_id();
  static int sync_global();
  static int self();
  static int nodeid() { return self(); }
  static int size();
  static bool is_primary();
  static bool is_primary_master();
  static int ipe(int);
  static int npe(int);
  static int grid_rank(int*, const int*);
  static int grid_coord(int*, int);
  static int grid_dims(int*);
  static int sync();
  static int sync_usleep();

  HOST_CALLS_FOR_REAL(double);
  HOST_CALLS_FOR_REAL(float);
  HOST_CALLS_FOR_ORDERED(int);
  HOST_CALLS_FOR_ANY(dcomplex);
  static dcomplex reduce_sum(dcomplex);
  static int broadcast(int, std::string&, int);

  static Channel* send_init(int, int, int);
  static Channel* send_init(int, int, int, void*);
  static Channel* recv_init(int, int, int);
  static Channel* recv_init(int, int, int, void*);

  struct Base {
    static int broadcast(size_t, void*, int);
    static int exchange(size_t, void*, void*, int, int, int);
    static int send_1to1(size_t, void*, void*, int, int, int);
  };

  static double get_time();
  static int status();
};

#endif
