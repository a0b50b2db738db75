// C = A B with CuTe, in tiles of 64×64×8. All three matrices are column-major, with sides that the tiles divide.
// CuTe comes with CUTLASS, which is an optional install: run scripts/fetch-cuda cutlass.
#include <cute/tensor.hpp>

using namespace cute;

using Matrix = decltype(make_tensor(make_gmem_ptr((float*)nullptr), make_shape(0, 0), make_stride(0, 0)));

struct Params {
    Matrix a; // (m, k)
    Matrix b; // (n, k)
    Matrix c; // (m, n)
};

__global__ void set_up(Params* params, float* a, float* b, float* c, int m, int n, int k)
{
    new (params) Params{make_tensor(make_gmem_ptr(a), make_shape(m, k), make_stride(1, m)),
                        make_tensor(make_gmem_ptr(b), make_shape(n, k), make_stride(k, 1)),
                        make_tensor(make_gmem_ptr(c), make_shape(m, n), make_stride(1, m))};
}

__global__ void __launch_bounds__(256) sgemm(Params params)
{
    using Panel = Shape<_64, _8>;
    __shared__ float storage[2][64 * 8];
    auto stagedA = make_tensor(make_smem_ptr(storage[0]), Layout<Panel>());
    auto stagedB = make_tensor(make_smem_ptr(storage[1]), Layout<Panel>());
    auto panelsA = local_tile(params.a, Panel(), make_coord(blockIdx.x, _));
    auto panelsB = local_tile(params.b, Panel(), make_coord(blockIdx.y, _));
    auto tileC = local_tile(params.c, Shape<_64, _64>(), make_coord(blockIdx.x, blockIdx.y));

    // The threads stand 32 by 8 to copy a panel, and 16 by 16 to multiply.
    const auto toCopy = [](auto tensor) { return local_partition(tensor, Layout<Shape<_32, _8>>(), threadIdx.x); };
    const Layout<Shape<_16, _16>> square;
    auto mine = local_partition(tileC, square, threadIdx.x);
    auto sums = make_fragment_like(mine);
    clear(sums);
    for (int step = 0; step < size<2>(panelsA); ++step) {
        copy(toCopy(panelsA(_, _, step)), toCopy(stagedA));
        copy(toCopy(panelsB(_, _, step)), toCopy(stagedB));
        cp_async_fence(); // On sm_80 and later those copies are asynchronous.
        cp_async_wait<0>();
        __syncthreads();
        gemm(local_partition(stagedA, square, threadIdx.x, Step<_1, X>()),
             local_partition(stagedB, square, threadIdx.x, Step<X, _1>()), sums);
        __syncthreads();
    }
    copy(sums, mine);
}
