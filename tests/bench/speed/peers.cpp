// Times the peers of Kernelpad's CPU engine on the speed suite: the plain C++ loop a person would
// write, and the kernel's OpenCL twin (twins.cl) on PoCL. Prints one JSON object, for engine-speed.
// Sizes, data and launch shapes repeat those of the .kpad.toml files: change both together.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <sys/resource.h>
#include <vector>

// ---- The plain loops. noipa keeps the sizes run-time values, as they are for the kernels. ----

namespace plain {

[[gnu::noipa]] void saxpy(int n, float a, const float* x, float* y) {
    for (int i = 0; i < n; ++i)
        y[i] = a * x[i] + y[i];
}

[[gnu::noipa]] void stencil(const float* in, float* out, int w, int h) {
    for (int y = 1; y < h - 1; ++y)
        for (int x = 1; x < w - 1; ++x) {
            int i = y * w + x;
            out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w]);
        }
}

[[gnu::noipa]] void matmul(const float* a, const float* b, float* c, int n) {
    for (int row = 0; row < n; ++row)
        for (int col = 0; col < n; ++col) {
            float sum = 0.0f;
            for (int k = 0; k < n; ++k)
                sum += a[row * n + k] * b[k * n + col];
            c[row * n + col] = sum;
        }
}

[[gnu::noipa]] void reduce(const float* in, float* sums, int n) {
    for (int start = 0; start < n; start += 256) {
        float sum = 0.0f;
        for (int i = start; i < std::min(start + 256, n); ++i)
            sum += in[i];
        sums[start / 256] = sum;
    }
}

[[gnu::noipa]] void mandelbrot(int* out, int w, int h, int limit) {
    for (int py = 0; py < h; ++py)
        for (int px = 0; px < w; ++px) {
            float cx = -2.0f + 3.0f * px / w;
            float cy = -1.5f + 3.0f * py / h;
            float x = 0.0f, y = 0.0f;
            int steps = 0;
            while (steps < limit && x * x + y * y <= 4.0f) {
                float next = x * x - y * y + cx;
                y = 2.0f * x * y + cy;
                x = next;
                ++steps;
            }
            out[py * w + px] = steps;
        }
}

[[gnu::noipa]] void nbody(const float* bodies, float* accel, int n, float softening) {
    for (int i = 0; i < n; ++i) {
        const float* me = bodies + 4 * i;
        float ax = 0.0f, ay = 0.0f, az = 0.0f;
        for (int j = 0; j < n; ++j) {
            const float* other = bodies + 4 * j;
            float dx = other[0] - me[0], dy = other[1] - me[1], dz = other[2] - me[2];
            float inv = 1.0f / std::sqrt(dx * dx + dy * dy + dz * dz + softening);
            float pull = other[3] * inv * inv * inv;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        accel[4 * i] = ax;
        accel[4 * i + 1] = ay;
        accel[4 * i + 2] = az;
        accel[4 * i + 3] = 0.0f;
    }
}

[[gnu::noipa]] void histogram(const uint8_t* data, unsigned* bins, int n) {
    for (int i = 0; i < n; ++i)
        ++bins[data[i]];
}

} // namespace plain

// ---- Timing and checksums ----

struct Time {
    double cpu, wall; // ms
};

// CPU time covers every thread, and child processes such as the linker that PoCL starts.
Time now() {
    timespec self;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &self);
    rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    auto ms = [](timeval t) { return t.tv_sec * 1e3 + t.tv_usec / 1e3; };
    auto wall = std::chrono::steady_clock::now().time_since_epoch();
    return {self.tv_sec * 1e3 + self.tv_nsec / 1e6 + ms(children.ru_utime) + ms(children.ru_stime),
            std::chrono::duration<double, std::milli>(wall).count()};
}

using Action = std::function<void()>;

Time timed(const Action& action) {
    Time start = now();
    action();
    Time end = now();
    return {end.cpu - start.cpu, end.wall - start.wall};
}

// One warm-up, then the best of three. reset restores the output and is not timed.
Time bestOfThree(const Action& reset, const Action& action) {
    reset();
    action();
    Time best{INFINITY, INFINITY};
    for (int run = 0; run < 3; ++run) {
        reset();
        Time t = timed(action);
        best = {std::min(best.cpu, t.cpu), std::min(best.wall, t.wall)};
    }
    return best;
}

// Weighted by position, so that right values in wrong places change it.
template <class T>
double checksum(const std::vector<T>& values) {
    double sum = 0;
    for (size_t i = 0; i < values.size(); ++i)
        sum += std::fabs(double(values[i])) * double(i % 251 + 1);
    return sum;
}

template <class T, class F>
std::vector<T> filled(int64_t count, F valueAt) {
    std::vector<T> values(count);
    for (int64_t i = 0; i < count; ++i)
        values[i] = T(valueAt(i));
    return values;
}

