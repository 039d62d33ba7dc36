// Each mistake must get the message on its line, and the compiler must say nothing else. One compilation
// serves a group, so each mistake has types of its own.
#include <complex>
#include <gpurt/gpurt.hpp>
#include <gpurt/reduce.hpp>
#if GROUP == 6 || GROUP == 8
#include <gpurt/array.hpp>
#elif GROUP == 3 || GROUP == 4
#include <gpurt/algorithm.hpp>
#include <gpurt/random.hpp>
#include <gpurt/scatter.hpp>
#include <gpurt/team.hpp>
#endif

using gpurt::PODSpan;
using std::size_t;

template <class Result, class... Parameters>
struct Function {
  GPURT_HOST_DEVICE Result operator()(Parameters... /*arguments*/) const { return Result(); }
};

template <class Member>
struct Holding {
  int first;
  Member member;
  GPURT_HOST_DEVICE void operator()(size_t /*i*/) const {}
};

struct NoDefault {
  explicit NoDefault(int /*value*/) {}
};

struct Nested {
  float weights[3];
  long double scale;
};

void mistakes([[maybe_unused]] PODSpan<int> ints, [[maybe_unused]] PODSpan<long double> wide,
              [[maybe_unused]] gpurt::Buffer<int>& buffer, [[maybe_unused]] gpurt::Pool& pool) {
  // clang-format off
#if GROUP == 1  // all errors
  [[maybe_unused]] const auto a = [buffer] { return buffer.size(); };  // a Buffer cannot be copied|ABufferCannotBeCopied|deleted constructor of '.*Buffer
  [[maybe_unused]] const auto b = [pool] { return pool.base(); };  // a Pool cannot be copied|APoolCannotBeCopied|deleted constructor of '.*Pool
  [[maybe_unused]] const gpurt::Range corner{1, 1, 1};  // not two corners|NotTwoCorners|deleted constructor of '.*Range
#elif GROUP == 2  // all errors
  gpurt::parallelFor(1, Function<void, int, int>{});  // a loop over n must take one index
  gpurt::parallelFor(gpurt::Box2{{0, 1}, {0, 1}}, Function<void, int>{});  // a Box2 must take two indices
  gpurt::parallelFor(gpurt::Box3{{0, 1}, {0, 1}, {0, 1}}, Function<void, int, int>{});  // a Box3 must take three
  gpurt::parallelSum(1, Function<void, size_t, double&>{});  // not add it to an argument
  gpurt::parallelReduce(1, 0.0F, gpurt::Plus{}, Function<void, size_t, float&>{});  // not add it to an argument
  gpurt::parallelArgMin(1, Function<void, size_t>{});  // not add it to an argument
  gpurt::parallelReduce(1, Function<void, size_t, int&>{}, ints[0]);  // write result = parallelReduce
  gpurt::parallelReduce(1, 0, Function<void, int&, int>{}, Function<int, size_t>{});  // the operation must take two
  gpurt::parallelReduce(1, 0, gpurt::Plus{}, Function<Nested*, size_t>{});  // must convert to the identity's type
  gpurt::transform(Function<int, int, int>{}, ints, ints);  // the query must take one element of each input
  gpurt::transform(Function<int, int>{}, std::vector<int>(), ints);  // cannot reach a std::vector
  gpurt::Buffer<NoDefault>(1).download();  // download\(\) needs a default constructor
  gpurt::Buffer<bool>(1).download();  // packs its bits
#elif GROUP == 3  // host errors
  gpurt::inclusiveScan(ints, ints, Function<int, int>{});  // the operation must take two
  gpurt::inclusiveScan(ints, PODSpan<float>());  // must have one element type
  gpurt::selectIf(Function<void, int>{}, ints, ints);  // the predicate must take one element
  gpurt::makeOrder(Function<unsigned, int, int>{}, ints);  // the key's functor must take one element
  gpurt::makeOrder(Function<int, int>{}, ints);  // the key must be a std::uint32_t
  gpurt::sortByKey(PODSpan<Nested>(), ints);  // sort keys must be
  gpurt::sortByKey(ints, PODSpan<const int>());  // the output is const
  gpurt::sortByKey(std::vector<short>(), ints);  // cannot reach a std::vector
  gpurt::sortKeys(ints, Function<bool, int>{});  // the comparator must take two keys
  gpurt::permuteByIndex(PODSpan<short>(), ints);  // an order is an array of 32- or 64-bit integers
  gpurt::binByCell(Function<double, size_t>{}, ints, ints);  // must return its cell as an integer
  gpurt::parallelScan(1, Function<int, size_t>{}, Function<void, size_t>{});  // must take an index and its offset
  gpurt::parallelScan<int>(1, Function<double, size_t>{}, Function<void, size_t, int>{});  // an integer result would truncate
  gpurt::parallelForTeams<48>(1, 0, Function<void, gpurt::Team>{});  // TeamSize must be a power of two
  gpurt::parallelForTeams(1, 0, Function<void, size_t>{});  // must take a const gpurt::Team&
  gpurt::parallelForTeams(1, 0, [](const gpurt::Team& team) { team.reduce(1, 0.0F, gpurt::Plus{}, Function<double, size_t>{}); });  // the identity is narrower
  gpurt::parallelScatterAdd(1, ints, Function<void, size_t, gpurt::Scatter<float>>{});  // the target's element type and rank
  gpurt::parallelForTeams(1, 0, Function<int, gpurt::Team>{});  // a team's functor returns nothing
  gpurt::View<long, 1> line;
  gpurt::sortKeys(line);  // this call takes flat arrays
  gpurt::parallelScatterAdd(1, ints, 1.0, Function<void, size_t, gpurt::Scatter<int>>{});  // takes no bound
  gpurt::Random(0, 0).below(2.5);  // below\(\) takes an integer
#elif GROUP == 4  // host warnings
  gpurt::exclusiveScan(ints, ints, size_t{0});  // narrower than the initial value
  gpurt::exclusiveScan(ints, ints, 0.5, gpurt::Max{}, "label");  // narrower than the initial value
  // None of these is a mistake on the CPU.
  gpurt::exclusiveScan(PODSpan<char>(), PODSpan<char>(), 0);
  gpurt::exclusiveScan(PODSpan<float>(), PODSpan<float>(), 0.0);
  gpurt::parallelReduce(1, size_t{0}, gpurt::Plus{}, Function<int, size_t>{});
  gpurt::parallelReduce(1, false, gpurt::Max{}, Function<int, size_t>{});
  gpurt::transform(Function<long double, long double>{}, wide, wide);
#elif GROUP == 5  // all warnings
  gpurt::parallelReduce(1, 0U, gpurt::Plus{}, Function<size_t, size_t>{});  // the identity is narrower
  gpurt::parallelReduceInto(static_cast<float*>(nullptr), 1, 0.0F, gpurt::Plus{}, Function<double, size_t>{});  // the identity is narrower
#elif GROUP == 6  // gpu errors
  gpurt::transform(Function<int, const long double&>{}, wide, ints);  // a GPU has no long double
  gpurt::parallelSum(1, Function<long double, size_t>{});  // a GPU has no long double
  gpurt::transform(Function<Nested, int>{}, ints, PODSpan<Nested>());  // a GPU has no long double
  gpurt::parallelFor(1, Holding<const long double*>{});  // a GPU has no long double
  gpurt::parallelFor(1, Holding<PODSpan<long double>>{});  // a GPU has no long double
  gpurt::parallelFor(1, Holding<std::complex<long double>>{});  // a GPU has no long double
  gpurt::parallelFor(1, Holding<Holding<Nested>>{});  // a GPU has no long double
  gpurt::parallelFor(1, Holding<gpurt::View<const long double, 2>>{});  // a GPU has no long double
  gpurt::parallelFor(1, Holding<const gpurt::View<long double, 3>*>{});  // a GPU has no long double
  gpurt::parallelFor(1, Holding<gpurt::Values<double, long double>>{});  // a GPU has no long double
#elif GROUP == 7  // gpu errors
  const long double scale = wide[0];
  gpurt::parallelFor(1, [=] GPURT_HOST_DEVICE(size_t i) { ints[i] = static_cast<int>(scale); });  // a GPU has no long double
  gpurt::parallelFor(1, [=] GPURT_HOST_DEVICE(size_t i) { ints[i] = static_cast<int>(wide.size()); });  // a GPU has no long double
#elif GROUP == 8  // host errors
  gpurt::Array<int, 2> grid;
  const gpurt::Box4 box{{0, 1}, {0, 1}, {0, 1}, {0, 1}};
  [[maybe_unused]] const auto a = [grid] { return grid.size(); };  // an Array cannot be copied|AnArrayCannotBeCopied|deleted constructor of '.*Array
  gpurt::Array<int, 2>(grid.box(), 0);  // takes a label|AnArrayTakesALabel|deleted constructor of '.*Array<int, 2>'
  gpurt::Array<float, 2>(3, 4);  // takes a box|AnArrayTakesABox|deleted constructor of '.*Array<float, 2>'
  grid.mirror().view();  // a temporary Array|ATemporaryArray|deleted member function 'view'
  gpurt::parallelMax(1, Function<gpurt::Values<int, int>, size_t>{});  // Values have no order
  gpurt::parallelReduce(1, gpurt::Values{0}, gpurt::Each{gpurt::Max{}}, Function<gpurt::Values<double>, size_t>{});  // the very types
  grid.view()(1);  // as many indices as the array's rank
  grid.view()(1, 0.5);  // an index must be an integer
  gpurt::copy(grid, grid.slice(0, 0));  // views of one rank
  gpurt::copy(grid, gpurt::View<float, 2>());  // elements of one type
  gpurt::copy(gpurt::View<const int, 2>(), grid);  // the target of a copy is read-only
  gpurt::parallelFor(box, Function<void, int, int>{});  // an index for each range of the box
  gpurt::parallelFor(gpurt::BoxList<2>(), Function<void, int, int>{});  // the patch and then its indices
  gpurt::parallelSum(box, Function<double, size_t>{});  // the indices of a point of its box
  gpurt::parallelReduce(1, gpurt::Each<gpurt::Plus, gpurt::Max>{}, Function<std::array<int, 3>, size_t>{});  // an operation for each value
  gpurt::parallelSum(1, Function<std::array<short, 2>, size_t>{});  // small integers would wrap
#endif
  // clang-format on
}
