// Stands in for <assert.h>. Like that, it reads NDEBUG each time that it is included.
#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...)                     \
  ((__VA_ARGS__) ? static_cast<void>(0) \
                 : ::gpurt_dialect::gpurt_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif
