// 1 64 -lineinfo -G
// wmma in each shape and layout, with a half accumulator, and with elements of less than a byte.
#include <mma.h>

using namespace nvcuda::wmma;

template <int M, int N, int K, class Element, class Sum, class LayoutA, class LayoutB, class Stored>
__device__ void product(const Stored* data, unsigned stride, unsigned*& out, layout_t layout) {
    fragment<matrix_a, M, N, K, Element, LayoutA> a;
    fragment<matrix_b, M, N, K, Element, LayoutB> b;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(a, data, stride);
    load_matrix_sync(b, data + 1024, stride);
    fill_fragment(sum, Sum(5));
    mma_sync(sum, a, b, sum);
    for (Sum& element : sum.x) element = element + element;
    Sum* stored = reinterpret_cast<Sum*>(out);
    store_matrix_sync(stored, sum, 32, layout);
    __syncwarp();
    load_matrix_sync(sum, stored, 32, layout);
    mma_sync(sum, a, b, sum);
    store_matrix_sync(stored, sum, 32, layout);
    out += 1024;
}

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
    __shared__ __align__(32) half halves[4096];
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) halves[i] = half(float(in[i] % 7) - 3);
    __syncthreads();
    const int warp = threadIdx.x / 32;
    out += 16384 * warp;
    product<16, 16, 16, half, half, row_major, row_major>(halves + 32 * warp, 32, out, mem_row_major);
    product<16, 16, 16, half, float, col_major, col_major>(halves, 48, out, mem_col_major);
    product<32, 8, 16, half, float, row_major, col_major>(halves, 32, out, mem_row_major);
    product<8, 32, 16, half, half, col_major, row_major>(halves, 32, out, mem_col_major);
    const auto* bytes = reinterpret_cast<const unsigned char*>(in + 64 * warp);
    product<32, 8, 16, unsigned char, int, col_major, row_major>(bytes, 32, out, mem_col_major);
    product<8, 32, 16, unsigned char, int, row_major, col_major>(bytes, 32, out, mem_row_major);
    product<8, 8, 32, experimental::precision::s4, int, row_major, col_major>(in, 64, out, mem_row_major);
}
