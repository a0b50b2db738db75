#include "tests/support/runner.h"

int main(int argc, char** argv) {
    return kpad::test::runTests(argc, argv);
}
