#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <cmath>

namespace kpad::test {
namespace {

/// Runs a body that has `out`, the flat thread index `t` and the global one `i`, and checks out[i] against `want`.
/// It is built both optimised and with -G, which turns inlined built-ins into calls and variables into memory.
void checkKernel(const std::string& body, const std::string& want, const std::string& block = "100",
                 const std::string& before = {}) {
    const std::string source = before + R"(
        __global__ void k(double* out) {
            const int threads = blockDim.x * blockDim.y * blockDim.z;
            const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, i = blockIdx.x * threads + t;
            )" + body + "\n}";
    for (const char* options : {"", "'-G'"}) {
        std::string threads = block;
        std::ranges::replace(threads, ',', '*');
        const Result result = Sandbox().run(source, fmt::format(R"(
            vars.threads = "{}"
            compile.options = [{}]
            buffers.out = {{ shape = ["3 * threads"], fill = -1 }}
            launch = [{{ kernel = "k", grid = 3, block = [{}], args = ["out"] }}]
            expect.out = {{ value = "{}", rtol = 1e-6, atol = 1e-6 }})",
                                                                threads, options, block, want));
        CAPTURE(options);
        CHECK(result.message.empty());
        CHECK(result.ran.value().report.verdicts.size() == 1);
    }
}

std::string faultOf(const std::string& body) {
    Request request = Sandbox().request(
        "__device__ __noinline__ int deep(int n) { return n < 0 ? 1 : n * deep(n + 1) + deep(n + 2); }\n"
        "__global__ void k(int* out, int n) {\n" +
            body + "\n}",
        "buffers.out.shape = [100]\n[[launch]]\ngrid = 2\nblock = 64\nargs = ['out', 100]");
    request.device = "cpu";
    const Result result = Sandbox().process(request);
    CHECK(result.status == Status::Fault);
    return result.message;
}

} // namespace

TEST_CASE("threads find their indices in blocks of any shape", "[engine][device]") {
    checkKernel("out[i] = 1000 * blockIdx.x + t;", "1000 * (i / threads) + i % threads",
                GENERATE(as<std::string>(), "1", "33", "1024", "7,5,3", "1,40", "16,16"));
}

TEST_CASE("divergent loops, breaks and early returns keep each thread's own values", "[engine][device]") {
    checkKernel(R"(if (i % 7 == 3) return;
        int sum = 0;
        for (int j = 0; j < i % 11; ++j) { if (j == 8) break; if (j % 2 != i % 2) continue; sum += j; }
        out[i] = sum;)",
                "i % 7 == 3 ? -1 : i % 2 ? pow(min(i % 11, 8) / 2, 2) : cdiv(min(i % 11, 8), 2) * (cdiv(min(i % 11, "
                "8), 2) - 1)");
}

TEST_CASE("one generic pointer can reach every address space", "[engine][device]") {
    checkKernel(R"(__shared__ int inShared[100];
        int inLocal[2] = {t, 2 * t};
        inShared[t] = 3 * t;
        __syncthreads();
        const int* places[] = {&inLocal[1], &inShared[99 - t], &inConstant[1], &inGlobal};
        out[i] = *places[i % 4];)",
                "i % 4 == 0 ? 2 * (i % 100) : i % 4 == 1 ? 3 * (99 - i % 100) : i % 4 == 2 ? 8 : 9", "100",
                "__constant__ int inConstant[2] = {7, 8}; __device__ int inGlobal = 9;");
}

TEST_CASE("a barrier counts only the threads that have not exited", "[engine][device]") {
    checkKernel("if (t >= 64) return; out[i] = __syncthreads_count(t % 4 == 0) + 100 * __syncthreads_and(t < 64) + "
                "1000 * __syncthreads_or(t == 70);",
                "i % 100 < 64 ? 116 : -1");
}

TEST_CASE("shuffles and votes work across a warp and within its segments", "[engine][device]") {
    checkKernel(R"(int sum = t;
        for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
        out[i] = sum + 1e4 * __shfl_up_sync(~0u, t % 32, 1, 8) + 1e6 * __popc(__ballot_sync(~0u, t % 2));)",
                "1024 * (i % 64 / 32) + 496 + 1e4 * (i % 8 ? i % 32 - 1 : i % 32) + 16e6", "64");
}

