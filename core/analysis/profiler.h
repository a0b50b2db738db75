#pragma once

#include "core/analysis/kernel_source.h"

#include <mutex>

namespace kpad::analysis {

/// Counts what every warp of every block does, on any number of host threads.
class Profiler : public SourceObserver {
public:
    using SourceObserver::SourceObserver;

    std::shared_ptr<BlockObserver> follow() override;

    /// For each launch of a step.
    std::vector<LaunchProfile> profiles() const;
    /// Takes what one host thread has counted of an op.
    void add(const Op& op, std::uint32_t site, const Tally& tally, const std::optional<WarpRequest>& worst);

private:
    std::mutex m_mutex;
    std::map<std::size_t, std::map<const ptx::Instruction*, InstructionProfile>> m_launches;
};

} // namespace kpad::analysis
