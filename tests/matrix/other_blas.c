/* A library whose routines have a BLAS's names, and which Haloport must never call. */
#include <stdlib.h>

void sgemm_(void) { abort(); }
void dgemm_(void) { abort(); }
void cgemm_(void) { abort(); }
void zgemm_(void) { abort(); }

#ifndef SANITIZED
/* What OpenBLAS and the reference BLAS call within themselves. */
void blas_memory_alloc(void) { abort(); }
void lsame_(void) { abort(); }
#endif
