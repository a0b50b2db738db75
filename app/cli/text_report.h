#pragma once

#include "core/workbench/json_report.h"
#include "core/workbench/sweep.h"
#include "core/workbench/workbench.h"

namespace kpad::cli {

// Diagnostics and failures go to standard error, and the rest to standard output.
void printDiagnostics(const Result& result);
void printFailure(const Result& result);
void printInspection(const Program& program, const InspectionReport& report);
void printGuesses(const Result& result);
void printRun(const Result& result);
void printBenchmark(const Result& result);
void printSweep(const Sweep& sweep);
void printDevices(const DeviceSurvey& survey);

} // namespace kpad::cli
