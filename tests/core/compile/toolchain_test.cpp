#include "core/compile/toolchain.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"
#include "tests/support/scoped_environment.h"

namespace kpad::test {

TEST_CASE("the NVRTC to fetch follows the driver and the GPU", "[toolchain]") {
    const Sandbox sandbox;
    ScopedEnvironment environment;
    environment.set("KERNELPAD_CUDA", sandbox.path("cuda"));
    const auto [driver, architecture, part] = GENERATE(table<int, int, std::string>(
        {{0, 0, "cu13"}, {13, 75, "cu13"}, {14, 120, "cu13"}, {13, 70, "cu12"}, {12, 90, "cu12"}, {11, 80, "cu12"}}));
    CAPTURE(driver, architecture);
    CHECK(surveyToolchain({driver, architecture}).missingParts.at(0) == part);

    sandbox.write("cuda/lib/libnvrtc.so.13", "");
    const ToolchainSurvey with13 = surveyToolchain({driver, architecture});
    // No NVRTC suits a CUDA 11 driver, which leaves the CPU engine, and for that any will do.
    const bool suits = part == "cu13" || driver == 11;
    CHECK(with13.canCompile == suits);
    CHECK_THAT(with13.problem, says(suits ? "lacks some of CUDA's headers" : "needs NVRTC 12"));
}

} // namespace kpad::test
