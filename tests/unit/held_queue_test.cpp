#include "checked/held_queue.hpp"

#include <gtest/gtest.h>

#include <string>

namespace gpurt::core {
namespace {

constexpr StreamId A = 2;
constexpr StreamId B = 3;
constexpr StreamId C = 4;

struct Named final : HeldWork {
  void run(bool /*awaited*/) override {}
  char name = 0;
};

class HeldOrder : public testing::Test {
 protected:
  void add(StreamId stream, char name, std::uintptr_t memory = 0) {
    const auto work = std::make_shared<Named>();
    work->name = name;
    work->uses = {{memory, memory + 1}};
    queue.add(stream, work);
  }

  std::string planFor(StreamId stream) const {
    std::string names;
    for (const auto& work : queue.plan(queue.endOf(stream))) names += static_cast<Named&>(*work).name;
    return names;
  }

  HeldQueue queue;
};

TEST_F(HeldOrder, LaterWorkOnTheSameMemoryOvertakes) {
  add(A, 'a');
  add(B, 'b');
  add(B, 'c');
  add(C, 'x', 100);
  EXPECT_EQ(planFor(A), "bca");
  EXPECT_EQ(planFor(B), "bc");
  EXPECT_EQ(planFor(DefaultStream), "xbca");
}

TEST_F(HeldOrder, AnEventOrdersOnlyWhatCameBeforeIt) {
  add(A, 'a');
  queue.orderAfter(B, queue.endOf(A));
  add(A, 'b');
  add(B, 'c');
  EXPECT_EQ(planFor(B), "ac");
  EXPECT_EQ(planFor(A), "acb");
}

TEST_F(HeldOrder, WorkThatOvertakesBringsWhatItWaitsFor) {
  add(C, 'x', 100);
  add(A, 'a');
  queue.orderAfter(B, queue.endOf(C));
  add(B, 'b');
  EXPECT_EQ(planFor(A), "xba");
}

TEST_F(HeldOrder, ALaterEventDoesNotHideAMissingOne) {
  add(A, 'a');
  add(B, 'b');
  add(A, 'x', 100);
  EXPECT_EQ(planFor(DefaultStream), "bax");
  queue.orderAfter(B, queue.endOf(A));
  add(B, 'y', 100);
  EXPECT_EQ(planFor(B), "baxy");
}

TEST_F(HeldOrder, WorkCannotOvertakeThroughWhatItWaitsFor) {
  add(A, 'a');
  queue.orderAfter(C, queue.endOf(A));
  add(B, 'b');
  add(C, 'c');
  EXPECT_EQ(planFor(A), "ba");
}

TEST_F(HeldOrder, NothingPassesTheDefaultStream) {
  add(A, 'a');
  add(DefaultStream, 'd');
  add(B, 'b');
  EXPECT_EQ(planFor(B), "adb");
}

TEST_F(HeldOrder, AWaitFinishesOnlyWhatItIsFor) {
  add(A, 'a');
  add(B, 'b');
  EXPECT_EQ(queue.finish(queue.endOf(A)).size(), 1U);
  EXPECT_FALSE(queue.hasBefore(queue.endOf(A)));
  EXPECT_TRUE(queue.hasBefore(queue.endOf(B)));
}

}  // namespace
}  // namespace gpurt::core
