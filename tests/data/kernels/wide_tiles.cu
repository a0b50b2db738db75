// 4 128 -lineinfo -G
// Tiles of several warps. They stay out of groups.cu: in a cluster, an H200 gives one block another block's sum.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
    const unsigned i = blockIdx.x * 128 + threadIdx.x;
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    out[2 * i] = cg::reduce(tile, in[i], cg::plus<unsigned>());
    out[2 * i + 1] = tile.shfl(in[i], 37);
}
