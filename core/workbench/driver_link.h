#pragma once

#include "core/engine/observers/reports.h"
#include "core/support/files.h"

// What kpad exec tells the stand-in driver in the program that it starts, and what it hears back.
namespace kpad {

struct DriverSettings {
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
    std::string reportFile;
    std::string logFile; ///< If set, the driver's own messages go there in place of standard error.

    /// The defaults, if the variable is not set.
    static DriverSettings fromEnvironment();
    std::string text() const;
};

/// What the driver saw, in all of a program's processes.
struct DriverReport {
    struct Found {
        std::string kernel;
        engine::Finding finding;
    };

    bool wasStarted = false;
    bool hasChecked = false;
    bool hasMoreToCapture = false;
    std::vector<Found> findings;
    std::vector<std::string> captures; ///< Their launch files.

    /// Each call adds one line at once, so that several processes can share the file and any of them may crash.
    void appendTo(const fs::path& file) const;
    /// The sum of a file's lines, with repeated findings folded.
    static DriverReport read(const fs::path& file);
};

} // namespace kpad
