// Copies and fills of views, checked alike on every back end. A null stream means: wait.
#pragma once

#include "arrays/movers.hpp"

namespace gpurt::core {

void copyView(const ValidView& to, const ValidView& from, gpurt_stream* stream, const Origin& origin);
void fillView(const ValidView& view, const void* value, gpurt_stream* stream, const Origin& origin);

}  // namespace gpurt::core
