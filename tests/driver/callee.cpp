#include <gpurt/config.hpp>

GPURT_HOST_DEVICE int tripled(int x) { return 3 * x; }
