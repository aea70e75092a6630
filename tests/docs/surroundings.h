/* What the manual's fragments take for granted: the headers, and the reader's own names. */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <tmr/profile.h>
#include <tmr/sweep.h>
#include <tmr/tool.h>

extern int argc, rows, n;
extern char **argv;
extern double r, sum, *grid;
extern uint64_t request;
extern size_t count;

void launch_work(void);
double relax(int row);
void solve(double *grid);
void work(void);

#ifdef __CUDACC__
__global__ void scale(float *x, size_t count);
#endif
