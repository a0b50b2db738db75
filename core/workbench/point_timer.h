#pragma once

#include "core/workbench/sweep.h"

namespace kpad {

/// With nothing expected, a point is held against the first that had the same inputs. These are those, on any device.
struct FirstPoints {
    std::mutex mutex;
    std::vector<SweepPoint> points;
};

/// Runs, checks and times the points of a sweep on one device.
class PointTimer {
public:
    PointTimer(Workbench& workbench, SweepRequest wanted, FirstPoints& firsts, std::stop_token stop)
        : m_workbench(workbench), m_wanted(std::move(wanted)), m_firstPoints(firsts), m_stop(std::move(stop)) {}

    /// What goes wrong is recorded in the point. Throws DeviceLost if the link drops, and connecting again is no help.
    SweepPoint measure(const SweepPoint& point);

private:
    SweepPoint measureOnce(SweepPoint point);
    void compareWithFirst(const Result& result, SweepPoint& point);
    bool keepFirst(std::shared_ptr<const Outcome> outcome);

    Workbench& m_workbench;
    SweepRequest m_wanted;
    FirstPoints& m_firstPoints;
    std::stop_token m_stop;
    std::vector<std::shared_ptr<const Outcome>> m_firsts;
    std::uint64_t m_keptBytes = 0;
    std::size_t m_firstsRun = 0;
};

/// The sweep's request with the point's values.
Request requestAt(Request request, const SweepPoint& point);

} // namespace kpad
