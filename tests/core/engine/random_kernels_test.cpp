#include "core/base/text.h"
#include "core/platform/host.h"
#include "tests/core/engine/direct_run.h"
#include "tests/support/catch.h"

#include <random>

namespace kpad::test {
namespace {

/// Writes kernels that have no race and no undefined behaviour, so that every device must agree on them.
class KernelWriter {
public:
    explicit KernelWriter(unsigned seed) : m_random(seed) {}

    std::string kernel(const std::string& name) {
        std::string text = fmt::format(R"(extern "C" __global__ void {}(const unsigned* in, unsigned* out) {{
            __shared__ unsigned tile[1024];
            const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
            const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
            const unsigned warpMask = threads - t / 32 * 32 >= 32 ? ~0u : (1u << threads % 32) - 1;
            unsigned* mine = out + 16 + (blockIdx.x * threads + t) * 8;
            unsigned a = t, b = threadIdx.x + blockIdx.x, c = 1, d = in[t], own[4] = {{1, 2, 3, 4}};
            )",
                                       name);
        for (int phase = 0; phase < 4; ++phase) {
            text += statements(3, false);
            text += fill({"tile[t] = $; __syncthreads(); @ += tile[$ % threads]; __syncthreads();",
                          "tile[t] = $; __syncthreads(); @ ^= tile[threads - 1 - t]; __syncthreads();",
                          "@ += __shfl_sync(warpMask, $, $ % __popc(warpMask));", "@ ^= __ballot_sync(warpMask, ?);",
                          ("tile[t] = $; __syncthreads(); if (t < threads / 2) tile[t] += tile[t + threads / 2]; "
                           "__syncthreads(); @ += tile[t]; __syncthreads();"),
                          "@ += __syncthreads_count(?);"},
                         2);
        }
        return text + "if (a % 5 == 0) return;\n" + statements(2, false) +
               "mine[0] = a; mine[1] = b; mine[2] = c; mine[3] = d + own[a % 4];\n}\n";
    }

    unsigned below(std::size_t count) { return static_cast<unsigned>(m_random() % count); }

private:
    /// Picks a form, and fills in $ with a value, @ with a variable, ? with a condition and ~ with a constant.
    std::string fill(std::initializer_list<std::string_view> forms, int depth) {
        std::string text;
        for (const char c : forms.begin()[below(forms.size())])
            text += c == '$'   ? value(depth - 1)
                    : c == '?' ? condition(depth - 1)
                    : c == '@' ? std::string(1, "abcd"[below(4)])
                    : c == '~' ? constant()
                               : std::string(1, c);
        return text;
    }

    std::string constant() {
        constexpr std::array kNearWraps{0x7fffffe0U, 0xffffffe0U, 0x80000000U, 0x40000001U, 0xffffffffU};
        return fmt::format("{}u", below(3) == 0 ? kNearWraps.at(below(kNearWraps.size())) : below(40));
    }

    std::string value(int depth) {
        if (depth <= 0)
            return fill({"@", "@", "t", "threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x", "~", "(t * ~ + ~)",
                         "(~ - threadIdx.x)"},
                        0);
        return fill({"($ + $)",
                     "($ - $)",
                     "($ * $)",
                     "($ * ~)",
                     "($ ^ $)",
                     "($ & $)",
                     "($ << ($ & 31))",
                     "($ >> ($ & 31))",
                     "($ / ($ | 1))",
                     "($ % ($ | 1))",
                     "min($, $)",
                     "(unsigned)max((int)$, (int)$)",
                     "choose(?, $, $)",
                     "(unsigned)((long long)(int)$ * 12 >> 20)",
                     "(unsigned)((unsigned long long)$ * ~ >> 28)",
                     "(unsigned)(short)$",
                     "in[$ % 4096]",
                     "in[t + ~ % 64]",
                     "in[threadIdx.y * 37 + 2 * threadIdx.x + threadIdx.z]",
                     "in[4000 - t]",
                     "in[threadIdx.y * 41 + threadIdx.x + 5]",
                     "in[threadIdx.y * 3]",
                     "((const uint2*)in)[t + 1].y",
                     "in[(int)($ % 64) - 32 + 100]",
                     "(unsigned)((const signed char*)in)[t + 3]",
                     "own[$ % 4]",
                     "__float_as_uint((float)$ * 0.3f + (float)(int)$)",
                     "mix($, $)"},
                    depth);
    }

