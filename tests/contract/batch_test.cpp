// Batches, with real loops. What they do with graphs is tested against the scripted vendor.
#include <gpurt/algorithm.hpp>
#include <gpurt/array.hpp>
#include <memory>
#include <thread>

#include "cells.hpp"
#include "kernels.hpp"
#include "random_program.hpp"

namespace batch_test {

using gpurt::Batch;
using gpurt::Buffer;
using test::Mix;
using test::Store;
using test::Word;

template <class T>
struct Element {
  const T* values;
  GPURT_HOST_DEVICE T operator()(std::size_t i) const { return values[i]; }
};

#ifdef GPURT_GPU_COMPILE
__global__ void ownKernel(Mix<0> mix, std::size_t n) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (i < n) mix(i);
}
#endif

struct Loops {
  template <class F>
  static void run(std::size_t n, const F& f, gpurt_stream* stream) {
    gpurt::parallelFor(n, f, stream);
  }

  static void run(std::size_t n, const Mix<2>& mix, gpurt_stream* stream) {
    static const test::Kernel kernel = test::compile(
        "GPURT_KERNEL void mix(size_t i, uint64_t* out, const uint64_t* in, uint64_t salt) { out[i] = out[i] "
        "* 7 + in[i] + salt; }",
        "mix");
    const gpurt_arg args[] = {gpurt_arg_ptr_typed(mix.out, GPURT_TYPE_U64),
                              gpurt_arg_ptr_typed(mix.in, GPURT_TYPE_U64),
                              gpurt_arg_value(&mix.salt, GPURT_TYPE_U64)};
    GPURT_CHECK(gpurt_kernel_launch(kernel.get(), n, args, 3, stream));
  }

  static void runInPlace(std::size_t n, const Mix<0>& mix) {
    gpurt::inclusiveScan(gpurt::PODSpan<const Word>(mix.in, n), gpurt::PODSpan<Word>(mix.out, n));
  }

  static Word sum(std::size_t n, const Word* in) { return gpurt::parallelSum(n, Element<Word>{in}); }
  static void sumInto(Word* result, std::size_t n, const Word* in) {
    gpurt::parallelSumInto(result, n, Element<Word>{in});
  }

  static void runOwnKernel(std::size_t n, const Mix<0>& mix) {
#ifdef GPURT_GPU_COMPILE
    if (gpurt::deviceAvailable()) {
      ownKernel<<<static_cast<unsigned>(n / 64 + 1), 64, 0,
                  gpurt::nativeStream<GPURT_DETAIL_VENDOR(Stream_t)>()>>>(mix, n);
      return;
    }
#endif
    gpurt::parallelFor(n, mix);
  }
};

TEST(Batch, RandomProgramsGiveTheSameBits) {
  for (unsigned seed = 0; seed < test::rounds(150); ++seed) {
    const std::size_t size = !gpurt::deviceAvailable() || seed % 2 == 0 ? 300
                             : seed % 30 == 1                           ? 600000
                                                                        : 40000;
    ASSERT_TRUE(test::batchesChangeNothing<Loops>(seed, size));
  }
}

struct Compose {
  GPURT_HOST_DEVICE Word operator()(Word a, Word b) const { return a + b; }
};

struct Average {
  gpurt::View<const double, 2> from;
  gpurt::View<double, 2> to;
  GPURT_HOST_DEVICE void operator()(std::int64_t i, std::int64_t j) const {
    to(i, j) = from(i - 1, j) / 2 + from(i, j + 1) / 4;
  }
};

struct WithoutAddress {
  unsigned* cell;
  void operator&() const = delete;
  GPURT_HOST_DEVICE void operator()(std::size_t i) const { cell[i] = 5; }
};

TEST(Batch, NeverTakesAFunctorsAddress) {
  Buffer<unsigned> cell(1);
  Batch().run([&] { gpurt::parallelFor(1, WithoutAddress{cell.data()}); });
  EXPECT_EQ(gpurt::downloadValue(cell.data()), 5U);
}

