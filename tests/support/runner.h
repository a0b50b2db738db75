#pragma once

namespace kpad::test {

/// Runs Catch, unless KERNELPAD_TEST_DEVICE names a device that is not there; then it tells CTest of the skip.
int runTests(int argc, char** argv);

} // namespace kpad::test
