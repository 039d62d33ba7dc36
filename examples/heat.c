/* The heat equation on a square whose edge is held at zero. Built by a plain C compiler. */
#include <gpurt/gpurt.h>
#include <math.h>
#include <stdio.h>

static const char* const source =
    "using Field = gpurt::View<double, 2>;\n"
    "GPURT_KERNEL void start(int64_t i, int64_t j, double h, Field u) { u(i, j) = sin(h*i) * sin(h*j); }\n"
    "GPURT_KERNEL void step(int64_t i, int64_t j, Field u, Field next) {\n"
    "  next(i, j) = u(i, j) + 0.2 * (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) - 4 * u(i, j));\n"
    "}\n"
    "GPURT_KERNEL double maxOf(int64_t i, int64_t j, Field u) { return u(i, j); }\n";

int main(void) {
  enum { N = 127, Steps = 500 };
  const int64_t begin[] = {1, 1}, end[] = {N + 1, N + 1}, edge[] = {0, 0}, pastEdge[] = {N + 2, N + 2};
  const double h = acos(-1) / (N + 1), zero = 0;
  gpurt_kernel *start, *step, *maxOf;
  GPURT_CHECK(gpurt_kernel_create(&start, source, "start", NULL));
  GPURT_CHECK(gpurt_kernel_create(&step, source, "step", NULL));
  GPURT_CHECK(gpurt_kernel_create(&maxOf, source, "maxOf", NULL));
  gpurt_view u[2];
  for (int k = 0; k < 2; ++k) {
    GPURT_CHECK(gpurt_view_alloc(&u[k], GPURT_TYPE_F64, 2, edge, pastEdge, "u"));
    GPURT_CHECK(gpurt_view_fill(&u[k], &zero, NULL));
  }

  const gpurt_arg args[] = {gpurt_arg_f64(h), gpurt_arg_view(&u[0]), gpurt_arg_view(&u[1]),
                            gpurt_arg_view(&u[0])};
  GPURT_CHECK(gpurt_kernel_launch_box(start, 2, begin, end, args, 2, NULL));
  /* Inside a batch the launches do not wait, and a GPU replays them as a graph. */
  gpurt_batch* batch;
  GPURT_CHECK(gpurt_batch_create(&batch));
  GPURT_CHECK(gpurt_batch_begin(batch, NULL));
  for (int t = 0; t < Steps; ++t)
    GPURT_CHECK(gpurt_kernel_launch_box(step, 2, begin, end, &args[1 + t % 2], 2, NULL));
  GPURT_CHECK(gpurt_batch_end(batch));
  GPURT_CHECK(gpurt_batch_destroy(batch));
  const gpurt_reduction max = GPURT_REDUCE_MAX;
  double peak = 0;
  GPURT_CHECK(gpurt_kernel_reduce_box(maxOf, 2, begin, end, &args[1 + Steps % 2], 1, &max, 1, &peak,
                                      GPURT_TYPE_F64, NULL));

  /* This wave keeps its shape, and shrinks by a known factor in each step. */
  const double expected = pow(1 - 0.8 * (1 - cos(h)), Steps);
  printf("peak %.12f, expected %.12f, on %s\n", peak, expected, gpurt_backend_name());

  for (int k = 0; k < 2; ++k) GPURT_CHECK(gpurt_mem_free(u[k].data));
  GPURT_CHECK(gpurt_kernel_destroy(start));
  GPURT_CHECK(gpurt_kernel_destroy(step));
  GPURT_CHECK(gpurt_kernel_destroy(maxOf));
  return fabs(peak - expected) < 1e-12 ? 0 : 1;
}
