// Sets aside the macros that C libraries such as X11 make of names in CUB and rocPRIM, until
// restore_macros.hpp. Both files may be read many times.
#pragma push_macro("index")
#pragma push_macro("Min")
#pragma push_macro("Max")
#undef index
#undef Min
#undef Max
