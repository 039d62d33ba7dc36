#include "memory/block_cache.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace gpurt::core {
namespace {

constexpr StreamIdentity First{10, true, false}, Second{11, true, false}, Apart{12, false, false};

class Blocks : public testing::Test {
 protected:
  Allocation& block(std::size_t capacity = 256) {
    blocks_.emplace_back().capacity = capacity;
    return blocks_.back();
  }

  BlockCache cache;

 private:
  std::deque<Allocation> blocks_;
};

TEST(SizeClass, WastesAtMostAnEighth) {
  for (std::size_t bytes = 1; bytes < std::size_t{1} << 40; bytes += bytes / 7 + 1) {
    const std::size_t capacity = BlockCache::sizeClass(bytes);
    ASSERT_GE(capacity, bytes);
    ASSERT_LE(capacity, std::max(bytes + 255, bytes + bytes / 8));
    ASSERT_EQ(BlockCache::sizeClass(capacity), capacity);
  }
}

TEST_F(Blocks, AnIdleOneServesAnyStreamButOnlyItsOwnCapacity) {
  Allocation& idle = block();
  cache.putIdle(idle);
  EXPECT_EQ(cache.take(512, First.id), nullptr);
  EXPECT_EQ(cache.bytes(), 256U);
  EXPECT_EQ(cache.take(256, First.id), &idle);
  EXPECT_EQ(cache.bytes(), 0U);
}

TEST_F(Blocks, APendingOneServesOnlyItsStreamWhichPrefersIt) {
  Allocation& pending = block();
  cache.putPending(pending, First, 1);
  for (const StreamId other : {Second.id, DefaultStream, ImmediateStream})
    EXPECT_EQ(cache.take(256, other), nullptr);
  cache.putIdle(block());
  EXPECT_EQ(cache.take(256, First.id), &pending);
  EXPECT_EQ(cache.pendingBytes(), 0U);
}

TEST_F(Blocks, AWaitSettlesItsOwnStreamUpToItsTicket) {
  Allocation& early = block();
  cache.putPending(block(), Second, 1);
  cache.putPending(early, First, 2);
  cache.putPending(block(), First, 3);
  cache.settle(First.id, 2);
  EXPECT_EQ(cache.take(256, ImmediateStream), &early);
  EXPECT_EQ(cache.take(256, ImmediateStream), nullptr);
}

TEST_F(Blocks, TheDefaultStreamSettlesThoseThatPrecedeItAndTheDeviceAll) {
  Allocation &ordered = block(), &apart = block();
  cache.putPending(ordered, First, 1);
  cache.putPending(apart, Apart, 2);
  cache.settle(DefaultStream, 2);
  EXPECT_EQ(cache.shrinkTo(0), std::vector<Allocation*>{&ordered});
  cache.settle(EveryStream, 2);
  EXPECT_EQ(cache.shrinkTo(0), std::vector<Allocation*>{&apart});
}

TEST_F(Blocks, ShrinkingTakesTheOldestIdleOnesAndNoMore) {
  Allocation &oldest = block(1024), &older = block(256);
  cache.putPending(block(512), First, 1);
  for (Allocation* idle : {&oldest, &older, &block(1024), &block(256)}) cache.putIdle(*idle);
  EXPECT_EQ(cache.shrinkTo(2047), (std::vector<Allocation*>{&oldest, &older}));
  EXPECT_EQ(cache.shrinkTo(0).size(), 2U);
  EXPECT_EQ(cache.bytes(), 512U);
}

TEST_F(Blocks, MatchAPlainListUnderRandomUse) {
  struct Listed {
    Allocation* block;
    const StreamIdentity* stream;  // null once idle
    Ticket ticket;
  };
  std::vector<Listed> list;
  std::mt19937 random(1);
  const StreamIdentity* streams[] = {&First, &Second, &Apart};
  for (Ticket now = 1; now < 5000; ++now) {
    const StreamIdentity* stream = streams[random() % 3];
    const std::size_t capacity = std::size_t{256} << random() % 3;
    if (const auto action = random() % 5; action < 2) {
      list.push_back({&block(capacity), stream, now});
      cache.putPending(*list.back().block, *stream, now);
    } else if (action == 2) {
      const Ticket ticket = now - 1 - random() % std::min<Ticket>(now, 20);
      cache.settle(stream->id, ticket);
      for (Listed& entry : list) {
        if (entry.stream == stream && entry.ticket <= ticket) entry.stream = nullptr;
      }
    } else {
      const Allocation* taken = cache.take(capacity, stream->id);
      const auto found = std::find_if(list.begin(), list.end(), [&](const Listed& entry) {
        const bool allowed =
            entry.block->capacity == capacity && (entry.stream == nullptr || entry.stream == stream);
        return allowed && (taken == nullptr || entry.block == taken);
      });
      ASSERT_EQ(found != list.end(), taken != nullptr) << now;
      if (taken != nullptr) list.erase(found);
    }
    ASSERT_EQ(cache.pendingBytes() != 0, std::any_of(list.begin(), list.end(), [](const Listed& entry) {
                return entry.stream != nullptr;
              }));
  }
}

}  // namespace
}  // namespace gpurt::core