TEST(Batch, HoldsEveryKindOfCall) {
  const auto simulate = [](Batch* batch) {
    Buffer<Word> keys(test::randomValues<Word>(5000));
    Buffer<Word> totals(keys.size());
    const gpurt::Box2 inside{{1, 40}, {0, 29}};
    gpurt::Array<double, 2> u({{0, 40}, {0, 30}}), v(u.box());
    u.fill(1);
    v.fill(2);
    std::vector<Word> seen;
    const auto step = [&](Word number) {
      gpurt::parallelFor<gpurt::Tuned>(keys.size(), Mix<0>{totals.data(), keys.data(), number});
      gpurt::inclusiveScan(totals, keys, Compose{});
      gpurt::parallelFor(inside, Average{u, v});
      std::swap(u, v);
      u.fill(static_cast<double>(number));
      gpurt::sortByKey(keys, totals);
      gpurt::transform(test::Increment{},
                       gpurt::PODSpan<unsigned>(reinterpret_cast<unsigned*>(keys.data()), 100),
                       gpurt::PODSpan<unsigned>(reinterpret_cast<unsigned*>(totals.data()), 100));
      totals.resize(totals.size() + 1, number);
      totals.resize(keys.size());
      seen.push_back(gpurt::parallelMax(totals.size(), Element<Word>{totals.data()}));
    };
    totals.fill(3);
    for (Word number = 0; number < 30; ++number)
      batch != nullptr ? batch->run([&] { step(number); }) : step(number);
    for (const double value : v.download()) seen.push_back(static_cast<Word>(value * 1024));
    return seen;
  };
  Batch batch;
  EXPECT_TRUE(test::sameBits(simulate(&batch), simulate(nullptr)));
}

TEST(Batch, WaitsAtItsEndAndReturnsTheFunctionsResult) {
  Buffer<unsigned> cells(2, gpurt::mappedMemoryResource());
  Batch batch;
  for (unsigned step = 1; step < 6; ++step) {
    const auto result = batch.run([&] {
      gpurt::parallelFor(1, Store{cells.data(), step, 2000000});
      gpurt::parallelFor(1, Store{cells.data() + 1, step, 2000000});
      return std::make_unique<unsigned>(step);
    });
    EXPECT_EQ(cells.data()[1], *result);
  }
}

TEST(Batch, CopiesAndFillsOfMemoryThatTheHostReachesStillWait) {
  Buffer<unsigned> device(4), mapped(4, gpurt::mappedMemoryResource());
  Batch().run([&] {
    gpurt::parallelFor(4, Store{device.data(), 5, 2000000});
    mapped.copyPart(0, device, 0, 4);
    EXPECT_EQ(mapped.data()[3], 5U);
    gpurt::parallelFor(4, Store{device.data(), 6, 2000000});
    mapped.fill(258);
    EXPECT_EQ(mapped.data()[3], 258U);
  });
}

TEST(Batch, AnExceptionLeavesItsWorkDoneAndTheBatchUsable) {
  Buffer<unsigned> cell(1, gpurt::mappedMemoryResource());
  Batch batch, inner;
  for (unsigned step = 1; step < 4; ++step) {
    const auto fail = [&] {
      gpurt::parallelFor(1, Store{cell.data(), step, 2000000});
      GPURT_CHECK(gpurt_batch_begin(inner, nullptr));
      throw std::out_of_range("the application's");
    };
    EXPECT_THROW(batch.run(fail), std::out_of_range);
    EXPECT_EQ(*cell.data(), step);
  }
  EXPECT_REFUSED(batch.run([&] { gpurt::parallelFor(SIZE_MAX, Store{cell.data(), 0, 0}); }),
                 "is the count negative?");
  EXPECT_REFUSED(batch.run([&] { GPURT_CHECK(gpurt_batch_begin(inner, nullptr)); }), "is still open");
  batch.run([&] { gpurt::parallelFor(1, Store{cell.data(), 9, 0}); });
  EXPECT_EQ(*cell.data(), 9U);
}