    std::string condition(int depth) {
        return fill({"$ < $", "(int)$ <= (int)$", "$ == $", "t < ~", "t != ~", "(int)(~ - 3 * t) < 0",
                     "threadIdx.x > ~", "$ % 3 == 0", "(t * ~ + ~) < ~"},
                    depth);
    }

    std::string statements(int depth, bool inLoop) {
        std::string text;
        for (unsigned count = 1 + below(3); count > 0; --count) {
            const unsigned kind = below(depth > 0 ? 8 : 4);
            if (kind == 0 && inLoop) {
                text += fill({"if (?) break;\n", "if (?) continue;\n"}, 2);
            } else if (kind < 4) {
                text += fill({"@ = $;\n", "@ += $;\n", "own[$ % 4] = $;\n", "mine[4 + $ % 4] += $;\n",
                              "atomicAdd(out + $ % 16, $);\n"},
                             3);
            } else if (kind < 6) {
                text += fill({"if (?) {\n"}, 2);
                text += statements(depth - 1, inLoop) + (kind == 4 ? "} else {\n" : "");
                text += statements(depth - 1, inLoop) + "}\n";
            } else {
                text += fill({"for (unsigned j = $ % 5; j > 0; --j) {\n",
                              "for (unsigned j = t; j < 2 * threads + 9; j += threads) {\n@ += in[j];\n"},
                             2);
                text += statements(depth - 1, true) + "}\n";
            }
        }
        return text;
    }

    std::mt19937 m_random;
};

} // namespace

// KERNELPAD_SEEDS asks for a longer search, and KERNELPAD_FIRST_SEED for one that starts elsewhere.
TEST_CASE("random kernels give the same words in every mode of the engine, and on a GPU", "[engine][device]") {
    constexpr int kKernelsPerSeed = 6;
    constexpr std::array<Dim3, 12> kBlocks{{{1, 1, 1},
                                            {16, 5, 1},
                                            {32, 3, 1},
                                            {32, 1, 1},
                                            {45, 1, 1},
                                            {256, 1, 1},
                                            {16, 16, 1},
                                            {7, 9, 1},
                                            {1, 50, 1},
                                            {5, 3, 7},
                                            {8, 4, 4},
                                            {33, 2, 3}}};
    const std::uint64_t seeds = parseCount(environmentVariable("KERNELPAD_SEEDS")).value_or(8);
    const auto first = static_cast<unsigned>(parseCount(environmentVariable("KERNELPAD_FIRST_SEED")).value_or(0));
    for (unsigned seed = first; seed < first + seeds; ++seed) {
        KernelWriter writer(seed);
        std::string source = "__device__ unsigned choose(bool test, unsigned a, unsigned b) { return test ? a : b; }\n"
                             "__device__ __noinline__ unsigned mix(unsigned a, unsigned b) {\n"
                             "while (a % 4 == 1) a = a / 4 + b % 2 * 2;\nreturn a ^ b; }\n";
        for (int i = 0; i < kKernelsPerSeed; ++i)
            source += writer.kernel(fmt::format("k{}", i));
        DirectLaunch launch{
            .code = compileDirectly(source, "sm_80", {"--fmad=false", "-w", seed % 4 == 3 ? "-G" : "-lineinfo"}),
            .input = Bytes(1 << 14),
            .outputBytes = 1 << 15};
        std::ranges::generate(launch.input, [&] { return static_cast<std::byte>(writer.below(256)); });

        const auto modes = engines();
        for (int run = 0; run < 3 * kKernelsPerSeed; ++run) {
            launch.symbol = fmt::format("k{}", run / 3);
            launch.shape = {{3, 1, 1}, kBlocks.at(writer.below(kBlocks.size()))};
            const Bytes want = runOn(gpuUnderTest() ? *gpuUnderTest() : *modes.front().device, launch);
            for (const auto& [engine, device] : std::span(modes).subspan(gpuUnderTest() ? 0 : 1)) {
                const std::string difference = firstDifference(runOn(*device, launch), want);
                CAPTURE(seed, launch.symbol, launch.shape.block, engine, difference);
                CHECK(difference.empty());
            }
        }
    }
}

} // namespace kpad::test
