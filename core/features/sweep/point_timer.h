#pragma once

#include "core/features/sweep/sweep.h"

namespace kpad {

/// With nothing expected, a point is held against the first that had the same inputs. These are those, on any device.
struct FirstPoints {
    std::mutex mutex;
    std::vector<SweepPoint> points;
};

/// Runs, checks and times the points of a sweep on one device.
class PointTimer {
public:
    PointTimer(KernelSession& session, SweepRequest wanted, FirstPoints& firsts)
        : m_session(session), m_wanted(std::move(wanted)), m_firstPoints(firsts) {}

    /// What goes wrong is recorded in the point. Throws DeviceLost if the link drops.
    SweepPoint measure(SweepPoint point, const std::stop_token& stop);
    /// By the latest point, whose vars may have chosen other headers.
    const std::vector<fs::path>& filesRead() const { return m_filesRead; }

private:
    void compareWithFirst(const Result& result, SweepPoint& point, const std::stop_token& stop);
    bool keepFirst(std::shared_ptr<const Outcome> outcome);

    KernelSession& m_session;
    SweepRequest m_wanted;
    FirstPoints& m_firstPoints;

    std::vector<std::shared_ptr<const Outcome>> m_firsts;
    std::uint64_t m_keptBytes = 0;
    std::size_t m_firstsRun = 0;
    std::vector<fs::path> m_filesRead;
};

/// The sweep's request with the point's values.
Request requestAt(Request request, const SweepPoint& point);

} // namespace kpad
