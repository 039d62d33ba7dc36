// Events behind their public handles.
#pragma once

#include <gpurt/gpurt.h>

namespace gpurt::core {

gpurt_event* createEvent();
void destroyEvent(gpurt_event* handle);
void recordEvent(gpurt_event* handle, const gpurt_stream* stream);
void makeStreamWait(const gpurt_stream* stream, const gpurt_event* handle);
void waitForEvent(const gpurt_event* handle);
bool isEventDone(const gpurt_event* handle);
double secondsBetween(const gpurt_event* start, const gpurt_event* stop);

}  // namespace gpurt::core
