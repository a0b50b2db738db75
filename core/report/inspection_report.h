#pragma once

#include "core/device/device.h"
#include "core/gpu/occupancy.h"
#include "core/inspect/inspection.h"

namespace kpad {

struct KernelReport {
    const Kernel* kernel = nullptr; ///< In the inspected program.
    inspect::KernelFigures figures;
    std::optional<Occupancy> occupancy; ///< Of its first launch, if it has one.
    std::string occupancyOwner;
};

/// What `kpad compile` says about a program beyond its signatures.
struct InspectionReport {
    std::vector<KernelReport> kernels;
    std::vector<inspect::Hint> hints;
};

/// `earlier` and `plan` may be null.
InspectionReport inspectProgram(const inspect::Inspection& inspection, const inspect::Inspection* earlier,
                                const Plan* plan, const DeviceInfo& device, bool withSass);

struct OccupancyReport {
    std::optional<Occupancy> current; ///< If the kernel is launched.
    std::vector<Occupancy> curve;
    std::string text;
};

/// `launch` may be null. Throws as occupancyOf does.
OccupancyReport occupancyReport(const Kernel& kernel, const GpuModel& limits, const PlannedLaunch* launch);

/// The GPU's own if the code is for its architecture, and otherwise those of that architecture.
GpuModel limitsFor(const Program& program, const DeviceInfo& device);

/// Null if the plan does not launch the kernel.
const PlannedLaunch* firstLaunchOf(const Plan* plan, const std::string& kernelSymbol);

} // namespace kpad
