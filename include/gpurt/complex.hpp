/// \file
/// Complex numbers for functors, since `std::complex` does not work in GPU code. They are plain values:
/// nothing here owns memory, blocks or shares state. This header does not include `<complex>`.
#pragma once

// X11 has a macro of this name.
#pragma push_macro("Complex")
#undef Complex
#include <gpurt/detail/portable/complex_functions.hpp>
#pragma pop_macro("Complex")