TEST(Batch, OtherThreadsStillWait) {
  Buffer<unsigned> cells(8, gpurt::mappedMemoryResource());
  Batch().run([&] {
    test::onThreads(2, [&](int thread) {
      gpurt::parallelFor(1, Store{cells.data() + thread, 7, 2000000});
      EXPECT_EQ(cells.data()[thread], 7U);
    });
  });
}

TEST(Batch, ThreadsWithBatchesOfTheirOwnShareTheDefaultStream) {
  NEEDS_UNCHECKED_MODE();
  test::onThreads(4, [](int thread) {
    for (unsigned round = 0; round < test::rounds(20); ++round)
      EXPECT_TRUE(test::batchesChangeNothing<Loops>(1000 + 4 * round + static_cast<unsigned>(thread), 5000));
  });
}

TEST(Batch, AThreadThatEndsInsideOneLosesNoWork) {
  Buffer<unsigned> cell(std::vector<unsigned>{0});
  Batch batch;
  testing::internal::CaptureStderr();
  std::thread([&] {
    EXPECT_OK(gpurt_batch_begin(batch, nullptr));
    gpurt::parallelFor(1, Store{cell.data(), 4, 0});
  }).join();
  EXPECT_NE(testing::internal::GetCapturedStderr().find("ended inside a batch"), std::string::npos);
  EXPECT_EQ(batch.run([&] { return gpurt::downloadValue(cell.data()); }), 4U);
}

TEST(Batch, TheApplicationsOwnAllocatorGetsABlockBackOnlyAfterItsUse) {
  struct Lender {
    void* allocate(std::size_t, std::size_t) { return block.data(); }
    void deallocate(void*, std::size_t, std::size_t) { atRelease = *block.data(); }
    static bool isHostAccessible() { return true; }
    static bool isDeviceAccessible() { return true; }
    Buffer<unsigned> block{std::vector<unsigned>{0}, gpurt::mappedMemoryResource()};
    unsigned atRelease = 0;
  } lender;
  gpurt::MemoryResource resource(lender);
  Batch().run([&] {
    Buffer<unsigned> lent(1, resource);
    gpurt::parallelFor(1, Store{lent.data(), 3, 2000000});
  });
  EXPECT_EQ(lender.atRelease, 3U);
}

TEST(Batch, OutlivesItsKernelsAndATrim) {
  Buffer<unsigned> cell(std::vector<unsigned>{0});
  Batch batch;
  const gpurt_arg arg = gpurt_arg_ptr_typed(cell.data(), GPURT_TYPE_U32);
  for (unsigned step = 0; step < 8; ++step) {
    batch.run([&] {
      const test::Kernel add =
          test::compile("GPURT_KERNEL void add(int i, uint32_t* cell) { cell[i] += 1; }", "add");
      for (int launch = 0; launch < 3; ++launch)
        GPURT_CHECK(gpurt_kernel_launch(add.get(), 1, &arg, 1, nullptr));
      if (step == 5) GPURT_CHECK(gpurt::memCacheTrim());
    });
    if (step == 2) GPURT_CHECK(gpurt::memCacheTrim());
  }
  EXPECT_EQ(gpurt::downloadValue(cell.data()), 24U);
}

