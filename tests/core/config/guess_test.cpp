#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

/// Binds `source` as the window would, after `before` was in the editor.
Result afterEdit(Sandbox& sandbox, const Result& before, const std::string& source) {
    Request request = sandbox.request(source, {}, Stage::Bind);
    request.project.config = before.inputs.config;
    request.completion = Completion::Follow;
    request.previous = before.program();
    request.guessed = before.inputs.guessed;
    return sandbox.process(request);
}

std::string argumentsOf(const Result& result) {
    return result.inputs.config.launches.at(0).args.toml();
}

} // namespace

TEST_CASE("a guessed launch stays in bounds and writes every element of its output", "[guess][device]") {
    const std::string source =
        GENERATE(as<std::string>(),
                 "__global__ void k(float* a, float* b, float* out, int n) { int i = blockIdx.x * blockDim.x + "
                 "threadIdx.x; if (i < n) out[i] = 1 + a[i] + b[i]; }",
                 "__global__ void k(const double* a, double* out) { int i = blockIdx.x * blockDim.x + threadIdx.x; "
                 "out[i] = 1 + a[i]; }",
                 "__global__ void k(int* out) { out[threadIdx.x] = 1; }",
                 "__global__ void k(const float4* a, float4* out, size_t q) { size_t i = blockIdx.x * blockDim.x + "
                 "threadIdx.x; if (i < q) out[i] = make_float4(1, 1, 1, 1 + a[i].w); }",
                 "__global__ void k(const int* index, const float* a, float* out, int n) { int i = blockIdx.x * "
                 "blockDim.x + threadIdx.x; if (i < n) out[i] = 1 + a[index[i]]; }",
                 R"(__global__ void k(int M, int N, int K, const float* A, int lda, const float* B, float* out) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            float sum = 1;
            for (int j = 0; j < K; ++j) sum += A[y * lda + j] * B[j * N + x];
            if (x < N && y < M) out[y * N + x] = sum; })",
                 R"(__global__ void k(const unsigned char* in, float* out, int2 size) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            if (x < size.x && y < size.y) out[y * size.x + x] = 1 + in[y * size.x + x]; })",
                 R"(__global__ void k(const float* in, float* out, int rows, int cols) {
            extern __shared__ float row[];
            row[threadIdx.x] = in[blockIdx.x * cols + threadIdx.x];
            __syncthreads();
            out[blockIdx.x * cols + threadIdx.x] = 1 + row[cols - 1 - threadIdx.x]; })",
                 R"(__global__ void k(float* out, int nx, int ny, int nz) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
            if (x < nx && y < ny && z < nz) out[(z * ny + y) * nx + x] = 1; })");
    CAPTURE(source);
    const Result result = Sandbox().run(source);
    const auto out = valuesOf(result, "out");
    CHECK(out.size() >= 256);
    CHECK(std::ranges::min(out) >= 1);
    CHECK(std::ranges::max(valuesOf(result, "out", Outcome::kBefore)) == 0);
    CHECK(result.inputs.guessed.contains("launch.0.grid"));
}

TEST_CASE("guessed inputs differ from each other, and not from run to run", "[guess]") {
    const std::string source = "__global__ void k(const float* a, float* b) { b[threadIdx.x] += a[threadIdx.x]; }";
    const Result result = Sandbox().run(source);
    CHECK(valuesOf(result, "a") != valuesOf(result, "b", Outcome::kBefore));
    CHECK(valuesOf(result, "b") == valuesOf(Sandbox().run(source), "b"));
}

