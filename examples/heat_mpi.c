/* The heat equation with its first index divided among MPI ranks, each on its own GPU. Prints a checksum. */
#include <gpurt/gpurt.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>

static const char* const source =
    "using Field = gpurt::View<double, 2>;\n"
    "GPURT_KERNEL void start(int64_t i, int64_t j, Field u) { u(i, j) = (i * i + 7 * j) % 13; }\n"
    "GPURT_KERNEL void step(int64_t i, int64_t j, Field u, Field next) {\n"
    "  next(i, j) = u(i, j) + 0.2 * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) - 4 * u(i, j));\n"
    "}\n"
    "GPURT_KERNEL uint64_t weigh(int64_t i, int64_t j, Field u) {\n"
    "  return uint64_t(1e15 * u(i, j)) * (i + 999 * j);\n"
    "}\n";

enum { N = 250, Steps = 200 };

/* One rank's failure must end them all. */
static void abortAllRanks(const gpurt_failure* failure) {
  fprintf(stderr, "%s\n", failure->message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Sends the face at one value of i, and receives the one at another. A face's elements lie apart, so a copy
 * packs them. It goes through the host, so that any MPI will do. */
static void shiftFace(const gpurt_view* u, int64_t sent, int to, int64_t received, int from) {
  double message[N + 2];
  gpurt_view packed, face;
  GPURT_CHECK(gpurt_view_wrap(&packed, message, GPURT_TYPE_F64, 1, &u->begin[1], &u->end[1], NULL));
  GPURT_CHECK(gpurt_view_slice(&face, u, 0, sent));
  GPURT_CHECK(gpurt_view_copy(&packed, &face, NULL));
  MPI_Sendrecv_replace(message, N + 2, MPI_DOUBLE, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  GPURT_CHECK(gpurt_view_slice(&face, u, 0, received));
  if (from != MPI_PROC_NULL) GPURT_CHECK(gpurt_view_copy(&face, &packed, NULL));
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  gpurt_set_failure_handler(abortAllRanks);
  GPURT_CHECK(gpurt_bind_local_rank(NULL));

  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL, right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  const int64_t first = 1 + N * rank / ranks, last = N * (rank + 1) / ranks;
  const int64_t begin[] = {first, 1}, end[] = {last + 1, N + 1};
  const int64_t edge[] = {first - 1, 0}, pastEdge[] = {last + 2, N + 2};
  const double zero = 0;
  gpurt_kernel *start, *step, *weigh;
  GPURT_CHECK(gpurt_kernel_create(&start, source, "start", NULL));
  GPURT_CHECK(gpurt_kernel_create(&step, source, "step", NULL));
  GPURT_CHECK(gpurt_kernel_create(&weigh, source, "weigh", NULL));
  gpurt_view u[2];
  for (int k = 0; k < 2; ++k) {
    GPURT_CHECK(gpurt_view_alloc(&u[k], GPURT_TYPE_F64, 2, edge, pastEdge, "u"));
    GPURT_CHECK(gpurt_view_fill(&u[k], &zero, NULL));
  }

  const gpurt_arg args[] = {gpurt_arg_view(&u[0]), gpurt_arg_view(&u[1]), gpurt_arg_view(&u[0])};
  GPURT_CHECK(gpurt_kernel_launch_box(start, 2, begin, end, args, 1, NULL));
  for (int t = 0; t < Steps; ++t) {
    shiftFace(&u[t % 2], first, left, last + 1, right);
    shiftFace(&u[t % 2], last, right, first - 1, left);
    GPURT_CHECK(gpurt_kernel_launch_box(step, 2, begin, end, &args[t % 2], 2, NULL));
  }

  const gpurt_reduction sum = GPURT_REDUCE_SUM;
  uint64_t own = 0, checksum = 0;
  GPURT_CHECK(gpurt_kernel_reduce_box(weigh, 2, begin, end, &args[Steps % 2], 1, &sum, 1, &own,
                                      GPURT_TYPE_U64, NULL));
  MPI_Reduce(&own, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum %016" PRIx64 " on %s\n", checksum, gpurt_backend_name());

  for (int k = 0; k < 2; ++k) GPURT_CHECK(gpurt_mem_free(u[k].data));
  GPURT_CHECK(gpurt_kernel_destroy(start));
  GPURT_CHECK(gpurt_kernel_destroy(step));
  GPURT_CHECK(gpurt_kernel_destroy(weigh));
  MPI_Finalize();
  return 0;
}
