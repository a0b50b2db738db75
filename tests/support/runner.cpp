#define CATCH_CONFIG_RUNNER
#include "tests/support/runner.h"

#include "tests/support/catch.h"
#include "tests/support/sandbox.h"
#include <cstdlib>

namespace kpad::test {

int runTests(int argc, char** argv) {
    constexpr int kSkipped = 77;
    const TemporaryFolder cache; // No test may rest on what an earlier one compiled.
    ::setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
    // scripts/build gives the system's Python NumPy, which another on PATH may lack.
    if (isFile("/usr/lib/python3/dist-packages/numpy/__init__.py"))
        ::setenv("KERNELPAD_PYTHON", "/usr/bin/python3", 0);
    try {
        Workers().device(testDevice());
    } catch (const Error& error) {
        fmt::print("Skipped: {}\n", error.what());
        return kSkipped;
    }
    return Catch::Session().run(argc, argv) == 0 ? 0 : 1;
}

} // namespace kpad::test
