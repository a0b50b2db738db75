// The form is described in races.cu.
#define T threadIdx.x
#define KERNEL(name) extern "C" __global__ void name(int* out, const int* in)

__device__ __noinline__ void wait() { __syncthreads(); }

// 1, 64
KERNEL(barrier_in_a_shrinking_branch) {
    __shared__ int s[64];
    s[T] = in[T];
    __syncthreads();
    for (int d = 32; d > 0; d /= 2) {
        if (T < d) {
            s[T] += s[T + d];
            __syncthreads(); // barrier
        }
    }
    if (T == 0) out[0] = s[0];
}
// 1, 64
KERNEL(barrier_in_an_uneven_loop) {
    int sum = 0;
    for (int i = T; i < 100; i += 64) {
        sum += in[i];
        __syncthreads(); // barrier
    }
    out[T] = sum;
}
// 1, 64
KERNEL(one_barrier_by_two_calls) {
    if (T < 32) {
        out[T] = 1;
        wait();
    } else {
        wait(); // barrier
        out[T] = 2;
    }
}
// 1, 64
KERNEL(some_skip_the_first_barrier) {
    if (T % 2) __syncthreads(); // barrier
    out[T] = 1;
    __syncthreads();
}
// 1, 64
KERNEL(returns_with_work_of_their_own) {
    for (int d = 32; d > 0; d /= 2) {
        if (T >= d) {
            out[T] = d;
            return;
        }
        __syncthreads();
    }
    out[T] = -1;
}
// 1, 64
KERNEL(guard_around_the_whole_kernel) {
    __shared__ int s[64];
    if (T < 50) {
        s[T] = T;
        __syncthreads();
        out[T] = s[49 - T];
    }
}
// 1, 64
KERNEL(barrier_that_counts_too_many) {
    asm volatile("bar.sync 1, 96;"); // barrier
}
// 1, 32
KERNEL(mask_leaves_out_the_caller) {
    out[T] = __ballot_sync(0xffff, in[T] > 2); // warp-sync
}
// 1, 32
KERNEL(full_mask_in_a_branch) {
    int v = in[T];
    if (T < 16) v = __shfl_sync(~0u, v, 0); // warp-sync
    out[T] = v;
}
// 1, 32
KERNEL(full_mask_before_a_barrier) {
    if (T < 16) __syncwarp(); // warp-sync
    __syncthreads();
}
// 1, 32
KERNEL(masks_that_disagree) {
    out[T] = __any_sync(T < 16 ? 0xffff : ~0u, in[T]); // warp-sync
}
// 1, 32
KERNEL(shuffle_from_an_exited_lane) {
    if (T >= 20) return;
    out[T] = __shfl_down_sync(~0u, in[T], 1); // warp-sync
}
// 1, 40
KERNEL(shuffle_in_a_short_warp) {
    float v = in[T];
    for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d); // warp-sync
    out[T] = v;
}
// 1, 32
KERNEL(full_mask_after_exits) {
    if (T >= 20) return;
    out[T] = __shfl_sync(~0u, in[T], 0) + __popc(__ballot_sync(~0u, T & 1));
}
// 1, 32
KERNEL(shuffles_in_both_branches) {
    int v = in[T];
    if (T % 2) v = __shfl_xor_sync(~0u, v, 1);
    else v = __shfl_xor_sync(~0u, v + 1, 1) * 2;
    out[T] = v;
}
// 1, 32
KERNEL(active_mask_and_segments) {
    double v = in[T];
    if (T < 16)
        for (int d = 4; d > 0; d /= 2) v += __shfl_down_sync(__activemask(), v, d, 8);
    out[T] = v;
}
