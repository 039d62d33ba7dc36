#include "profile/report.hpp"

#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "profile/rows.hpp"

namespace gpurt::core {
namespace {

using Kind = ProfileRow::Kind;
using Lines = std::vector<std::string>;

// Too few to be worth any advice.
constexpr std::uint64_t FewCalls = 100;

// A row with all that is inside it.
struct Totals {
  explicit Totals(const ProfileRow& row, Kind kind)
      : seconds(row.deviceSeconds),
        bytes(row.bytes),
        calls(kind == Kind::Call ? row.calls : 0),
        shortCalls(row.shortCalls) {
    for (const auto& [key, child] : row.children) {
      const Totals inner(*child, key.first);
      seconds += inner.seconds;
      bytes += inner.bytes;
      calls += inner.calls;
      shortCalls += inner.shortCalls;
    }
  }

  double seconds;
  std::uint64_t bytes;
  std::uint64_t calls;
  std::uint64_t shortCalls;
};

// Through integers, which no locale changes.
std::string decimal(double value, int places) {
  std::uint64_t scale = 1;
  for (int place = 0; place < places; ++place) scale *= 10;
  const auto scaled =
      static_cast<std::uint64_t>(std::llround(std::max(0.0, value) * static_cast<double>(scale)));
  return format("%" PRIu64 ".%0*" PRIu64, scaled / scale, places, scaled % scale);
}

std::string milliseconds(double seconds) { return decimal(seconds * 1000, 3); }
std::string percent(double part, double whole) {
  return decimal(whole > 0 ? 100 * part / whole : 0, 1) + "%";
}

std::string onOneLine(std::string name) {
  constexpr std::size_t LongestName = 500;
  name.resize(std::min(name.size(), LongestName));
  std::replace_if(name.begin(), name.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  return name;
}

std::string columns(const std::string& calls, const std::string& time, const std::string& share,
                    const std::string& bytes, const std::string& name) {
  return format("%10s %12s %7s %14s  %s", calls.c_str(), time.c_str(), share.c_str(), bytes.c_str(),
                name.c_str());
}

void addRows(Lines& lines, const ProfileRow& region, double whole, std::size_t depth) {
  std::multimap<double, decltype(region.children.begin()), std::greater<>> slowestFirst;
  for (auto child = region.children.begin(); child != region.children.end(); ++child)
    slowestFirst.emplace(Totals(*child->second, child->first.first).seconds, child);
  for (const auto& [seconds, child] : slowestFirst) {
    const auto& [kind, name] = child->first;
    const ProfileRow& row = *child->second;
    const std::uint64_t bytes = Totals(row, kind).bytes;
    std::string text = std::string(2 * depth, ' ') + onOneLine(name);
    if (kind == Kind::Region)
      text += " (region, " + milliseconds(row.hostSeconds + row.openCount * steadySeconds()) +
              " ms on the host's clock" + (row.openCount != 0 ? ", never ended)" : ")");
    lines.push_back(columns(std::to_string(row.calls), milliseconds(seconds), percent(seconds, whole),
                            bytes != 0 ? std::to_string(bytes) : "-", text));
    addRows(lines, row, whole, depth + 1);
  }
}

void addIdleTimes(Lines& lines, bool onGpu) {
  for (const auto& [device, activity] : activities()) {
    if (onGpu && device == CpuActivity) continue;
    const double idle = activity.span() - activity.busySeconds;
    lines.push_back(format("%s was idle for %s ms, %s of the %s ms from its first work to its last.",
                           onGpu ? format("Device %d", device).c_str() : "The device, which is the CPU,",
                           milliseconds(idle).c_str(), percent(idle, activity.span()).c_str(),
                           milliseconds(activity.span()).c_str()));
  }
}

void addBatches(Lines& lines, bool onGpu) {
  const BatchCounts& counts = batchCounts();
  if (counts.runs == 0) return;
  lines.push_back(format("Batches: %" PRIu64 " created, %" PRIu64 " runs, %" PRIu64
                         " calls, of which %" PRIu64 " had to wait.",
                         counts.batches, counts.runs, counts.calls, counts.waitingCalls));
  if (onGpu)
    lines.back() += format(" Graphs replayed %" PRIu64 " of %" PRIu64 " held launches.",
                           counts.replayedLaunches, counts.replayedLaunches + counts.plainLaunches);
  if (counts.runs < FewCalls && counts.waitingCalls < FewCalls) return;
  if (2 * counts.batches > counts.runs && counts.batches >= FewCalls) {
    lines.emplace_back("A new batch remembers nothing: create it before the time loop.");
  } else if (counts.calls < 2 * (counts.runs + counts.waitingCalls)) {
    lines.emplace_back(
        "A batch gains little from so few calls in a row: put more in each run, and keep sums on the "
        "device.");
  }
}

void addAdvice(Lines& lines, const Totals& all, bool onGpu) {
  if (all.shortCalls < FewCalls || 4 * all.shortCalls < all.calls) return;
  lines.push_back(
      format("%" PRIu64 " of the %" PRIu64
             " calls were small loops outside a batch. %s: put the time step in gpurt::Batch::run(), "
             "or between gpurt_batch_begin() and gpurt_batch_end().",
             all.shortCalls, all.calls, onGpu ? "A batch would help" : "On a GPU, a batch would help"));
}

std::string prefixOfThisProcess() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK",
                           "PALS_RANKID", "SLURM_PROCID"}) {
    if (const auto rank = parseNumber(environmentText(name)))
      return format("gpurt: rank %" PRIu64 ": ", *rank);
  }
  return "gpurt: ";
}

// A pipe keeps a write of up to PIPE_BUF bytes in one piece, so other ranks can come only between lines.
void writeWholeLines(const Lines& lines) {
  const std::string prefix = prefixOfThisProcess();
  std::fflush(stderr);
  for (auto next = lines.begin(); next != lines.end();) {
    std::string piece;
    do {
      piece += prefix + *next++ + '\n';
    } while (next != lines.end() && piece.size() + prefix.size() + next->size() < PIPE_BUF);
    if (write(STDERR_FILENO, piece.data(), piece.size()) < 0) return;
  }
}

}  // namespace

void printReport(const char* backend) {
  const bool onGpu = activities().size() > activities().count(CpuActivity);
  const Totals all(wholeProgram(), Kind::Region);
  Lines lines{backend != nullptr ? format("profile, on the %s back end", backend) : "profile",
              columns("calls", "device ms", "share", "bytes", "name")};
  addRows(lines, wholeProgram(), all.seconds, 0);
  lines.push_back(columns(std::to_string(all.calls), milliseconds(all.seconds),
                          percent(all.seconds, all.seconds), all.bytes != 0 ? std::to_string(all.bytes) : "-",
                          "in all"));
  addIdleTimes(lines, onGpu);
  addBatches(lines, onGpu);
  addAdvice(lines, all, onGpu);
  writeWholeLines(lines);
}

}  // namespace gpurt::core
