#include "core/driver/run.h"

#include "core/driver/capture.h"
#include "core/driver/driver.h"
#include "core/engine/launch.h"
#include "core/engine/observers/check/checker.h"
#include "core/support/host.h"

#include <cstdio>

namespace kpad::driver {
namespace {

/// For one launch, names memory after the arguments that point to it, and takes away that of other contexts.
class LaunchView {
public:
    LaunchView(engine::AddressSpace& space, const std::vector<ArgumentBuffer>& buffers,
               const std::vector<std::uint64_t>& foreign)
        : m_space(space) {
        for (const ArgumentBuffer& buffer : buffers) {
            if (space.at(buffer.block.address).region.size != buffer.block.bytes.size())
                continue; // It shares its slot.
            engine::Allocation& allocation = change(buffer.block.address);
            allocation.name = buffer.name;
            allocation.elementSize = sizeOf(buffer.form.type);
        }
        for (const std::uint64_t address : foreign)
            change(address) = {.absence = engine::Fault::Kind::OtherContext};
    }
    LaunchView(const LaunchView&) = delete;
    LaunchView& operator=(const LaunchView&) = delete;
    ~LaunchView() {
        for (auto& [address, allocation] : m_saved)
            m_space.at(address) = std::move(allocation);
    }

private:
    engine::Allocation& change(std::uint64_t address) {
        m_saved.try_emplace(address, m_space.at(address));
        return m_space.at(address);
    }

    engine::AddressSpace& m_space;
    std::map<std::uint64_t, engine::Allocation> m_saved;
};

CUresult codeOf(const engine::Fault& fault) {
    switch (fault.defect()) {
    case engine::Defect::OutOfBounds: return CUDA_ERROR_ILLEGAL_ADDRESS;
    case engine::Defect::Misaligned: return CUDA_ERROR_MISALIGNED_ADDRESS;
    case engine::Defect::Assert: return CUDA_ERROR_ASSERT;
    default: return CUDA_ERROR_LAUNCH_FAILED;
    }
}

/// In the form of NVIDIA's driver, which programs and people search logs for.
void printAssertion(const engine::Fault& fault, const Kernel& kernel) {
    fmt::print(stderr, "{}:{}: {}: block: [{}], thread: [{}] Assertion `{}` failed.\n", fault.place.file,
               fault.place.line, kernel.name, fmt::join(fault.thread.block, ","), fmt::join(fault.thread.thread, ","),
               fault.detail);
}

std::optional<engine::Fault> runOnEngine(const Launch& launch, engine::LaunchObserver* observer) try {
    const unsigned threads = settings().hostThreads != 0 ? settings().hostThreads : availableCores();
    engine::launch(*launch.module().loaded, {.symbol = launch.kernel().symbol,
                                             .shape = launch.shape,
                                             .parameters = launch.parameters,
                                             .hostThreads = observer ? 1 : threads,
                                             .print = printNow,
                                             .observer = observer});
    return std::nullopt;
} catch (const engine::KernelError& error) {
    return launch.module().image->faultOf(error);
}

std::optional<engine::Fault> runChecked(const Launch& launch, const std::vector<ArgumentBuffer>& buffers) {
    // Said first, as the program may be killed before the launch ends.
    if (static bool hasBegun = false; !std::exchange(hasBegun, true))
        DriverReport{.hasChecked = true}.appendTo(settings().reportFile);
    const Image& image = *launch.module().image;
    Plan plan;
    for (const ArgumentBuffer& buffer : buffers)
        plan.buffers.push_back({.name = buffer.name, .form = buffer.form});
    // A launch in somebody's program cannot be started again, so all memory is watched from the first access.
    std::set<std::string> watched;
    const engine::AddressSpace& space = launch.module().loaded->memory();
    for (std::uint64_t slot = startOf(engine::Window::Count); space.find(slot); slot += engine::kSlotSize)
        watched.insert(space.find(slot)->name);
    const engine::Subject subject(image.program.code, plan);
    engine::Checker checker(subject, {}, watched);
    std::optional<engine::Fault> fault = runOnEngine(launch, &checker);

    std::vector<engine::Finding> findings = checker.findings();
    std::erase_if(findings, [](const engine::Finding& finding) { return finding.isDoubtful; });
    if (fault && std::ranges::none_of(findings, &engine::Finding::isFatal))
        findings.push_back({*fault});
    DriverReport report;
    for (engine::Finding& finding : findings) {
        finding.fault.instruction = image.instructionAt(finding.fault.place);
        report.findings.push_back({launch.kernel().name, finding});
    }
    if (!findings.empty())
        report.appendTo(settings().reportFile);
    return fault;
}

} // namespace

void runLaunch(const Launch& launch, const std::vector<ArgumentBuffer>& buffers,
               const std::vector<std::uint64_t>& foreign) {
    std::optional<engine::Fault> fault;
    state().queue.unlocked([&] {
        Capture capture(launch, buffers);
        const LaunchView view(state().memory.space(), buffers, foreign);
        fault = settings().checks ? runChecked(launch, buffers) : runOnEngine(launch, nullptr);
        if (!fault)
            capture.addOutputs();
    });
    if (!fault)
        return;
    launch.module().context->fault = codeOf(*fault);
    if (fault->kind == engine::Fault::Kind::Assertion)
        printAssertion(*fault, launch.kernel());
    else if (!settings().checks)
        sayOnce(fmt::format("In the kernel {}, {}: {}", launch.kernel().name, fault->place.text(), describe(*fault)));
}

} // namespace kpad::driver
