/* The heat equation on a square whose edge is held at zero. Built by a plain C compiler. */
#include <gpurt/gpurt.h>
#include <math.h>
#include <stdio.h>

static const char* const source =
    "double wave(int i, int n) { return sin(M_PI * i / (n + 1)); }\n"
    "GPURT_KERNEL void start(int i, int j, int n, double* u) { u[j * (n + 2) + i] = wave(i, n) * wave(j, n); "
    "}\n"
    "GPURT_KERNEL void step(int i, int j, int n, const double* u, double* next) {\n"
    "  const int row = n + 2, at = j * row + i;\n"
    "  next[at] = u[at] + 0.2 * (u[at - 1] + u[at + 1] + u[at - row] + u[at + row] - 4 * u[at]);\n"
    "}\n"
    "GPURT_KERNEL double value(size_t i, const double* u) { return u[i]; }\n";

int main(void) {
  enum { N = 127, Points = (N + 2) * (N + 2), Steps = 500 };
  const int64_t begin[2] = {1, 1}, end[2] = {N + 1, N + 1};
  gpurt_kernel *start, *step, *value;
  gpurt_stream* stream;
  void* fields[2];
  GPURT_CHECK(gpurt_kernel_create(&start, source, "start", NULL));
  GPURT_CHECK(gpurt_kernel_create(&step, source, "step", NULL));
  GPURT_CHECK(gpurt_kernel_create(&value, source, "value", NULL));
  GPURT_CHECK(gpurt_stream_create(&stream));
  for (int k = 0; k < 2; ++k) {
    GPURT_CHECK(gpurt_mem_alloc(&fields[k], Points * sizeof(double)));
    GPURT_CHECK(gpurt_mem_fill(fields[k], 0, Points * sizeof(double)));
  }

  const gpurt_arg first[] = {gpurt_arg_i32(N), gpurt_arg_ptr_f64(fields[0])};
  GPURT_CHECK(gpurt_kernel_launch_box(start, 2, begin, end, first, 2, stream));
  for (int t = 0; t < Steps; ++t) {
    const gpurt_arg args[] = {gpurt_arg_i32(N), gpurt_arg_ptr_f64(fields[t % 2]),
                              gpurt_arg_ptr_f64(fields[1 - t % 2])};
    GPURT_CHECK(gpurt_kernel_launch_box(step, 2, begin, end, args, 3, stream));
  }
  double peak = 0;
  const gpurt_arg last = gpurt_arg_ptr_f64(fields[Steps % 2]);
  GPURT_CHECK(gpurt_kernel_reduce(value, Points, &last, 1, GPURT_REDUCE_MAX, &peak, GPURT_TYPE_F64, stream));

  /* This wave keeps its shape, and shrinks by a known factor in each step. */
  const double expected = pow(1 - 0.8 * (1 - cos(acos(-1) / (N + 1))), Steps);
  printf("peak %.12f, expected %.12f, on %s\n", peak, expected, gpurt_backend_name());

  for (int k = 0; k < 2; ++k) GPURT_CHECK(gpurt_mem_free(fields[k]));
  GPURT_CHECK(gpurt_stream_destroy(stream));
  GPURT_CHECK(gpurt_kernel_destroy(start));
  GPURT_CHECK(gpurt_kernel_destroy(step));
  GPURT_CHECK(gpurt_kernel_destroy(value));
  return fabs(peak - expected) < 1e-12 ? 0 : 1;
}
