// The algorithms of the C interface, which <gpurt/gpurt.h> describes.
#pragma once

#include <gpurt/gpurt.h>

#include <cstddef>
#include <cstdint>

namespace gpurt::core {

void scanArray(void* out, const void* in, gpurt_type type, std::size_t n, gpurt_reduction reduction,
               bool exclusive, gpurt_stream* stream);
void sortArray(void* keys, gpurt_type type, void* values, std::size_t valueBytes, std::size_t n,
               gpurt_stream* stream);
std::size_t selectFromArray(void* out, const void* in, std::size_t elementBytes, const void* flags,
                            gpurt_type flagType, std::size_t n, gpurt_stream* stream);
void scatterAddArray(void* target, std::int64_t begin, std::int64_t end, const void* values, gpurt_type type,
                     const void* cells, gpurt_type cellType, std::size_t n, gpurt_stream* stream);

}  // namespace gpurt::core
