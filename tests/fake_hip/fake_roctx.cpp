// A stand-in for the ROCTX library that a profiler loads.
#include "fake_hip.hpp"

extern "C" int roctxRangePushA(const char* name) {
  fake::addToRanges(std::string("(") + name);
  return 0;
}

extern "C" int roctxRangePop() {
  fake::addToRanges(")");
  return 0;
}
