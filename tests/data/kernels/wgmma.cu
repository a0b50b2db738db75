// 1 256 -lineinfo
// Two warpgroups multiply with every swizzle, both majors, a in registers, and the other element types.
#include <cuda_fp16.h>

#define D "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define PRODUCT(TEXT, ...)                                                                                     \
    {                                                                                                          \
        unsigned d[8] = {};                                                                                    \
        for (int repeat = 0; repeat < 2; ++repeat) {                                                           \
            asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." TEXT                        \
                         "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"                 \
                         : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), \
                           "+r"(d[7])                                                                          \
                         : __VA_ARGS__                                                                         \
                         : "memory");                                                                          \
        }                                                                                                      \
        unsigned hash = 0;                                                                                     \
        for (unsigned word : d) hash = hash * 31 + (word == 0x80000000 ? 0 : word ^ word >> 15);               \
        *out = hash;                                                                                           \
        out += blockDim.x;                                                                                     \
    }

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
    __shared__ __align__(1024) half tile[16384];
    // Small even numbers: their bits are also small and exact as bf16 and as tf32.
    for (int i = threadIdx.x; i < 16384; i += blockDim.x) tile[i] = half(float(in[i] % 3) * (in[i] & 8 ? 2 : -2));
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    out += threadIdx.x;
    const unsigned* words = reinterpret_cast<const unsigned*>(tile) + 4 * threadIdx.x;
    const unsigned long long start = __cvta_generic_to_shared(tile) >> 4;
    for (unsigned long long swizzle = 0; swizzle < 4; ++swizzle) {
        const unsigned long long a = start | 128ull << 16 | 64ull << 32 | swizzle << 62;
        const unsigned long long b = a + 1024;
        PRODUCT("m64n16k16.f32.f16.f16 " D ", %8, %9, 1, 1, 1, 0, 0", "l"(a), "l"(b))
        PRODUCT("m64n16k16.f32.f16.f16 " D ", %8, %9, 1, -1, 1, 1, 0", "l"(a), "l"(b))
        PRODUCT("m64n16k16.f32.bf16.bf16 " D ", %8, %9, 0, 1, -1, 0, 1", "l"(a), "l"(b))
        PRODUCT("m64n16k16.f32.f16.f16 " D ", {%8, %9, %10, %11}, %12, 1, 1, 1, 1", "r"(words[0]), "r"(words[1]),
                "r"(words[2]), "r"(words[3]), "l"(b))
        PRODUCT("m64n16k32.s32.s8.u8 " D ", %8, %9, 1", "l"(a), "l"(b))
        PRODUCT("m64n16k32.f32.e4m3.e5m2 " D ", %8, %9, 1, 1, 1", "l"(a), "l"(b))
        PRODUCT("m64n16k256.s32.b1.b1.and.popc " D ", %8, %9, 1", "l"(a), "l"(b))
        if (swizzle == 1 || swizzle == 2) // Further along k, inside a swizzled line.
            PRODUCT("m64n16k16.f32.f16.f16 " D ", %8, %9, 1, 1, 1, 0, 0", "l"(a + 2), "l"(b + 2))
    }
}
