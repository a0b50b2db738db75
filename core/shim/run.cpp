#include "core/shim/run.h"

#include "core/analysis/check/checker.h"
#include "core/engine/launch.h"
#include "core/platform/host.h"
#include "core/shim/capture.h"
#include "core/shim/driver.h"

#include <cstdio>

namespace kpad::shim {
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
    const Image& image = *launch.module().image;
    analysis::ObservedRun subject{image.program.code};
    for (const ArgumentBuffer& buffer : buffers)
        subject.buffers.push_back({buffer.name, analysis::elementOf(buffer.form, {})});
    // A launch in somebody's program cannot be started again, so all memory is watched from the first access.
    std::set<std::string> watched;
    const engine::AddressSpace& space = launch.module().loaded->memory();
    for (std::uint64_t slot = startOf(engine::Window::Count); space.find(slot); slot += engine::kSlotSize)
        watched.insert(space.find(slot)->name);
    analysis::Checker checker(subject, {}, watched);
    std::optional<engine::Fault> fault = runOnEngine(launch, &checker);

    std::vector<analysis::Finding> findings = checker.findings();
    std::erase_if(findings, [](const analysis::Finding& finding) { return finding.isDoubtful; });
    if (fault && std::ranges::none_of(findings, &analysis::Finding::isFatal))
        findings.push_back({*fault});
    for (analysis::Finding& finding : findings) {
        finding.fault.instruction = image.instructionAt(finding.fault.place);
        emit(trace::KernelFinding{launch.kernel().name, finding});
    }
    return fault;
}

} // namespace

void runLaunch(const Launch& launch, const std::vector<ArgumentBuffer>& buffers,
               const std::vector<std::uint64_t>& foreign) {
    std::optional<engine::Fault> fault;
    state().queue.unlocked([&] {
        if (settings().checks || settings().tracesLaunches)
            emit(trace::Launch{launch.kernel().name, launch.shape});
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

} // namespace kpad::shim
