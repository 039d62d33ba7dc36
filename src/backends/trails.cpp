#include "backends/trails.hpp"

#include <algorithm>
#include <atomic>
#include <gpurt/detail/portable/walk.hpp>
#include <limits>
#include <map>
#include <set>
#include <vector>

#include "backends/devices.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"

namespace gpurt::core {
namespace {

// Streams that share a word can only confuse a message.
constexpr std::size_t WordCount = 64;
constexpr CallNumber Nameless = std::numeric_limits<CallNumber>::max();

// Under Mutex::Trails.
struct Trails {
  std::map<std::string, CallNumber> numbers;
  std::vector<const std::string*> descriptions;
  std::map<CallNumber, std::set<CallNumber>> silentFollowers;
  std::shared_ptr<std::uint32_t> words;
};

Trails& trails() { return immortal<Trails>(); }

std::atomic<bool> hasWords{false};

std::size_t placeOf(StreamId stream) noexcept { return mixedWith(0, stream) % WordCount; }

std::string describeLocked(std::uint32_t number) {
  const auto& known = trails().descriptions;
  return number - 1 < known.size() ? *known[number - 1] : "a call with one of too many different labels";
}

std::shared_ptr<std::uint32_t> allocateWords(Backend& backend, int device) {
  const DeviceScope scope(backend.devices, device);
  const RelaxedCaptureScope relaxed(backend.streams);
  auto* words = static_cast<std::uint32_t*>(
      backend.memory.allocate(MemoryKind::Pinned, WordCount * sizeof(std::uint32_t)));
  std::fill_n(words, WordCount, 0);
  return {words, [&backend, device](void* block) {
            attempt([&] {
              const DeviceScope owner(backend.devices, device);
              backend.memory.release(MemoryKind::Pinned, block);
            });
          }};
}

}  // namespace

CallNumber numberCall(const std::string& description) {
  const Lock lock(Mutex::Trails);
  Trails& all = trails();
  if (const auto found = all.numbers.find(description); found != all.numbers.end()) return found->second;
  if (all.descriptions.size() + 1 == Nameless) return Nameless;
  const auto number = static_cast<CallNumber>(all.descriptions.size() + 1);
  all.descriptions.push_back(&all.numbers.emplace(description, number).first->first);
  return number;
}

std::string describeCall(CallNumber number) {
  const Lock lock(Mutex::Trails);
  return describeLocked(number);
}

Trail::Trail(Backend& backend, int device, StreamId stream) noexcept {
  attempt([&] {
    // Outside the lock, which a failure of the vendor's would take too.
    const std::shared_ptr<std::uint32_t> fresh = hasWords ? nullptr : allocateWords(backend, device);
    const Lock lock(Mutex::Trails);
    std::shared_ptr<std::uint32_t>& words = trails().words;
    if (!words) words = fresh;
    hasWords = words != nullptr;
    if (words && reinterpret_cast<std::uintptr_t>(words.get()) >> detail::TrailAddressBits == 0)
      word_ = {words, words.get() + placeOf(stream)};
  });
}

std::uint64_t Trail::of(CallNumber call) const noexcept {
  if (!word_) return 0;
  return reinterpret_cast<std::uintptr_t>(word_.get()) | std::uint64_t{call} << detail::TrailAddressBits;
}

CallNumber Trail::noteSilent(CallNumber call, CallNumber before) const {
  if (!word_) return before;
  const Lock lock(Mutex::Trails);
  if (before != 0) {
    trails().silentFollowers[before].insert(call);
    // A wait may have cleared the word since `before` ran.
    std::uint32_t cleared = 0;
    __atomic_compare_exchange_n(word_.get(), &cleared, before, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return before;
  }
  __atomic_store_n(word_.get(), call, __ATOMIC_RELAXED);
  return call;
}

void clearTrail(StreamId stream) noexcept {
  if (!hasWords.load(std::memory_order_relaxed)) return;
  const Lock lock(Mutex::Trails);
  std::uint32_t* words = trails().words.get();
  if (words == nullptr) return;
  stream == DefaultStream ? std::fill_n(words, WordCount, 0) : std::fill_n(words + placeOf(stream), 1, 0);
}

std::string describeTrails() {
  const Lock lock(Mutex::Trails);
  std::string text;
  for (std::size_t place = 0; trails().words && place < WordCount; ++place) {
    const std::uint32_t number = __atomic_load_n(trails().words.get() + place, __ATOMIC_RELAXED);
    if (number == 0) continue;
    text += "; the last call that a batch had started was " + describeLocked(number);
    for (const CallNumber follower : trails().silentFollowers[static_cast<CallNumber>(number)])
      text += ", or else " + describeLocked(follower);
  }
  return text;
}

void releaseTrails(Backend& backend) {
  std::shared_ptr<std::uint32_t> unused;
  {
    const Lock lock(Mutex::Trails);
    if (!hasWords || trails().words.use_count() != 1) return;
    unused.swap(trails().words);
    hasWords = false;
  }
  for (const int device : devicesInUse(backend.devices)) {
    const DeviceScope scope(backend.devices, device);
    backend.devices.synchronize();
  }
}

}  // namespace gpurt::core
