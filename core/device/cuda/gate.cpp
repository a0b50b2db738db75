#include "core/device/cuda/gate.h"

#include "core/device/cuda/module.h"

namespace kpad::cuda {
namespace {

// It first counts cycles between two ticks of the timer that are 20 µs apart, and then waits for its ticket.
constexpr const char* kGatePtx = R"(.version 6.3
.target sm_50
.address_size 64
.visible .entry gate(.param .u64 memory, .param .u64 ticket) {
    .reg .u64 at, wanted, opened, first, start, now, span, before, cycles;
    .reg .pred again;
    ld.param.u64 at, [memory];
    ld.param.u64 wanted, [ticket];
    mov.u64 first, %globaltimer;
edge:
    mov.u64 start, %globaltimer;
    setp.eq.u64 again, start, first;
    @again bra edge;
    mov.u64 before, %clock64;
count:
    mov.u64 now, %globaltimer;
    sub.u64 span, now, start;
    setp.lt.u64 again, span, 20000;
    @again bra count;
    mov.u64 cycles, %clock64;
    sub.u64 cycles, cycles, before;
    st.volatile.global.u64 [at + 8], cycles;
    st.volatile.global.u64 [at + 16], span;
wait:
    ld.volatile.global.u64 opened, [at];
    mov.u64 now, %globaltimer;
    sub.u64 span, now, start;
    setp.lt.u64 again, opened, wanted;
    setp.lt.and.u64 again, span, 1000000000, again;
    @again bra wait;
    ret;
})";

} // namespace

Gate::Gate(CUstream stream) : m_stream(stream), m_module(loadModule({.ptx = kGatePtx, .sourcePath = "the gate"})) {
    void* memory = nullptr;
    check(driver().cuModuleGetFunction(&m_kernel, m_module.get(), "gate"), "find the gate");
    check(driver().cuMemHostAlloc(&memory, sizeof(Shared), CU_MEMHOSTALLOC_DEVICEMAP), "allocate the gate");
    m_memory.reset(static_cast<std::byte*>(memory));
    std::memset(memory, 0, sizeof(Shared));
}

void Gate::close() {
    if (shared().opened != m_closings)
        return;
    std::byte* memory = m_memory.get();
    std::array<void*, 2> parameters{static_cast<void*>(&memory), &++m_closings};
    check(driver().cuLaunchKernel(m_kernel, 1, 1, 1, 1, 1, 1, 0, m_stream, parameters.data(), nullptr),
          "close the gate");
}

void Gate::open() {
    shared().opened = m_closings;
}

double Gate::clockMhz() const {
    const auto nanoseconds = static_cast<double>(shared().nanoseconds);
    return nanoseconds == 0 ? 0 : 1000 * static_cast<double>(shared().cycles) / nanoseconds;
}

} // namespace kpad::cuda
