// 2 96 -lineinfo -G
// libcu++'s barrier, pipeline and atomics, which are made of mbarrier, cp.async and cp.async.bulk.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
    __shared__ __align__(16) unsigned stages[2][96];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ unsigned turn;
    const cg::thread_block block = cg::this_thread_block();
    const unsigned t = threadIdx.x;
    if (t == 0) {
        init(&barrier, block.size());
        turn = 0;
    }
    block.sync();

    unsigned sum = 0;
    cuda::memcpy_async(block, stages[0], in, cuda::aligned_size_t<16>(sizeof stages[0]), barrier);
    barrier.arrive_and_wait();
    sum += stages[0][95 - t];
    barrier.wait(barrier.arrive());

    auto pipeline = cuda::make_pipeline(block, &state);
    for (int step = 0; step < 5; ++step) {
        pipeline.producer_acquire();
        cuda::memcpy_async(block, stages[step % 2], in + 97 * step + blockIdx.x, sizeof stages[0], pipeline);
        pipeline.producer_commit();
        pipeline.consumer_wait();
        sum = sum * 3 + stages[step % 2][(t + step) % 96];
        pipeline.consumer_release();
    }
    block.sync();
    cg::memcpy_async(block, stages[1], in + 1000, sizeof stages[1]);
    cg::wait(block);

    // The threads take turns from the last to the first.
    cuda::atomic_ref<unsigned, cuda::thread_scope_block> ticket(turn);
    while (ticket.load(cuda::memory_order_acquire) != 95 - t) {
    }
    sum += stages[1][0] = stages[1][0] * 5 + t;
    ticket.fetch_add(1, cuda::memory_order_release);
    cuda::atomic_ref<unsigned, cuda::thread_scope_device>(out[0]).fetch_max(sum);
    out[1 + blockIdx.x * 96 + t] = sum;
}
