// Team kernels against a copy and against cuSPARSE.
#include <cusparse.h>

#include "cuda_peers.hpp"
#include "team_workloads.hpp"

namespace bench {
namespace {

using bench::ok;

struct TransposeByElement {
  const double* in;
  double* out;
  std::size_t side;
  __device__ void operator()(std::size_t i) const { out[i] = in[i % side * side + i / side]; }
};

void raceTranspose(Race& race) {
  constexpr std::size_t Side = 8192;
  const auto in = randomBuffer<double>(Side * Side);
  gpurt::Buffer<double> out(in.size()), expected(in.size());
  plainFor(in.size(), TransposeByElement{in.data(), expected.data(), Side});
  const Transpose<32> transpose{in.data(), out.data(), Side};
  race.add("gpurt", [&] { gpurt::parallelForTeams(transpose.tiles(), transpose.ScratchBytes, transpose); });
  // It moves as many bytes, from a matrix that is transposed already.
  race.add("copy", [&] {
    ok(cudaMemcpyAsync(out.data(), expected.data(), out.size() * sizeof(double), cudaMemcpyDeviceToDevice));
    wait();
  });
  checkOutput(race, out);
  race.bytes(2.0 * sizeof(double) * Side * Side).target("gpurt", {"copy"}, 0.95).run();
}

void ok(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

// With its buffer allocated and the matrix analysed beforehand.
class CusparseProduct {
 public:
  CusparseProduct(SparseProduct& product, cusparseSpMVAlg_t algorithm) : algorithm_(algorithm) {
    const auto rows = static_cast<std::int64_t>(product.rows),
               columns = static_cast<std::int64_t>(product.x.size());
    ok(cusparseCreate(&handle_));
    ok(cusparseCreateCsr(&matrix_, rows, columns, static_cast<std::int64_t>(product.values.size()),
                         product.starts.data(), product.columns.data(), product.values.data(),
                         CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    ok(cusparseCreateDnVec(&x_, columns, product.x.data(), CUDA_R_64F));
    ok(cusparseCreateDnVec(&y_, rows, product.y.data(), CUDA_R_64F));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    buffer_.resize(bytes);
    call(cusparseSpMV_preprocess, buffer_.data());
  }
  ~CusparseProduct() {
    cusparseDestroyDnVec(y_);
    cusparseDestroyDnVec(x_);
    cusparseDestroySpMat(matrix_);
    cusparseDestroy(handle_);
  }
  CusparseProduct(const CusparseProduct&) = delete;
  CusparseProduct& operator=(const CusparseProduct&) = delete;

  void run() {
    call(cusparseSpMV, buffer_.data());
    wait();
  }

 private:
  template <class Function, class Last>
  void call(Function* function, Last* last) {
    const double one = 1, zero = 0;
    ok(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, y_, CUDA_R_64F,
                algorithm_, last));
  }

  cusparseSpMVAlg_t algorithm_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr, y_ = nullptr;
  gpurt::Buffer<char> buffer_;
};

template <unsigned TeamSize>
void raceSparseProduct(Race& race, std::size_t perRow) {
  SparseProduct product(std::size_t{1} << 26, perRow);
  CusparseProduct first(product, CUSPARSE_SPMV_CSR_ALG1), second(product, CUSPARSE_SPMV_CSR_ALG2);
  race.add("gpurt", [&] { gpurt::parallelForTeams<TeamSize>(product.rows, 0, product.functor()); });
  race.add("cusparse 1", [&] { first.run(); }).add("cusparse 2", [&] { second.run(); });
  race.check([&] { product.y.fill(-1); }, [&] { return weightedSquares(product.y); }, RoundingTolerance);
  race.target("gpurt", {"cusparse 1", "cusparse 2"}, 1).run();
}

[[maybe_unused]] const bool registered =
    addRace("teams/transpose", 31, raceTranspose) &&
    addRace("teams/sparse-27", 31, [](Race& race) { raceSparseProduct<8>(race, 27); }) &&
    addRace("teams/sparse-200", 31, [](Race& race) { raceSparseProduct<32>(race, 200); }) &&
    addRace("teams/sparse-4096", 31, [](Race& race) { raceSparseProduct<512>(race, 4096); });

}  // namespace
}  // namespace bench
