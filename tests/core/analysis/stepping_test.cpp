#include "core/base/text.h"
#include "core/session/step_session.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

using analysis::StepView;
using Kind = analysis::StepCommand::Kind;

constexpr const char* kReverse = R"(__global__ void k(int* out, const int* in) {
    __shared__ int s[2][32];
    int t = threadIdx.x;
    int pair[2] = {t, -t};
    const int* from = in + blockIdx.x * 64;
    s[t / 32][t % 32] = from[t];
    __syncthreads();
    if (t % 2 == 1)
        t = 64 - t;
    out[blockIdx.x * 64 + threadIdx.x] = s[t / 32][t % 32] + pair[in[0]];
})";

struct Stepping {
    Sandbox sandbox;
    Bound bound = sandbox
                      .bind(kReverse, "buffers.out = { type = 'i32', shape = [200] }\nbuffers.in = { type = 'i32', "
                                      "shape = [192], fill = 'i' }\n"
                                      "launch = [{ grid = 3, block = 64, args = { out = 'out', in = 'in' } }]")
                      .orThrow()
                      .bound.value();
    StepSession session{sandbox.session(), bound, true, {}};

    StepView perform(Kind kind, unsigned warp = 0) { return session.perform({kind, warp}, {}); }
    StepView runTo(int line, const std::string& condition) {
        return session.perform(
            {.kind = Kind::Continue, .breakpoints = {{{sandbox.path("kernel.cu").string(), line}, condition}}}, {});
    }
};

std::string valueOf(const StepView& view, const std::string& variable, unsigned lane) {
    const StepView::Row* row = findNamed(view.variables, variable);
    return row ? row->values.at(lane) : "no such variable";
}

} // namespace

TEST_CASE("a breakpoint stops for the thread that its condition names, and shows that warp's variables", "[stepper]") {
    Stepping stepping;
    const StepView view = stepping.runTo(6, "blockIdx.x == 2 && threadIdx.x == 37");
    CHECK(view.block == Dim3{2, 0, 0});
    CHECK(view.warp == 1);
    CHECK(view.lane == 5);
    CHECK(view.place.line == 6);
    CHECK(valueOf(view, "t", 5) == "37");
    CHECK(valueOf(view, "pair[1]", 5) == "-37");
    CHECK(valueOf(view, "from", 5) == "&in[128]");
    CHECK(stepping.runTo(6, "blockIdx.x == 2").isOver);
    CHECK_THROWS_WITH(stepping.runTo(6, "t == 3"), says("cannot use 't'"));
}

TEST_CASE("one warp moves alone, fills its part of shared memory, and waits at the barrier", "[stepper]") {
    Stepping stepping;
    stepping.runTo(6, "");
    StepView view = stepping.perform(Kind::ToBarrier);
    CHECK(view.warps == std::vector<std::string>{"at line 7", "at line 6"});
    REQUIRE(view.shared.size() == 1);
    CHECK(view.shared[0].columns == 32);
    CHECK(view.shared[0].values[31] == "31");
    CHECK(view.shared[0].values[32].empty());
    CHECK(stepping.perform(Kind::Line).warps ==
          std::vector<std::string>{"waiting at the barrier at line 7", "at line 6"});
    view = stepping.perform(Kind::Line);
    CHECK(view.warps == std::vector<std::string>{"at line 8", "at line 8"});
    CHECK(view.shared[0].values[32] == "32");
    view = stepping.perform(Kind::Line);
    CHECK(view.place.line == 9);
    CHECK(view.activeLanes == 0xaaaaaaaa);
}

