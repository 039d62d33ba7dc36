// One mistake for each name on the command line, for checked mode to find. See checked.sh.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <gpurt/gpurt.hpp>
#include <string>

struct Store {
  float* values;
  std::ptrdiff_t shift;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const {
    values[static_cast<std::ptrdiff_t>(i) + shift] = 1;
  }
};

struct AddPrevious {
  float* values;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { values[i + 1] += values[i]; }
};

struct Same {
  GPURT_HOST_DEVICE float operator()(float value) const { return value; }
};

namespace {

gpurt::Pool freedByItsDestructor(gpurt::memoryResource());

gpurt::Buffer<float> labelled(std::size_t count) {
  gpurt::Buffer<float> buffer(count);
  GPURT_CHECK(gpurt::memSetLabel(buffer.data(), "pressure"));
  return buffer;
}

void faultOutsideGpurt() {
  volatile auto nowhere = std::uintptr_t{8};
  *reinterpret_cast<volatile int*>(nowhere) = 0;
}

gpurt::Error passToKernel(const float* values) {
  gpurt_kernel* kernel = nullptr;
  GPURT_CHECK(gpurt_kernel_create(&kernel, "void f(int i, float* x) { x[i] = 0; }", "f", nullptr));
  const gpurt_arg argument = gpurt_arg_ptr_f32(values);
  return gpurt_kernel_launch(kernel, 1, &argument, 1, nullptr);
}

}  // namespace

void storeByLambda(float* values) {
  gpurt::parallelFor(1, [=] GPURT_HOST_DEVICE(std::size_t i) { values[i] = 1; });
}

int main(int argc, char** argv) {
  const std::string bug = argc > 1 ? argv[1] : "";
  if (bug == "own-handler") std::signal(SIGSEGV, [](int) { _exit(7); });
  gpurt::Buffer<float> device = labelled(100);
  std::vector<float> host(100, 1);
  freedByItsDestructor.reserve(100, 1, 1);

  if (bug == "host-read") std::printf("%g\n", static_cast<double>(device.data()[3]));
  if (bug == "host-write") *static_cast<volatile float*>(device.data()) = 1;
  if (bug == "into-slack") gpurt::parallelFor(101, Store{device.data(), 0});
  if (bug == "before-start") gpurt::parallelFor(1, Store{device.data(), -1});
  if (bug == "into-guard") gpurt::parallelFor(1025, Store{labelled(1024).data(), 0});
  if (bug == "after-free") {
    const Store dangling{labelled(8).data(), 2};
    gpurt::parallelFor(1, dangling);
  }
  if (bug == "host-span") gpurt::transform(Same{}, gpurt::PODSpan<float>(host.data(), 100), device);
  if (bug == "long-span") gpurt::transform(Same{}, labelled(101), gpurt::PODSpan<float>(device.data(), 101));
  if (bug == "kernel-pointer") GPURT_CHECK(passToKernel(host.data()));
  for (int call = 0; bug == "functor" && call < 3; ++call) gpurt::parallelFor(100, Store{host.data(), 0});
  if (bug == "lambda") storeByLambda(host.data());
  if (bug == "uninitialized") std::printf("%g\n", static_cast<double>(device.download()[50]));
  if (bug == "order") {
    device.upload(host);
    gpurt::parallelFor(99, AddPrevious{device.data()});
    std::printf("%g\n", static_cast<double>(device.download()[99]));
  }
  if (bug == "leak") static_cast<void>(new gpurt::Buffer<float>(labelled(5)));
  if (bug == "own-handler" || bug == "no-handler") faultOutsideGpurt();
  if (bug == "queued-fault") gpurt::parallelFor(1, Store{nullptr, 0}, gpurt::Stream());
  storeByLambda(device.data());
}