TEST_CASE("lanes meet at a shuffle from both sides of a branch", "[engine][device]") {
    checkKernel("if (t % 2) out[i] = __shfl_xor_sync(~0u, 10 * t, 1); else out[i] = 0.5 + __shfl_xor_sync(~0u, -t, 1);",
                "i % 2 ? 1 - i % 64 : 0.5 + 10 * (i % 64 + 1)", "64");
}

TEST_CASE("atomics in shared and global memory lose no update", "[engine][device]") {
    checkKernel(R"(__shared__ unsigned most; __shared__ float sum;
        if (t == 0) { most = 0; sum = 0; }
        __syncthreads();
        atomicMax(&most, t); atomicAdd(&sum, 0.5f);
        __syncthreads();
        if (t == 0) atomicAdd(out, most + sum);
        if (i > 0) atomicAdd(out, 1.0);)",
                "i ? -1 : -1 + 3 * (99 + 50) + 299");
}

TEST_CASE("a lock contended inside a warp makes progress", "[engine][device]") {
    checkKernel(R"(while (atomicCAS(&lock, 0, 1)) {}
        __threadfence(); *(volatile double*)out += 1; __threadfence();
        atomicExch(&lock, 0);)",
                "i ? -1 : 299", "100", "__device__ int lock;");
}

TEST_CASE("a block can wait for one that starts after it", "[engine][device]") {
    checkKernel("if (i == 299) turn = 5; while (turn == 0) {} out[i] = turn;", "5", "100",
                "__device__ volatile int turn;");
}

TEST_CASE("recursion, function pointers and virtual calls diverge freely", "[engine][device]") {
    checkKernel("Twice twice; Shape plain; Shape* shape = i % 2 ? &twice : &plain; int (*f)(int) = i % 3 ? triangle : "
                "negate; out[i] = shape->of(f(i % 6));",
                "(i % 2 + 1) * (i % 3 ? (i % 6) * (i % 6 + 1) / 2 : -(i % 6))", "100", R"(
        __device__ __noinline__ int triangle(int n) { volatile int kept = n; return n == 0 ? 0 : triangle(n - 1) + kept; }
        __device__ int negate(int n) { return -n; }
        struct Shape { __device__ virtual int of(int x) { return x; } };
        struct Twice : Shape { __device__ int of(int x) override { return 2 * x; } };)");
}

TEST_CASE("the maths library agrees with the host's", "[engine][device]") {
    checkKernel("float x = i / 64.0f; out[i] = sinf(x) + expf(-x) + logf(x + 1) + powf(x, 1.5f) + tanhf(x) + cos(1e6 * "
                "i) + erf(x / 8.0) + cbrt(double(i));",
                "sin(i / 64.0) + exp(-i / 64.0) + log(i / 64.0 + 1) + pow(i / 64.0, 1.5) + tanh(i / 64.0) + cos(1e6 * "
                "i) + erf(i / 512.0) + cbrt(i)");
}

TEST_CASE("printf formats as C does", "[engine][device]") {
    const Result result = Sandbox().run(R"(__global__ void k() {
        printf("%d|%5.2f|%-4s|%c|%#x|%lld|%hd|%+.1e|%%|%03u|%*d\n", -7, 3.14159f, "ab", 'z', 255, -(1LL << 40), (short)-3, 12345.0, 5u, 3, 1);
    })",
                                        "[[launch]]\ngrid = 1\nblock = 1");
    CHECK(result.ran.value().report.printed == "-7| 3.14|ab  |z|0xff|-1099511627776|-3|+1.2e+04|%|005|  1\n");
}