TEST_CASE("each lane shows the value that its own branch gave a variable, and a step can pass over a call",
          "[stepper]") {
    Sandbox sandbox;
    const Bound bound = sandbox
                            .bind(R"(__device__ int twice(int v) {
    return 2 * v;
}
__global__ void k(int* out) {
    int a = threadIdx.x + 100;
    if (threadIdx.x % 2 == 0) {
        a += 1;
    } else {
        a = twice(a);
        a += 100;
    }
    out[threadIdx.x] = a;
})")
                            .orThrow()
                            .bound.value();
    StepSession session(sandbox.session(), bound, true, {});
    StepView view =
        session.perform({.kind = Kind::Continue, .breakpoints = {{{sandbox.path("kernel.cu").string(), 9}}}}, {});
    CHECK(valueOf(view, "a", 1) == "101");
    view = session.perform({Kind::OverLine}, {});
    CHECK(view.place.line == 10);
    CHECK(valueOf(view, "a", 1) == "202");
    view = session.perform({.kind = Kind::Continue, .breakpoints = {{{sandbox.path("kernel.cu").string(), 12}}}}, {});
    CHECK(valueOf(view, "a", 1) == "302");
    CHECK(valueOf(view, "a", 2) == "103");
}

TEST_CASE("in a loop that swaps buffers, each is named as that step knows it", "[stepper]") {
    Sandbox sandbox;
    const Bound bound =
        sandbox
            .bind("__global__ void k(const int* now, int* next) { next[threadIdx.x] = now[threadIdx.x ^ 1]; }",
                  "buffers.now.shape = [2]\nbuffers.next.shape = [2]\nloop = { count = 2, swap = [['now', 'next']] "
                  "}\nlaunch = [{ grid = 1, block = 2, args = { now = 'now', next = 'next' } }]")
            .orThrow()
            .bound.value();
    const auto next = static_cast<std::size_t>(findNamed(bound.plan->buffers, "next") - bound.plan->buffers.data());
    CHECK_THAT(traceElement(sandbox.session(), bound, next, 0, {}).text(), says("which had read now[1]."));
}

TEST_CASE("stepping back retraces every step, across blocks and past the end", "[stepper]") {
    Stepping stepping;
    const auto stateOf = [](const StepView& view) {
        return std::tuple(view.isOver, view.block, view.warps, view.ptxLine, valueOf(view, "t", 1));
    };
    std::vector states{stateOf(stepping.perform(Kind::Line))};
    states.push_back(stateOf(stepping.perform(Kind::Instruction)));
    CHECK(std::get<3>(states[1]) > std::get<3>(states[0]));
    while (!std::get<0>(states.back()) && states.size() < 200)
        states.push_back(stateOf(stepping.perform(Kind::Line)));
    REQUIRE(std::get<0>(states.back()));
    for (states.pop_back(); !states.empty(); states.pop_back())
        REQUIRE(stateOf(stepping.session.stepBack({})) == states.back());
    CHECK_FALSE(stepping.session.canStepBack());
}

TEST_CASE("an element names its writer and what that read, and leads to the very store", "[stepper]") {
    Stepping stepping;

    CHECK(traceElement(stepping.sandbox.session(), stepping.bound, 0, 4 * 199, {}).text() ==
          "No thread wrote out[199].");
    const analysis::ElementOrigin origin = traceElement(stepping.sandbox.session(), stepping.bound, 0, 4 * 101, {});
    CHECK(origin.text() ==
          "out[101] was written by thread (37,0,0) of block (1,0,0) at kernel.cu:10, which had read in[0], in[101].");
    const StepView view =
        stepping.session.perform({.kind = Kind::GoTo, .target = origin.point.value_or(analysis::ExecutionPoint())}, {});
    CHECK(view.block == Dim3{1, 0, 0});
    CHECK(view.threads.at(view.lane.value_or(0)) == Dim3{37, 0, 0});
    const auto code = stepping.session.codeAround(view.ptxLine);
    CHECK_THAT(code.lines.at(code.next), says("st."));

    const analysis::WriterMap map = mapWriters(stepping.bound, 0, {});
    CHECK(loadAs<std::uint32_t>(&map.blocks[4 * 101]) == 1);
    CHECK(loadAs<std::uint32_t>(&map.threads[4 * 101]) == 37);
    CHECK(loadAs<std::uint32_t>(&map.blocks[4 * 199]) == analysis::WriterMap::kNobody);
}

} // namespace kpad::test