TEST_CASE("settings survive edits to the signature", "[guess]") {
    Sandbox sandbox;
    const Result start = sandbox.bind(kScaleKernel, replaced(kScaleLaunch, "factor = 2", "factor = 7"));
    const auto withSignature = [](const std::string& signature) { return "__global__ void " + signature + " {}"; };

    SECTION("parameters change places") {
        const Result result = afterEdit(sandbox, start, withSignature("scale(int count, float factor, float* values)"));
        CHECK(loadAs<float>(&result.plan()->launches[0].parameters.bytes[4]) == 7);
    }
    SECTION("the kernel and a parameter are renamed") {
        const Result result = afterEdit(sandbox, start, withSignature("grow(float* values, float gain, int count)"));
        CHECK(result.message.empty());
        CHECK(argumentsOf(result) == R"({ values = "v", gain = 7, count = "n" })");
    }
    SECTION("a parameter goes and comes back") {
        const Result without = afterEdit(sandbox, start, withSignature("scale(float* values, int count)"));
        CHECK(without.message.empty());
        CHECK_THAT(without.notes.at(0), says("factor"));
        CHECK(afterEdit(sandbox, without, kScaleKernel).inputs.config.launches[0].args ==
              start.inputs.config.launches[0].args);
    }
    SECTION("a new buffer is guessed, as large as the others") {
        const Result result =
            afterEdit(sandbox, start, withSignature("scale(float* values, const int* extra, float factor, int count)"));
        CHECK(result.plan()->buffers.at(1).form.text() == "i32[4]");
        CHECK(result.inputs.guessed.contains("buffers.extra.shape"));
        CHECK_FALSE(result.inputs.guessed.contains("launch.0.args.factor"));
    }
    SECTION("a buffer follows its parameter's type") {
        CHECK(afterEdit(sandbox, start, withSignature("scale(double* values, double factor, int count)"))
                  .plan()
                  ->buffers[0]
                  .form.type == ElementType::F64);
    }
}

TEST_CASE("a kernel of other dimensions gets a new launch, and a product's matrices their own shapes", "[guess]") {
    Sandbox sandbox;
    const Result result = afterEdit(
        sandbox, sandbox.bind(kScaleKernel),
        "__global__ void mm(float* A, float* B, float* C, int M, int N, int K) { C[blockIdx.y] = A[blockIdx.x]; }");
    CHECK(result.inputs.config.launches[0].grid == std::vector<std::string>{"cdiv(N, 16)", "cdiv(M, 16)"});
    CHECK(treeOf(result.inputs.config).child("buffers")->items.size() == 3);
    CHECK(findNamed(result.inputs.config.buffers, "B")->shape == std::vector<std::string>{"K", "N"});
}

TEST_CASE("each axis of a guessed grid covers the size that guards it", "[guess]") {
    const auto [first, second] = GENERATE(table<std::string, std::string>({{"M", "N"}, {"N", "M"}}));
    Sandbox sandbox;
    const Result result = sandbox.bind(
        fmt::format("__global__ void k(int M, int N, float* C) {{ int x = blockIdx.x * blockDim.x + threadIdx.x, "
                    "y = blockIdx.y * blockDim.y + threadIdx.y; if (x < {0} && y < {1}) C[x * {1} + y] = 1; }}",
                    first, second));
    CHECK(result.inputs.config.launches.at(0).grid ==
          std::vector{"cdiv(" + first + ", 16)", "cdiv(" + second + ", 16)"});
}

TEST_CASE("a misspelt argument is refused in the window too, and not replaced by a guess", "[guess]") {
    Sandbox sandbox;
    const Result result =
        afterEdit(sandbox, sandbox.bind(kScaleKernel, replaced(kScaleLaunch, "factor", "factr")), kScaleKernel);
    CHECK_THAT(result.message, says("Did you mean 'factor'"));
    CHECK(argumentsOf(result) == R"({ values = "v", factr = 2, count = "n" })");
}

TEST_CASE("arguments given by position keep their parameters when one is inserted", "[guess]") {
    Sandbox sandbox;
    const Result start = sandbox.bind(
        kScaleKernel, replaced(kScaleLaunch, R"({ values = "v", factor = 2, count = "n" })", R"(["v", 7, 3])"));
    const Result result =
        afterEdit(sandbox, start, "__global__ void scale(float* values, bool on, float factor, int count) {}");
    CHECK(argumentsOf(result) == R"({ values = "v", factor = 7, count = 3, on = false })");
}

} // namespace kpad::test
