// The kernels of this folder as plain loops. Prints each one's best time of three, in milliseconds, as JSON.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

template <class T = float>
std::vector<T> cycle(int count, int period, float first = 0, float step = 1) {
    std::vector<T> values(count);
    for (int i = 0; i < count; ++i)
        values[i] = static_cast<T>(first + step * static_cast<float>(i % period));
    return values;
}

template <class Output, class Loop>
double bestTime(Output& output, const Loop& loop) {
    double best = HUGE_VAL;
    for (int run = 0; run < 3; ++run) {
        const auto start = std::chrono::steady_clock::now();
        loop();
        asm volatile("" : : "r"(output.data()) : "memory");
        best =
            std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

double oddBlur(int w, int h) {
    const auto in = cycle(w * h, 23);
    auto out = in;
    return bestTime(out, [&] {
        for (int y = 0; y < h; ++y) {
            for (int x = 0; x < w; ++x) {
                float sum = 0;
                for (int dy = -1; dy <= 1; ++dy)
                    for (int dx = -1; dx <= 1; ++dx)
                        sum += in[std::clamp(y + dy, 0, h - 1) * w + std::clamp(x + dx, 0, w - 1)];
                out[y * w + x] = sum / 9;
            }
        }
    });
}

double oddMatmul(int n) {
    const auto a = cycle(n * n, 7);
    const auto b = cycle(n * n, 13);
    auto c = a;
    return bestTime(c, [&] {
        for (int row = 0; row < n; ++row) {
            for (int col = 0; col < n; ++col) {
                float sum = 0;
                for (int k = 0; k < n; ++k)
                    sum += a[row * n + k] * b[k * n + col];
                c[row * n + col] = sum;
            }
        }
    });
}

double warpSums(int n) {
    const auto in = cycle(n, 11);
    std::vector<float> out(n / 32);
    return bestTime(out, [&] {
        for (int i = 0; i < n; i += 32)
            out[i / 32] = std::accumulate(&in[i], &in[i] + 32, 0.0F);
    });
}

double halfAxpy(int n) {
    const auto x = cycle<_Float16>(n, 17);
    auto y = cycle<_Float16>(n, 5);
    return bestTime(y, [&] {
        for (int i = 0; i < n; ++i)
            y[i] = static_cast<_Float16>(2.5F * static_cast<float>(x[i]) + static_cast<float>(y[i]));
    });
}

double collatz(int n) {
    std::vector<unsigned> out(n);
    return bestTime(out, [&] {
        for (int i = 0; i < n; ++i) {
            unsigned steps = 0;
            for (std::uint64_t value = i + 1; value != 1; ++steps)
                value = value % 2 != 0 ? 3 * value + 1 : value / 2;
            out[i] = steps;
        }
    });
}

double activation(int n) {
    const auto in = cycle(n, 1001, -500 / 128.0F, 1 / 128.0F);
    auto out = in;
    return bestTime(out, [&] {
        for (int i = 0; i < n; ++i)
            out[i] = std::tanh(in[i]) + std::log(1 + std::exp(in[i])) + std::sin(in[i]);
    });
}

double transpose(int n) {
    const auto in = cycle(n * n, 23);
    auto out = in;
    return bestTime(out, [&] {
        for (int y = 0; y < n; ++y)
            for (int x = 0; x < n; ++x)
                out[x * n + y] = in[y * n + x];
    });
}

} // namespace

int main() {
    std::printf(R"({"odd_blur": %f, "odd_matmul": %f, "warp_sums": %f, "half_axpy": %f, "collatz": %f, )"
                R"("activation": %f, "transpose": %f})",
                oddBlur(4001, 3001), oddMatmul(500), warpSums(1 << 25), halfAxpy(1 << 25), collatz(393216),
                activation(1 << 22), transpose(4000));
}
