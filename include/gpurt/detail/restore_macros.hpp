// Undoes hide_macros.hpp.
#pragma pop_macro("index")
#pragma pop_macro("Min")
#pragma pop_macro("Max")
