#pragma once

#include "core/support/error.h"
#include "core/workbench/driver_link.h"

namespace kpad {

struct ExecRequest {
    std::vector<std::string> command;
    DriverSettings driver;
    bool keepsStandardOutput = false; ///< The program's goes to standard error.
};

struct ExecResult {
    int programExitCode = 0; ///< 128 and the signal's number, if one ended it.
    std::string signalName;
    DriverReport report;
    bool wentUnseen = false; ///< It was to be checked or captured, and never used the stand-in driver.

    Status status() const {
        return programExitCode != 0 || !report.findings.empty() ? Status::Failed
               : wentUnseen                                     ? Status::Unavailable
                                                                : Status::Ok;
    }
    /// The program's own, unless that hides a failure.
    int exitCode() const { return programExitCode != 0 ? programExitCode : static_cast<int>(status()); }
    std::string json() const;
};

/// The folder that holds the stand-in libcuda.so.1.
fs::path driverFolder();

/// Runs a program to its end, on this process's terminal, with the stand-in driver first on its library path.
ExecResult execute(ExecRequest request);

} // namespace kpad
