// How atomics on older AMD GPUs find out whether the memory supports their instruction.
#include <climits>
#include <thread>

#include "support.hpp"

namespace {

using gpurt::detail::updateAfterProbing;
using gpurt::detail::updateByRetrying;

// What such an instruction does in pinned memory.
template <class T>
T dropped(T /*value*/) {
  return 0;
}

TEST(Probing, UsesTheInstructionOnceItHasAnswered) {
  double cell = 2;
  std::vector<double> terms;
  const auto add = [&](double term) {
    terms.push_back(term);
    return std::exchange(cell, cell + term);
  };
  EXPECT_EQ(updateAfterProbing<gpurt::Plus>(&cell, 3.0, -0.0, add), 2);
  EXPECT_EQ(cell, 5);
  EXPECT_EQ(terms, (std::vector<double>{0, 3}));
}

TEST(Probing, GivesTheSameValuesWhetherOrNotTheInstructionWorks) {
  for (const int before : {-4, 0, 9}) {
    for (const int offer : {-7, 0, 3, 12}) {
      int supported = before;
      int unsupported = before;
      const auto keepLeast = [&](int value) { return std::exchange(supported, std::min(supported, value)); };
      EXPECT_EQ(updateAfterProbing<gpurt::Min>(&supported, offer, INT_MAX, keepLeast), before);
      EXPECT_EQ(updateAfterProbing<gpurt::Min>(&unsupported, offer, INT_MAX, dropped<int>), before);
      EXPECT_EQ(supported, std::min(before, offer));
      EXPECT_EQ(unsupported, std::min(before, offer));
    }
  }
}

TEST(Probing, LosesNoUpdateOfACellThatKeepsPassingThroughZero) {
  for (const bool isSupported : {true, false}) {
    double cell = 0;
    const auto add = [&](double term) {
      return isSupported ? updateByRetrying<gpurt::Plus>(&cell, term) : dropped(term);
    };
    const auto addAndSubtract = [&] {
      for (int step = 0; step <= 100000; ++step)
        updateAfterProbing<gpurt::Plus>(&cell, step % 2 == 0 ? 1.0 : -1.0, -0.0, add);
    };
    std::thread rival(addAndSubtract);
    addAndSubtract();
    rival.join();
    EXPECT_EQ(cell, 2);
  }
}

}  // namespace
