// A tuned call site against fixed settings, among them several that the tuner does not try.
#include <cstdio>

#include "bunny.hpp"
#include "cuda_peers.hpp"
#include "tape.hpp"

namespace bench {
namespace {

template <unsigned BlockSize, unsigned MinResidentThreads>
struct Setting {
  template <class Query, class In, class Out>
  static std::string enter(Race& race, const Query& query, const gpurt::Buffer<In>& in,
                           gpurt::Buffer<Out>& out) {
    std::string name = std::to_string(BlockSize) + "/" + std::to_string(MinResidentThreads);
    race.add(name, [&] { gpurt::transform<BlockSize, MinResidentThreads>(query, in, out); });
    return name;
  }
};

template <class... Settings, class Query, class In, class Out>
void raceSettings(Race& race, const Query& query, const gpurt::Buffer<In>& in, gpurt::Buffer<Out>& out,
                  const char* label) {
  const auto tuned = [&] { gpurt::transform<gpurt::Tuned>(query, in, out, label); };
  for (int call = 0; call < 30; ++call) tuned();
  race.add("tuned", tuned);
  const std::vector<std::string> fixed{Settings::enter(race, query, in, out)...};
  checkOutput(race, out);
  race.warmUps(1).target("tuned", fixed, 0.97).target("tuned", {fixed.front()}, 0).run();
}

template <class Query, class In, class Out>
void raceTuning(Race& race, const Query& query, const gpurt::Buffer<In>& in, const char* label) {
  gpurt::Buffer<Out> out(in.size());
  raceSettings<Setting<128, 384>, Setting<64, 0>, Setting<64, 768>, Setting<64, 1536>, Setting<128, 1024>,
               Setting<128, 2048>, Setting<256, 512>, Setting<256, 1280>, Setting<512, 1024>,
               Setting<1024, 0>>(race, query, in, out, label);
  char report[4096];
  gpurt::tuningReport(report, sizeof report);
  std::printf("%s", report);
}

void raceTape(Race& race) {
  const gpurt::Buffer<Instruction> tape(sampleTape());
  raceTuning<RayMarcher, sdf::Vec3, float>(race, {tape}, randomBuffer<sdf::Vec3>(1 << 21), "tape");
}

void raceBunny(Race& race) {
  const Bunny bunny;
  raceTuning<sdf::SignedDistance, sdf::Vec3, float>(race, bunny.query, bunny.points, "bunny");
}

template <class Query, class In, class Out>
void raceLight(Race& race) {
  raceTuning<Query, In, Out>(race, {}, randomBuffer<In>(2 * Gibibyte / (sizeof(In) + sizeof(Out))), "light");
}

[[maybe_unused]] const bool registered =
    addRace("tuned/tape", 5, raceTape) && addRace("tuned/bunny", 3, raceBunny) &&
    addRace("tuned/u8", 15, raceLight<Affine<std::uint8_t>, std::uint8_t, std::uint8_t>) &&
    addRace("tuned/f32", 15, raceLight<Affine<float>, float, float>) &&
    addRace("tuned/f64", 15, raceLight<Affine<double>, double, double>) &&
    addRace("tuned/3f32", 15, raceLight<DistanceToBall<float>, sdf::Vec3, float>) &&
    addRace("tuned/3f64", 15, raceLight<DistanceToBall<double>, sdf::Vec3d, double>);

}  // namespace
}  // namespace bench
