#include "core/config/launch_file.h"
#include "core/features/form/form.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

/// A form over a source, bound again after each edit as the window binds it.
class FormSession {
public:
    explicit FormSession(std::string source, const std::string& launchText = {}) : m_source(std::move(source)) {
        m_result.inputs.config = parseLaunchText(launchText);
        bind();
    }

    FormField field(const std::string& key) const {
        for (const FormSection& section :
             buildForm(m_result.inputs.config, m_result.program().get(), m_result.inputs.fields, m_guessed))
            if (const auto found = std::ranges::find(section.fields, key, &FormField::key);
                found != section.fields.end())
                return *found;
        throw std::runtime_error("The form has no field " + key);
    }

    void type(const std::string& key, const std::string& text) {
        editField(m_result.inputs.config, m_guessed, field(key), text, {});
        bind();
    }

    std::string launchText() const { return updatedLaunchText("", m_result.inputs.config); }

private:
    void bind() {
        Request request = m_sandbox.request(m_source, {}, Stage::Bind);
        request.project.config = m_result.inputs.config;
        request.completion = Completion::Follow;
        request.previous = m_result.program();
        request.guessed = m_guessed;
        m_result = m_sandbox.process(request);
        m_guessed = m_result.inputs.guessed;
    }

    Sandbox m_sandbox;
    std::string m_source;
    Result m_result;
    GuessedFields m_guessed;
};

} // namespace

TEST_CASE("the form has a typed field for each member, and shows values and guesses", "[form]") {
    FormSession form(
        "struct S { float2 at; int taps[3]; }; __global__ void k(S s, float* out, int n) { out[blockIdx.x] = n; }");
    CHECK(form.field("launch.0.args.s.at.y").typeName == "float");
    CHECK(form.field("launch.0.args.s.at.y").isGuess);
    form.type("launch.0.args.s.at.y", "n / 8.0");
    form.type("vars.n", "20");
    form.type("launch.0.args.s.taps", "1, max(2, 3), 4");
    form.type("launch.0.block", "4, 2, 2");
    CHECK(form.field("launch.0.args.s.at.y").value == "2.5");
    CHECK_FALSE(form.field("launch.0.args.s.at.y").isGuess);
    CHECK(form.field("launch.0.block").value == "4×2×2 = 16");
    CHECK_THAT(form.launchText(), says("taps = [1, \"max(2, 3)\", 4]") && says("block = [4, 2, 2]"));
}

TEST_CASE("a mistake shows beside its field, and what was typed stays", "[form]") {
    FormSession form(kScaleKernel, kScaleLaunch);
    form.type("buffers.v.fill", "absent.npy");
    CHECK_THAT(form.field("buffers.v.fill").problem, says("absent.npy"));
    form.type("compile.options", "--time=x");
    CHECK_THAT(form.field("compile.options").problem, says("not allowed"));
    CHECK(form.field("compile.options").text == "--time=x");
    CHECK_THROWS_WITH(form.type("vars.+", "3 = 4"), says("name = value"));
}

TEST_CASE("the form's controls write the launch file's keys", "[form]") {
    FormSession form(kScaleKernel, kScaleLaunch);
    form.type("vars.+", "tile = 8");
    form.type("compile.std", "c++20");
    form.type("compile.fast_math", "true");
    form.type("compile.options", "-maxrregcount=40");
    form.type("compile.defines", "TILE = tile, DEBUG");
    form.type("launch.0.args.values", "w");
    form.type("loop.swap", "v w");
    form.type("expect.v.value", "i");
    CHECK(form.field("compile.defines").value == "TILE=8, DEBUG=1");
    CHECK_THAT(form.launchText(), says(R"(options = ["--std=c++20", "--use_fast_math", "-maxrregcount=40"])") &&
                                      says("[buffers.w]") && says(R"(swap = [["v", "w"]])") &&
                                      says("[expect.v]\nvalue = \"i\""));
    form.type("compile.fast_math", "");
    form.type("expect.v.value", "");
    CHECK_THAT(form.launchText(), !says("fast_math") && !says("expect"));
}

TEST_CASE("picking another kernel guesses its launch afresh", "[form]") {
    FormSession form(
        std::string(kScaleKernel) +
        "template <class T> __global__ void paint(T* image, int w, int h) { image[blockIdx.y * w + blockIdx.x] = h; }");
    form.type("launch.0.kernel", "paint<short>");
    CHECK(form.field("launch.0.block").text == "16, 16");
    CHECK(form.field("buffers.image.type").value == "i16");
    CHECK_THAT(form.launchText(), !says("values") && !says("count"));
}

TEST_CASE("a template's arguments are a field, which may use vars", "[form]") {
    FormSession form("template <class T, int N> __global__ void k(T* out) { *out = N; }");
    CHECK(form.field("launch.0.template").placeholder == "class T, int N");
    CHECK_THAT(form.field("launch.0.kernel").problem, says("needs its arguments"));
    form.type("vars.+", "tile = 8");
    form.type("launch.0.template", "short, 2 * tile");
    CHECK(form.field("launch.0.template").value == "short, 16");
    CHECK(form.field("launch.0.args.out").typeName == "short*");
    CHECK_THAT(form.launchText(), says(R"(kernel = "k<short, 2 * tile>")"));
}

TEST_CASE("a texture's modes are fields", "[form]") {
    FormSession form("__global__ void k(cudaTextureObject_t t, float* out) { *out = tex2D<float>(t, 1, 1); }");
    CHECK(form.field("launch.0.args.t").text == "t");
    form.type("launch.0.args.t.filter", "linear");
    CHECK(form.field("launch.0.args.t").problem.empty());
    CHECK_THAT(form.launchText(), says(R"(t = { texture = "t", filter = "linear" })"));
}

TEST_CASE("a buffer that is given a file passes its extents to the vars, and keeps the parameter's type", "[form]") {
    FormSession form("__global__ void k(const float* in, float* out, int w, int h) { out[threadIdx.y * w] = in[h]; }");
    form.type("buffers.in.fill", (sourceFolder() / "tests/data/arrays/pair.npz:columns").string());
    CHECK(form.field("vars.w").text == "3");
    CHECK(form.field("vars.h").text == "2");
    CHECK(form.field("buffers.in.type").value == "f32");
    CHECK(form.field("buffers.in.fill").problem.empty());
}

} // namespace kpad::test
