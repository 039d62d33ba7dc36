#include "queue/workspaces.hpp"

#include <map>
#include <utility>

#include "base/process.hpp"

namespace gpurt::core {
namespace {

constexpr std::size_t MostWorkspaces = 256;
constexpr StreamId Retired = ImmediateStream;

// By device and stream, under Mutex::Workspaces.
using Workspaces = std::multimap<std::pair<int, StreamId>, std::shared_ptr<const Workspace>>;

Workspaces& workspaces() { return immortal<Workspaces>(); }

Workspaces::iterator moveTo(Workspaces::iterator entry, StreamId stream) {
  auto node = workspaces().extract(entry);
  node.key().second = stream;
  return workspaces().insert(std::move(node));
}

std::shared_ptr<const Workspace> allocateWorkspace(Backend& backend, const Stream& stream) {
  const RelaxedCaptureScope relaxed(backend.streams);
  auto* block = static_cast<char*>(
      backend.memory.allocate(MemoryKind::Device, Workspace::CounterBytes + Workspace::RoomBytes));
  try {
    backend.work.fill({block, Workspace::CounterBytes, 0, MemoryKind::Device}, stream.native);
  } catch (const Failure&) {
    attempt([&] { backend.memory.release(MemoryKind::Device, block); });
    throw;
  }
  return std::make_shared<const Workspace>(
      Workspace{reinterpret_cast<std::uint32_t*>(block), block + Workspace::CounterBytes});
}

}  // namespace

std::shared_ptr<const Workspace> workspaceOf(Backend& backend, const Stream& stream) {
  const std::pair key{stream.device, stream.identity.id};
  {
    const Lock lock(Mutex::Workspaces);
    Workspaces& all = workspaces();
    if (const auto own = all.find(key); own != all.end()) return own->second;
    if (const auto spare = all.find({stream.device, Retired}); spare != all.end())
      return moveTo(spare, stream.identity.id)->second;
    if (all.size() >= MostWorkspaces && stream.identity.id != DefaultStream) return nullptr;
  }
  std::shared_ptr<const Workspace> fresh;
  if (!attempt([&] { fresh = allocateWorkspace(backend, stream); })) return nullptr;
  const Lock lock(Mutex::Workspaces);
  return workspaces().emplace(key, std::move(fresh))->second;
}

void retireWorkspace(const Stream& stream) {
  const Lock lock(Mutex::Workspaces);
  const auto own = workspaces().find({stream.device, stream.identity.id});
  if (own != workspaces().end()) moveTo(own, Retired);
}

void releaseWorkspaces(Backend& backend) {
  Workspaces unused;
  {
    const Lock lock(Mutex::Workspaces);
    for (auto next = workspaces().begin(); next != workspaces().end();) {
      const auto current = next++;
      if (current->second.use_count() == 1) unused.insert(workspaces().extract(current));
    }
  }
  try {
    for (; !unused.empty(); unused.erase(unused.begin())) {
      const DeviceScope scope(backend.devices, unused.begin()->first.first);
      backend.devices.synchronize();
      backend.memory.release(MemoryKind::Device, unused.begin()->second->counters);
    }
  } catch (const Failure&) {
    const Lock lock(Mutex::Workspaces);
    workspaces().merge(unused);
    throw;
  }
}

}  // namespace gpurt::core
