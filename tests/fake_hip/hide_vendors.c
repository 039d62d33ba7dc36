/* For LD_AUDIT: the loader then finds no vendor's library by searching, except in a folder called "known". */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): the C library reads it */
#include <link.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  const int isVendors = strstr(name, "/libamd") != NULL || strstr(name, "/libcuda.") != NULL;
  (void)cookie;
  return flag != LA_SER_ORIG && isVendors && strstr(name, "/known/") == NULL ? NULL : (char*)name;
}
