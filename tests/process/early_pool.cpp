// A shared library whose global needs a back end before any initializer of the program has run.
#include <gpurt/pool.hpp>

const gpurt::Pool earlyPool(gpurt::memoryResource(), 1000);