TEST_CASE("hand-written PTX runs, with its parameters by position", "[engine][device]") {
    const Result result = Sandbox().run(
        R"(.version 7.0
        .target sm_75
        .address_size 64
        .func (.reg .s32 square) times_itself(.reg .s32 x) { mul.lo.s32 square, x, x; ret; }
        .visible .entry k(.param .u64 out, .param .s32 bias) {
            .reg .s32 t, b; .reg .u64 p; .reg .pred odd;
            .shared .align 4 .b8 tile[16];
            mov.u32 t, %tid.x;
            ld.param.u64 p, [out];
            mad.wide.s32 p, t, 4, p;
            mov.u32 b, tile;
            mad.lo.s32 b, t, 4, b;
            call (t), times_itself, (t);
            st.shared.s32 [b], t;
            bar.sync 0;
            ld.shared.s32 b, [tile + 12];
            setp.eq.s32 odd, t, 1;
            @odd ld.param.s32 t, [bias];
            add.s32 t, t, b;
            st.s32 [p], t;
        })",
        "buffers.out = { type = 'i32', shape = [4] }\n[[launch]]\ngrid = 1\nblock = 4\nargs = ['out', -100]");
    CHECK(valuesOf(result, "out") == std::vector<double>{9, -91, 13, 18});
}

TEST_CASE("a fault on the engine names the line, the thread and the cause", "[engine]") {
    CHECK_THAT(faultOf("out[blockIdx.x * 64 + threadIdx.x] = 1;"),
               says("kernel.cu:3: thread (36,0,0) of block (1,0,0) wrote out[100], but out ends at out[99]."));
    CHECK_THAT(faultOf("*out = out[(int)threadIdx.x - 1];"), says("read out[-1], before the start"));
    CHECK_THAT(faultOf("*(int*)((char*)out + n / 50) = 1;"), says("misaligned"));
    CHECK_THAT(faultOf("extern __shared__ int s[]; s[n] = 1; __syncthreads(); *out = s[0];"),
               says("more dynamic shared memory"));
    CHECK_THAT(faultOf("*out = deep(n);"), says("recursion that never ends"));
    CHECK_THAT(faultOf("*(volatile int*)malloc(1 << 20) = 1;"), says("heap of 8 MiB is exhausted"));
    CHECK_THAT(faultOf("if (threadIdx.x < 32) asm(\"bar.sync 1;\"); else asm(\"bar.sync 2;\");"), says("deadlocked"));
}

TEST_CASE("an atomic through a generic pointer is atomic for the lanes that point to global memory",
          "[engine][device]") {
    const Result result =
        Sandbox().run(R"(__global__ void k(int* total) {
            __shared__ int own;
            int* volatile target = threadIdx.x == 0 ? &own : total;
            for (int i = 0; i < 200; ++i) atomicAdd(target, 1);
        })",
                      "buffers.total.shape = [1]\n[[launch]]\ngrid = 500\nblock = 64\nargs = ['total']");
    CHECK(valuesOf(result, "total") == std::vector<double>{500 * 63 * 200});
}

TEST_CASE("a loop that waits behind a fence lets another warp run", "[engine]") {
    const Result result =
        Sandbox().run(R"(__global__ void k(int* flags) {
            if (threadIdx.x == 0) { while (flags[1] == 0) __threadfence(); flags[0] = 1; }
            if (threadIdx.x == 32) atomicExch(flags + 1, 5);
        })",
                      "buffers.flags.shape = [2]\n[[launch]]\ngrid = 1\nblock = 64\nargs = ['flags']");
    CHECK(valuesOf(result, "flags") == std::vector<double>{1, 5});
}

TEST_CASE("what the engine lacks is refused by name and line, and only for kernels that reach it", "[engine]") {
    Sandbox sandbox;
    const std::string source =
        "__global__ void fine() {}\n__global__ void exotic() {\n printf(\"ran\");\n asm(\"pmevent 1;\");\n}";
    Request request = sandbox.request(source, "[[launch]]\nkernel = 'exotic'\ngrid = 1\nblock = 1");
    request.device = "cpu";
    const Result result = sandbox.process(request);
    CHECK(result.status == Status::Unavailable);
    CHECK(result.message == "kernel.cu:4: The CPU engine cannot run pmevent.");
    CHECK(result.ran.value().report.printed.empty());
    request.project.config.launches[0].kernel = "fine";
    CHECK(sandbox.process(request).status == Status::Ok);
}

} // namespace kpad::test
