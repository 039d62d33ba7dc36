#include "queue/command.hpp"

#include <atomic>
#include <cstdlib>
#include <gpurt/reduce.hpp>
#include <memory>
#include <new>

#include "base/error.hpp"
#include "support.hpp"

namespace {
std::atomic<long> allocations{0};
}

// The array forms call these. So would the nothrow form, but a sanitizer brings its own.
__attribute__((noinline)) void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
__attribute__((noinline)) void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(bytes);
}
__attribute__((noinline)) void operator delete(void* block) noexcept { std::free(block); }
__attribute__((noinline)) void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}

namespace gpurt::core {
namespace {

// The loop, and everything that it points to, is gone when this returns.
template <class F>
Command heldLoop(const F& borrowed) {
  const auto functor = std::make_unique<F>(borrowed);
  const std::vector<gpurt_abi_variant> variants{{64, 0, 1, 0, nullptr, nullptr},
                                                {256, 0, 1, 0, nullptr, nullptr}};
  std::string label = "a label that is too long for a string's own room";
  const auto loop = std::make_unique<gpurt_abi_loop>(detail::loopOver(3));
  detail::lendFunctor(*loop, *functor);
  loop->run_range = detail::runRange<detail::IndexBody<F>>;
  loop->variants = variants.data();
  loop->variant_count = 2;
  loop->label = label.c_str();
  Command command(Stream{}, Loop{loop.get()});
  command.ownArguments();
  label.assign(label.size(), '?');
  *functor = {};
  *loop = {};
  return command;
}

const gpurt_abi_loop& loopOf(const Command& command) { return *std::get<Loop>(command.action).described; }

TEST(Command, OwnsACopyOfItsLoop) {
  struct alignas(128) Add {
    int* total;
    void operator()(std::size_t i) const { *total += static_cast<int>(i) + 10; }
  };
  int total = 0;
  const Command command = heldLoop(Add{&total});
  const gpurt_abi_loop& loop = loopOf(command);
  ASSERT_EQ(loop.run_range(&loop, 0, loop.count), 0);
  EXPECT_EQ(total, 33);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(loop.functor) % 128, 0U);
  EXPECT_EQ(loop.variants[1].block_size, 256U);
  EXPECT_TRUE(test::contains(loop.label, "a label"));
}

// As nvcc's wrapper of a lambda is.
TEST(Command, CopiesAndDestroysAFunctorThatIsNotPlainBytes) {
  struct Count {
    std::shared_ptr<int> calls;
    void operator()(std::size_t /*i*/) const { ++*calls; }
  };
  const auto calls = std::make_shared<int>(0);
  auto command = std::make_unique<Command>(heldLoop(Count{calls}));
  EXPECT_EQ(calls.use_count(), 2);
  ASSERT_EQ(loopOf(*command).run_range(&loopOf(*command), 0, 3), 0);
  EXPECT_EQ(*calls, 3);
  command.reset();
  EXPECT_EQ(calls.use_count(), 1);
}

TEST(Command, CannotOwnALoopOfUnknownSizeOrWithAResult) {
  gpurt_abi_loop loop = detail::loopOver(1);
  Command command(Stream{}, Loop{&loop});
  EXPECT_THROW(command.ownArguments(), Failure);
  detail::lendFunctor(loop, command.waits);
  EXPECT_TRUE(command.canOwnArguments());
  loop.result_bytes = 4;
  EXPECT_FALSE(command.canOwnArguments());
}

TEST(Command, ThatRunsAtOnceAllocatesNothing) {
  constexpr std::size_t Count = 300000;
  Buffer<double> a{std::vector<double>(Count)}, b(Count);
  double* x = a.data();
  const gpurt::Stream stream;
  const Event event;
  const auto step = [&] {
    for (const std::size_t n : {std::size_t{10}, Count}) {
      parallelFor(n, [=](std::size_t i) { x[i] += 1; }, {stream, "labelled"});
      parallelSum(n, [=](std::size_t i) { return x[i]; });
      GPURT_CHECK(memcpyAsync(b.data(), x, 8 * n, MemcpyDefault, stream));
      GPURT_CHECK(memFill(x, 0, 8 * n));
    }
    event.record(stream);
  };
  step();
  const long before = allocations;
  for (int round = 0; round < 20; ++round) step();
  EXPECT_EQ(allocations, before);
  EXPECT_GT(before, 0);
}

}  // namespace
}  // namespace gpurt::core
