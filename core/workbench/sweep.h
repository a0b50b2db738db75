#pragma once

#include "core/workbench/workbench.h"

namespace kpad {

struct SweepPoint {
    std::vector<std::string> values; ///< One for each of the sweep's vars.
    bool isDone = false;
    Status status = Status::Ok;
    std::string message;
    std::string check;       ///< "expect", "first point" or "none".
    double milliseconds = 0; ///< The median; zero if it did not run.
    double spreadMs = 0;
    std::uint32_t registers = 0;

    bool isGood() const { return isDone && status == Status::Ok; }
    std::string verdict() const;
};

struct Sweep {
    static constexpr std::size_t kMaxPoints = 10'000;

    std::vector<std::string> vars;
    std::vector<SweepPoint> points;
    DeviceInfo device;
    std::size_t resumed = 0; ///< The points that an earlier, stopped sweep had done.

    std::size_t doneCount() const;
    /// The good points from the fastest, and then the rest.
    std::vector<const SweepPoint*> ranking() const;
    /// "tile = 16, unroll = 4"
    std::string describe(const SweepPoint& point) const;
    std::string csv() const;
    std::string json() const;
};

struct SweepRequest {
    Request request;
    measure::Method method;
    bool resumes = true;
};

/// Each combination of the values in [sweep] that its conditions allow. Throws for a mistake there.
Sweep planSweep(const Setup& setup);

/// Times and checks each point; what goes wrong at one is recorded there. It throws only if no point can be tried.
/// `onProgress` is called on this thread after each point. A stopped sweep returns what it has.
Sweep runSweep(Workbench& workbench, const SweepRequest& sweep, const std::stop_token& stop = {},
               const std::function<void(const Sweep&)>& onProgress = {});

/// Replaces [sweep]'s vars from texts such as "tile = 8, 16, 32" and "n = 1..4".
void setSweepVars(Setup& setup, const std::vector<std::string>& assignments);
/// Those texts again, between semicolons.
std::string sweepVarsText(const Setup& setup);

} // namespace kpad
