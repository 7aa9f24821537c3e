// The C tests' assertions, which end the job.
#ifndef CHECK_H
#define CHECK_H

#include <haloport.h>

#define EXPECT(holds) expect(holds, #holds, __FILE__, __LINE__)
#define OK(call) expect((call) == HALOPORT_OK, #call, __FILE__, __LINE__)
#define REFUSED(call, words) expect(refused(call, words), #call " refused with " words, __FILE__, __LINE__)

void expect(int holds, const char* what, const char* file, int line);
int refused(haloport_status status, const char* words);

int rank_in(const haloport_comm* comm);
int size_of(const haloport_comm* comm);

void test_collectives(const haloport_comm* world);
void test_grids(const haloport_comm* world);
void test_halos(const haloport_comm* world);
void test_columns(const haloport_comm* world);
void test_files(const haloport_comm* world);
void test_spectra(const haloport_comm* world);
void test_meshes(const haloport_comm* world);
void test_blocks(const haloport_comm* world);
void test_particles(const haloport_comm* world);
void test_ports(const haloport_comm* world);
void test_matrices(const haloport_comm* world, int with_blas);

#endif
