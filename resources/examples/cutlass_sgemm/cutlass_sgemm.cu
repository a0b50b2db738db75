// C = A B with CUTLASS's SIMT kernel, in tiles of 128×128×8. All three matrices are column-major.
// CUTLASS is an optional install: run scripts/fetch-cuda cutlass.
#include <cutlass/epilogue/thread/linear_combination.h>
#include <cutlass/gemm/kernel/default_gemm.h>
#include <cutlass/gemm/threadblock/threadblock_swizzle.h>

using Columns = cutlass::layout::ColumnMajor;
using Rows = cutlass::layout::RowMajor;
using Swizzle = cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>;
using Tile = cutlass::gemm::GemmShape<128, 128, 8>;

// The kernel writes rows. A column-major matrix is its own transpose in rows, so it is given Cᵀ = Bᵀ Aᵀ.
using Gemm = cutlass::gemm::kernel::DefaultGemm<
    float, Rows, 1, float, Rows, 1, float, Rows, float, cutlass::arch::OpClassSimt, cutlass::arch::Sm50, Tile,
    cutlass::gemm::GemmShape<32, 64, 8>, cutlass::gemm::GemmShape<1, 1, 1>,
    cutlass::epilogue::thread::LinearCombination<float, 1>, Swizzle, 2, false, cutlass::arch::OpMultiplyAdd>::GemmKernel;

// Params holds strides that its constructor works out, so one thread constructs it for the next launch.
__global__ void set_up(Gemm::Params* params, float* a, float* b, float* c, int m, int n, int k)
{
    const cutlass::gemm::GemmCoord size(n, m, k);
    const auto tiles = Swizzle::get_tiled_shape(size, {Tile::kM, Tile::kN, Tile::kK}, 1);
    new (params) Gemm::Params(size, tiles, {b, Rows(k)}, {a, Rows(m)}, {c, Rows(m)}, {c, Rows(m)}, {1.0f, 0.0f});
}

__global__ void __launch_bounds__(Gemm::kThreadCount) sgemm(Gemm::Params params)
{
    __shared__ alignas(16) char storage[sizeof(Gemm::SharedStorage)];
    Gemm()(params, *reinterpret_cast<Gemm::SharedStorage*>(storage));
}