TEST(Batch, RefusesBadHandlesAndUnmatchedCalls) {
  gpurt_batch* gone = nullptr;
  gpurt_stream* stream = nullptr;
  ASSERT_OK(gpurt_batch_create(&gone));
  ASSERT_OK(gpurt_batch_destroy(gone));
  EXPECT_OK(gpurt_batch_destroy(nullptr));
  EXPECT_INVALID(gpurt_batch_create(nullptr), "`batch` is null");
  EXPECT_INVALID(gpurt_batch_begin(nullptr, nullptr), "the batch is null");
  EXPECT_INVALID(gpurt_batch_begin(gone, nullptr), "not a live batch");
  EXPECT_INVALID(gpurt_batch_end(gone), "not a live batch");
  EXPECT_INVALID(gpurt_batch_destroy(gone), "not a live batch");

  Batch outer, inner;
  ASSERT_OK(gpurt_stream_create(&stream));
  EXPECT_INVALID(gpurt_batch_end(outer), "each end needs a begin");
  EXPECT_INVALID(gpurt_batch_begin(outer, reinterpret_cast<gpurt_stream*>(gone)), "not a live stream");
  ASSERT_OK(gpurt_batch_begin(outer, stream));
  EXPECT_INVALID(gpurt_batch_begin(outer, nullptr), "open already");
  EXPECT_INVALID(gpurt_batch_destroy(outer), "end it first");
  EXPECT_INVALID(gpurt_stream_destroy(stream), "an open batch has the stream");
  std::thread([&] {
    EXPECT_INVALID(gpurt_batch_begin(outer, nullptr), "give each thread a batch of its own");
    EXPECT_INVALID(gpurt_batch_end(outer), "another thread began the batch");
  }).join();
  ASSERT_OK(gpurt_batch_begin(inner, nullptr));
  EXPECT_INVALID(gpurt_batch_end(outer), "begun inside this one");
  void* temporary = nullptr;
  ASSERT_OK(gpurt::memAlloc(&temporary, 8));
  EXPECT_OK(gpurt::memFill(temporary, 0, 8));
  EXPECT_OK(gpurt::memFree(temporary));
  EXPECT_INVALID(gpurt::memFree(temporary), "already freed");
  EXPECT_OK(gpurt_batch_end(inner));
  EXPECT_OK(gpurt_batch_end(outer));
  EXPECT_OK(gpurt_stream_destroy(stream));

  EXPECT_INVALID(gpurt_region_begin(nullptr), "`name` is null");
  EXPECT_INVALID(gpurt_region_end(), "no region open");
}

TEST(Batch, KeepsAReductionsResultOnTheDevice) {
  const std::vector<double> values = test::randomValues<double>(70001);
  const Buffer<double> device(values);
  Buffer<double> results(3);
  const Element<double> element{device.data()};
  const gpurt::Stream stream;
  Batch().run(
      [&] {
        gpurt::parallelSumInto(results.data(), values.size(), element);
        gpurt::parallelMinInto(results.data() + 1, gpurt::Box1{{0, 70001}}, element);
        gpurt::parallelMaxInto(results.data() + 2, values.size(), element);
      },
      stream);
  EXPECT_EQ(gpurt::downloadValue(results.data(), stream), test::pairwiseSum(values));
  EXPECT_EQ(gpurt::downloadValue(results.data() + 1), *std::min_element(values.begin(), values.end()));
  EXPECT_EQ(gpurt::downloadValue(results.data() + 2), *std::max_element(values.begin(), values.end()));
}

#ifdef GPURT_GPU_COMPILE
TEST(Batch, AFaultNamesItsCall) {
  NEEDS_GPU();
  const auto fault = [](unsigned faultyStep) {
    Buffer<unsigned> cells(1000);
    Batch batch;
    for (unsigned step = 0; step <= faultyStep; ++step) {
      batch.run([&] {
        gpurt::parallelFor(1000, Store{cells.data(), 1, 0}, "before");
        gpurt::parallelFor(1000, Store{step == faultyStep ? nullptr : cells.data(), 1, 0}, "guilty");
        gpurt::parallelFor(1000, Store{cells.data(), 1, 0}, "after");
      });
    }
  };
  for (const unsigned step : {0U, 5U})
    EXPECT_ABORTS(fault(step), "the loop \"guilty\" at [^ ]*batch_test.cpp:[0-9]+");
}
#endif

}  // namespace batch_test
