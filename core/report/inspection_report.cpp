#include "core/report/inspection_report.h"

#include "core/gpu/architecture.h"

namespace kpad {

GpuModel limitsFor(const Program& program, const DeviceInfo& device) {
    const int number = Architecture::parse(program.architecture).number;
    return device.architecture == number ? device.limits : GpuModel::ofArchitecture(number);
}

const PlannedLaunch* firstLaunchOf(const Plan* plan, const std::string& kernelSymbol) {
    for (const PlannedLaunch& launch : plan ? std::span(plan->launches) : std::span<const PlannedLaunch>())
        if (launch.symbol == kernelSymbol)
            return &launch;
    return nullptr;
}

OccupancyReport occupancyReport(const Kernel& kernel, const GpuModel& limits, const PlannedLaunch* launch) {
    const std::uint64_t mostThreads = kernel.maxThreads != 0 ? kernel.maxThreads : limits.threadsPerBlock;
    OccupancyReport report{.curve = occupancyByBlockSize(
                               limits, kernel.resourcesOfBlock(mostThreads, launch ? launch->shape.sharedBytes : 0)),
                           .text = fmt::format("Occupancy on {}, with {} registers", limits.name, kernel.registers)};
    if (!launch) {
        report.text += ". No valid launch runs this kernel.";
        return report;
    }
    report.current =
        occupancyOf(limits, kernel.resourcesOfBlock(volume(launch->shape.block), launch->shape.sharedBytes));
    report.text += fmt::format(" and {} threads, is {}.", report.current->blockThreads, report.current->text());
    if (const std::uint64_t room = report.current->blocks * limits.multiprocessors; volume(launch->shape.grid) < room)
        report.text += fmt::format(" The grid has only {} of the {} blocks that would fill the GPU.",
                                   volume(launch->shape.grid), room);
    return report;
}

InspectionReport inspectProgram(const inspect::Inspection& inspection, const inspect::Inspection* earlier,
                                const Plan* plan, const DeviceInfo& device, bool withSass) {
    InspectionReport report{.hints = inspection.hints("")};
    for (const Kernel& kernel : inspection.program().kernels) {
        KernelReport& entry =
            report.kernels.emplace_back(KernelReport{&kernel, figuresOf(inspection, kernel, earlier, withSass)});
        const PlannedLaunch* launch = firstLaunchOf(plan, kernel.symbol);
        if (!launch)
            continue;
        try {
            const GpuModel limits = limitsFor(inspection.program(), device);
            entry.occupancyOwner = limits.name;
            entry.occupancy =
                occupancyOf(limits, kernel.resourcesOfBlock(volume(launch->shape.block), launch->shape.sharedBytes));
        } catch (const Error&) {
            entry.occupancy.reset(); // The rest of the report holds without it.
        }
    }
    return report;
}

} // namespace kpad