// ---- OpenCL ----

void check(cl_int status, const char* what) {
    if (status != CL_SUCCESS)
        throw std::runtime_error(std::string(what) + " failed with OpenCL error " + std::to_string(status));
}

struct Launch {
    std::array<size_t, 2> grid, block; // as in CUDA: the grid counts blocks
};

size_t cdiv(size_t a, size_t b) {
    return (a + b - 1) / b;
}

class Pocl {
public:
    std::string version;
    cl_uint threads = 0;

    Pocl() {
        std::ifstream file("twins.cl");
        if (!file)
            throw std::runtime_error("twins.cl is not in the current directory");
        std::stringstream text;
        text << file.rdbuf();
        source = text.str();

        check(clGetDeviceIDs(findPlatform(), CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "finding the CPU");
        char driver[256] = "";
        clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, nullptr);
        version = driver;
        clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, nullptr);
        cl_int status;
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
        check(status, "clCreateContext");
        queue = clCreateCommandQueue(context, device, 0, &status);
        check(status, "clCreateCommandQueue");
    }

    void build(const std::string& name) {
        const char* text = source.c_str();
        cl_int status;
        program = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
        check(status, "clCreateProgramWithSource");
        check(clBuildProgram(program, 1, &device, ("-DKERNEL_" + name).c_str(), nullptr, nullptr), "clBuildProgram");
        kernel = clCreateKernel(program, name.c_str(), &status);
        check(status, "clCreateKernel");
    }

    template <class T>
    void addArg(const T& value) {
        check(clSetKernelArg(kernel, args.size(), sizeof value, &value), "clSetKernelArg");
        args.push_back({});
    }

    template <class T>
    void addArg(const std::vector<T>& host) {
        cl_int status;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, host.size() * sizeof(T),
                                       const_cast<T*>(host.data()), &status);
        check(status, "clCreateBuffer");
        addArg(buffer);
        args.back() = {host.data(), buffer};
    }

    template <class T>
    void upload(const std::vector<T>& host) {
        check(clEnqueueWriteBuffer(queue, bufferOf(host.data()), CL_TRUE, 0, host.size() * sizeof(T), host.data(), 0,
                                   nullptr, nullptr),
              "upload");
    }

    template <class T>
    void download(std::vector<T>& host) {
        check(clEnqueueReadBuffer(queue, bufferOf(host.data()), CL_TRUE, 0, host.size() * sizeof(T), host.data(), 0,
                                  nullptr, nullptr),
              "download");
    }

    void run(const Launch& launch) {
        size_t global[] = {launch.grid[0] * launch.block[0], launch.grid[1] * launch.block[1]};
        check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, launch.block.data(), 0, nullptr, nullptr),
              "launch");
        check(clFinish(queue), "clFinish");
    }

    void releaseKernel() {
        for (const Arg& arg : args)
            if (arg.buffer)
                clReleaseMemObject(arg.buffer);
        args.clear();
        clReleaseKernel(kernel);
        clReleaseProgram(program);
    }

private:
    struct Arg {
        const void* host = nullptr;
        cl_mem buffer = nullptr;
    };

    static cl_platform_id findPlatform() {
        cl_platform_id platforms[16];
        cl_uint count = 0;
        clGetPlatformIDs(16, platforms, &count);
        for (cl_uint i = 0; i < std::min(count, 16u); ++i) {
            char name[256] = "";
            clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
            if (std::string(name) == "Portable Computing Language")
                return platforms[i];
        }
        throw std::runtime_error("PoCL is not installed (Debian: pocl-opencl-icd)");
    }

    cl_mem bufferOf(const void* host) const {
        for (const Arg& arg : args)
            if (arg.host == host)
                return arg.buffer;
        throw std::logic_error("the output is not an argument of the kernel");
    }

    std::string source;
    cl_device_id device{};
    cl_context context{};
    cl_command_queue queue{};
    cl_program program{};
    cl_kernel kernel{};
    std::vector<Arg> args;
};

// ---- The suite ----

