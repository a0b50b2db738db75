#include "core/platform/files.h"
#include "tests/support/runner.h"

#include <cstdlib>

int main(int argc, char** argv) {
    const kpad::TemporaryFolder settings; // The user's own remote devices must stay out of reach.
    ::setenv("XDG_CONFIG_HOME", settings.path().c_str(), 1);
    return kpad::test::runTests(argc, argv);
}
