// 4 128 -lineinfo -G
// Cooperative groups: tiles within a warp, partitions, and a cluster's shared memory.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

extern "C" __global__ void __cluster_dims__(2, 1, 1) k(const unsigned* in, unsigned* out) {
    __shared__ unsigned box[128];
    const cg::thread_block block = cg::this_thread_block();
    const cg::cluster_group cluster = cg::this_cluster();
    const unsigned t = threadIdx.x, value = in[blockIdx.x * 128 + t];
    out += 8 * (blockIdx.x * 128 + t);
    const auto warp = cg::tiled_partition<32>(block);
    out[0] = cg::reduce(cg::tiled_partition<8>(block), value, cg::greater<unsigned>());
    out[1] = cg::inclusive_scan(warp, value);
    out[2] = cg::reduce(cg::tiled_partition<16>(block), value, cg::plus<unsigned>());
    out[3] = cg::exclusive_scan(cg::labeled_partition(warp, value % 3), value);
    out[4] = cg::reduce(cg::binary_partition(warp, value % 2 == 0), value, cg::bit_xor<unsigned>());

    box[t] = value;
    cluster.sync();
    unsigned* other = cluster.map_shared_rank(box, cluster.block_rank() ^ 1);
    out[5] = other[127 - t] + cluster.query_shared_rank(other);
    cluster.sync();
    atomicAdd(other + value % 128, t);
    cluster.sync();
    out[6] = box[t];

    // A named barrier hands a word from the upper warps to the lower ones.
    __syncthreads();
    if (t >= 64) {
        box[t - 64] = value + 1;
        asm volatile("bar.arrive 1, 128;" ::: "memory");
    } else {
        asm volatile("bar.sync 1, 128;" ::: "memory");
        out[7] = box[t];
    }
}
