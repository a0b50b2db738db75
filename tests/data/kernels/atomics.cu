// 2 64 -lineinfo
// Each thread updates words of its own, so that the order of threads does not matter; and bulk copies in a cluster.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

extern "C" __global__ void __cluster_dims__(2, 1, 1) k(const unsigned* in, unsigned* out) {
    const unsigned i = blockIdx.x * 64 + threadIdx.x;
    const unsigned *b = in + 4096 + 32 * i, small = b[0] & 0xbfffbfff;
    unsigned* mine = out + 32 * i;
    for (int j = 0; j < 24; ++j) mine[j] = in[32 * i + j] & 0xbfffbfff;
    mine[24] = atomicInc(mine, b[0]) + atomicDec(mine + 1, b[1]) + atomicMin((int*)mine + 2, (int)b[2]);
    mine[25] = atomicXor(mine + 3, b[3]) + atomicMax((long long*)(mine + 4), *(const long long*)(b + 4));
    mine[26] = atomicCAS((unsigned short*)(mine + 6), (unsigned short)in[32 * i + 6], (unsigned short)b[6]);
    atomicAdd((half2*)(mine + 7), *(const half2*)&small);
    atomicAdd((float2*)(mine + 8), make_float2(__uint_as_float(small), 1e-40f));
    atomicAdd((__nv_bfloat162*)(mine + 10), *(const __nv_bfloat162*)&small);
    atomicAdd((half*)(mine + 11) + 1, *(const half*)&small);
    asm volatile("red.global.max.noftz.v2.f16 [%0], {%1, %2};" ::"l"(mine + 12), "h"((short)small), "h"((short)i) : "memory");
    struct __align__(16) Wide { unsigned words[4]; };
    Wide* wide = reinterpret_cast<Wide*>(mine + 16);
    const Wide old = atomicExch(wide, *reinterpret_cast<const Wide*>(b));
    mine[27] = atomicCAS(wide + 1, i % 2 ? wide[1] : old, old).words[3];

    __shared__ __align__(16) unsigned box[68];
    __shared__ unsigned long long barrier;
    const unsigned at = __cvta_generic_to_shared(&barrier), boxAt = __cvta_generic_to_shared(box);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 272;"
                     "fence.mbarrier_init.release.cluster;" ::"r"(at) : "memory");
    }
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    if (i == 0)
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], %3;"
                     ::"r"(boxAt), "l"(in), "r"(at), "h"((short)3) : "memory");
    if (threadIdx.x < 4)
        asm volatile("{ .reg .b32 to, bar; mapa.shared::cluster.u32 to, %0, %2; mapa.shared::cluster.u32 bar, %1, %2;"
                     "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [to], %3, [bar]; }"
                     ::"r"(boxAt + 256 + 4 * threadIdx.x), "r"(at), "r"(blockIdx.x ^ 1), "r"(i) : "memory");
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(at) : "memory");
    asm volatile("fence.proxy.async; barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    if (threadIdx.x == 0)
        asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%0], [%1], 272;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out + 8192), "r"(boxAt) : "memory");
}
