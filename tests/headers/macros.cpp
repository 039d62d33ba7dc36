// gpurt's headers compile after those that make macros of ordinary words.
#include <X11/Xlib.h>
#include <X11/Xos.h>
#include <complex.h>
#include <sys/param.h>
#include <termios.h>

// As older C libraries have them.
#define Min(a, b) ((a) < (b) ? (a) : (b))
#define Max(a, b) ((a) > (b) ? (a) : (b))

#include <gpurt/algorithm.hpp>
#include <gpurt/complex.hpp>
#include <gpurt/random.hpp>
#include <gpurt/scatter.hpp>
#include <gpurt/team.hpp>

static_assert(Success == GPURT_SUCCESS && Min(1, 2) == 1, "the application keeps its macros");