class Suite {
public:
    // Runs loop and the twin called name on the same data. output is one of args. The checksums
    // must agree within the relative tolerance.
    template <class T, class... Args>
    void compare(const char* name, Launch launch, double tolerance, std::vector<T>& output, const Action& loop,
                 const Args&... args) {
        const std::vector<T> initial = output;
        Time cpp = bestOfThree([&] { output = initial; }, loop);
        double cppSum = checksum(output);

        output = initial;
        Time build = timed([&] { pocl.build(name); });
        (pocl.addArg(args), ...);
        // PoCL generates machine code at the first launch of each block shape, so the cold build
        // includes a launch of one block.
        Time codegen = timed([&] { pocl.run({{1, 1}, launch.block}); });
        Time twin = bestOfThree([&] { pocl.upload(output); }, [&] { pocl.run(launch); });
        pocl.download(output);
        pocl.releaseKernel();
        double twinSum = checksum(output);

        bool same = std::fabs(cppSum - twinSum) <= tolerance * cppSum;
        allSame = allSame && same;
        char row[512];
        std::snprintf(row, sizeof row,
                      "    \"%s\": {\"cpp_ms\": %.1f, \"pocl_ms\": %.1f, \"pocl_wall_ms\": %.1f, "
                      "\"pocl_build_ms\": %.0f, \"cpp_checksum\": %.17g, \"pocl_checksum\": %.17g, \"same\": %s}",
                      name, cpp.cpu, twin.cpu, twin.wall, build.cpu + codegen.cpu, cppSum, twinSum,
                      same ? "true" : "false");
        rows += (rows.empty() ? "" : ",\n") + std::string(row);
    }

    bool report() const {
        std::printf("{\n  \"pocl_version\": \"%s\",\n  \"pocl_threads\": %u,\n  \"kernels\": {\n%s\n  }\n}\n",
                    pocl.version.c_str(), pocl.threads, rows.c_str());
        return allSame;
    }

private:
    Pocl pocl;
    std::string rows;
    bool allSame = true;
};

constexpr double exact = 0;
constexpr double rounding = 1e-4; // PoCL fuses multiplies and adds; the plain loops do not

void saxpy(Suite& suite) {
    const int n = 67108864;
    auto x = filled<float>(n, [](int64_t i) { return i % 17; });
    auto y = filled<float>(n, [](int64_t i) { return i % 5; });
    suite.compare(
        "saxpy", {{cdiv(n, 256), 1}, {256, 1}}, exact, y, [&] { plain::saxpy(n, 2.5f, x.data(), y.data()); }, n, 2.5f,
        x, y);
}

void stencil(Suite& suite) {
    const int w = 6000, h = 6000;
    auto in = filled<float>(w * h, [](int64_t i) { return i % 23; });
    std::vector<float> out(w * h);
    suite.compare(
        "stencil", {{cdiv(w, 16), cdiv(h, 16)}, {16, 16}}, exact, out,
        [&] { plain::stencil(in.data(), out.data(), w, h); }, in, out, w, h);
}

void matmul(Suite& suite, const char* name) {
    const int n = 528;
    auto a = filled<float>(n * n, [](int64_t i) { return i % 7; });
    auto b = filled<float>(n * n, [](int64_t i) { return i % 13; });
    std::vector<float> c(n * n);
    suite.compare(
        name, {{cdiv(n, 16), cdiv(n, 16)}, {16, 16}}, exact, c, [&] { plain::matmul(a.data(), b.data(), c.data(), n); },
        a, b, c, n);
}

void reduce(Suite& suite) {
    const int n = 50331648;
    auto in = filled<float>(n, [](int64_t i) { return i % 11; });
    std::vector<float> sums(cdiv(n, 256));
    suite.compare(
        "reduce", {{sums.size(), 1}, {256, 1}}, exact, sums, [&] { plain::reduce(in.data(), sums.data(), n); }, in,
        sums, n);
}

void mandelbrot(Suite& suite) {
    const int w = 1024, h = 1024, limit = 256;
    std::vector<int> out(w * h);
    suite.compare(
        "mandelbrot", {{cdiv(w, 16), cdiv(h, 16)}, {16, 16}}, rounding, out,
        [&] { plain::mandelbrot(out.data(), w, h, limit); }, out, w, h, limit);
}

void nbody(Suite& suite) {
    const int n = 4096;
    auto bodies = filled<float>(4 * n, [](int64_t i) { return (i * i % 10007 + 1) / 1024.0; });
    std::vector<float> accel(4 * n);
    suite.compare(
        "nbody", {{cdiv(n, 256), 1}, {256, 1}}, rounding, accel,
        [&] { plain::nbody(bodies.data(), accel.data(), n, 0.01f); }, bodies, accel, n, 0.01f);
}

void histogram(Suite& suite) {
    const int n = 100663296;
    auto data = filled<uint8_t>(n, [](int64_t i) { return i * i % 10007 % 256; });
    std::vector<unsigned> bins(256);
    suite.compare(
        "histogram", {{cdiv(n, 256 * 16), 1}, {256, 1}}, exact, bins,
        [&] { plain::histogram(data.data(), bins.data(), n); }, data, bins, n);
}

int main() try {
    setenv("POCL_KERNEL_CACHE", "0", 1);
    Suite suite;
    saxpy(suite);
    stencil(suite);
    matmul(suite, "matmul_naive");
    matmul(suite, "matmul_tiled");
    reduce(suite);
    mandelbrot(suite);
    nbody(suite);
    histogram(suite);
    return suite.report() ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "peers: %s\n", error.what());
    return 2;
}
