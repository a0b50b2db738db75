#pragma once

#include <cstdint>
#include <string>

namespace kpad {

/// What a ProgramSession tells the shim in the program that it starts.
struct ShimSettings {
    static constexpr const char* kVariable = "KERNELPAD_DRIVER";
    static constexpr int kMaxDevices = 16;

    int devices = 1;
    int architecture = 90;
    unsigned hostThreads = 0; ///< Zero for one a core.
    bool checks = false;
    std::string captureFolder;
    std::string kernel; ///< Only launches of kernels whose names contain this are captured.
    std::uint64_t skip = 0;
    std::uint64_t count = 16;
    bool tracesLaunches = false; ///< Even with no checks.
    std::string traceFile;
    std::string logFile; ///< If set, the shim's own messages go there in place of standard error.

    /// The defaults, if the variable is not set.
    static ShimSettings fromEnvironment();
    std::string text() const;
};

} // namespace kpad
