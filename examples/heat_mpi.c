/* The heat equation with its rows divided among MPI ranks, each on its own GPU. Prints a checksum of the
 * field. */
#include <gpurt/gpurt.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>

static const char* const source =
    "GPURT_KERNEL void start(int i, int j, int row, int above, double* u) {\n"
    "  u[j * row + i] = (i * i + 7 * (above + j)) % 13;\n"
    "}\n"
    "GPURT_KERNEL void step(int i, int j, int row, const double* u, double* next) {\n"
    "  const int at = j * row + i;\n"
    "  next[at] = u[at] + 0.2 * (u[at - 1] + u[at + 1] + u[at - row] + u[at + row] - 4 * u[at]);\n"
    "}\n"
    "GPURT_KERNEL uint64_t weigh(size_t i, int before, const uint64_t* bits) { return bits[i] * (2 * (before "
    "+ i) + 1); }\n";

enum { N = 250, Row = N + 2, Steps = 200 };

/* One rank's failure must end them all. */
static void abortAllRanks(const gpurt_failure* failure) {
  fprintf(stderr, "%s\n", failure->message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Through the host, so that any MPI will do. A GPU-aware one could take the device pointers directly. */
static void shiftRow(const double* sent, int to, double* received, int from) {
  double row[Row];
  GPURT_CHECK(gpurt_memcpy(row, sent, sizeof row, GPURT_MEMCPY_DEVICE_TO_HOST));
  MPI_Sendrecv_replace(row, Row, MPI_DOUBLE, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (from != MPI_PROC_NULL)
    GPURT_CHECK(gpurt_memcpy(received, row, sizeof row, GPURT_MEMCPY_HOST_TO_DEVICE));
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  gpurt_set_failure_handler(abortAllRanks);
  GPURT_CHECK(gpurt_bind_local_rank(NULL));

  const int above = N * rank / ranks;
  const size_t rows = (size_t)(N * (rank + 1) / ranks - above);
  const int up = rank > 0 ? rank - 1 : MPI_PROC_NULL, down = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  const int64_t begin[2] = {1, 1}, end[2] = {N + 1, (int64_t)rows + 1};
  gpurt_kernel *start, *step, *weigh;
  void* fields[2];
  GPURT_CHECK(gpurt_kernel_create(&start, source, "start", NULL));
  GPURT_CHECK(gpurt_kernel_create(&step, source, "step", NULL));
  GPURT_CHECK(gpurt_kernel_create(&weigh, source, "weigh", NULL));
  for (int k = 0; k < 2; ++k) {
    GPURT_CHECK(gpurt_mem_alloc(&fields[k], (rows + 2) * Row * sizeof(double)));
    GPURT_CHECK(gpurt_mem_fill(fields[k], 0, (rows + 2) * Row * sizeof(double)));
  }

  const gpurt_arg first[] = {gpurt_arg_i32(Row), gpurt_arg_i32(above), gpurt_arg_ptr_f64(fields[0])};
  GPURT_CHECK(gpurt_kernel_launch_box(start, 2, begin, end, first, 3, NULL));
  for (int t = 0; t < Steps; ++t) {
    double* u = fields[t % 2];
    shiftRow(u + Row, up, u + (rows + 1) * Row, down);
    shiftRow(u + rows * Row, down, u, up);
    const gpurt_arg args[] = {gpurt_arg_i32(Row), gpurt_arg_ptr_f64(u), gpurt_arg_ptr_f64(fields[1 - t % 2])};
    GPURT_CHECK(gpurt_kernel_launch_box(step, 2, begin, end, args, 3, NULL));
  }

  uint64_t own = 0, checksum = 0;
  const gpurt_arg last[] = {gpurt_arg_i32(above * Row), gpurt_arg_ptr((double*)fields[Steps % 2] + Row)};
  GPURT_CHECK(gpurt_kernel_reduce(weigh, rows * Row, last, 2, GPURT_REDUCE_SUM, &own, GPURT_TYPE_U64, NULL));
  MPI_Reduce(&own, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum %016" PRIx64 " on %s\n", checksum, gpurt_backend_name());

  for (int k = 0; k < 2; ++k) GPURT_CHECK(gpurt_mem_free(fields[k]));
  GPURT_CHECK(gpurt_kernel_destroy(start));
  GPURT_CHECK(gpurt_kernel_destroy(step));
  GPURT_CHECK(gpurt_kernel_destroy(weigh));
  MPI_Finalize();
  return 0;
}
