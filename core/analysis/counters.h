#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kpad::analysis {

struct Tally;

/// One thing that the profiler counts. The tables, the JSON and lessons' goals all go by these rows.
struct Counter {
    std::string_view name;
    std::uint64_t (*read)(const Tally&);
    std::string_view column; ///< Of the profile's table, if any. The counters of a column are added up.
    std::string_view per;    ///< The counter of the events that it is about. With none of those, its cell is empty.
    bool isWaste = false;    ///< Any of it is worth pointing out, or any more than `ideal`.
    std::string_view ideal;
    bool isShownAsMean = false;
    std::string_view goalName; ///< A second name, for lessons.
};

/// In profiler.cpp, beside the counting.
std::span<const Counter> counterTable();

struct Counters {
    std::vector<std::uint64_t> values; ///< In the order of the table; zero past its end.

    /// Throws if no counter has the name.
    std::uint64_t operator[](std::string_view name) const;
    /// Of the counters in one column, or of them all.
    std::uint64_t waste(std::string_view column = {}) const;
    Counters& operator+=(const Counters& other);
};

} // namespace kpad::analysis
