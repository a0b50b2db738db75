#pragma once

#include "core/platform/files.h"

#include <functional>
#include <vector>

namespace kpad::test {

struct Process {
    int id = 0;
    int parent = 0;
    fs::path program; ///< Empty for one that has ended, or that is somebody else's.
};

std::vector<Process> allProcesses();
/// Its children, theirs, and so on.
std::vector<Process> descendantsOf(int id);

/// Waits for a condition that another process brings about, and returns false if it never holds.
bool soon(const std::function<bool()>& condition);

} // namespace kpad::test
