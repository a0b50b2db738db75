#include "core/engine/observers/reports.h"

#include "core/support/files.h"
#include "core/support/text.h"

#include <fmt/format.h>

namespace kpad::engine {
namespace {

/// "a[4]", "a[4…19]" and "a[0], a[16], …, a[240]" are all that most threads need.
std::string describeReads(const ElementOrigin::Reads& reads) {
    constexpr std::size_t kMostParts = 9;
    const auto& indices = reads.indices;
    std::vector<std::string> parts;
    std::size_t next = 0;
    while (next < indices.size() && parts.size() < kMostParts) {
        const std::size_t first = next++;
        while (next < indices.size() && indices[next] == indices[next - 1] + 1)
            ++next;
        parts.push_back(next == first + 1 ? fmt::format("{}[{}]", reads.buffer, indices[first])
                                          : fmt::format("{}[{}…{}]", reads.buffer, indices[first], indices[next - 1]));
    }
    return join(parts, ", ") + (next < reads.count ? fmt::format(" and {} more", reads.count - next) : "");
}

std::string shortPlace(const ptx::SourceLine& place) {
    return fmt::format("{}:{}", fs::path(place.file).filename().string(), place.line);
}

} // namespace

std::string_view Finding::kindName() const {
    constexpr std::array<std::string_view, 8> kNames{"out-of-bounds", "misaligned", "uninitialized", "race",
                                                     "barrier",       "warp-sync",  "assert",        "fault"};
    return kNames.at(static_cast<std::size_t>(kind));
}

std::string Finding::text() const {
    return shortPlace(place) + ": " + message;
}

std::string Finding::labelledText() const {
    std::string all = text();
    return all.insert(std::min(all.find('\n'), all.size()),
                      fmt::format(" [{}{}]", kindName(), count > 1 ? fmt::format(", at least {} times", count) : ""));
}

Traffic& Traffic::operator+=(const Traffic& other) {
    requests += other.requests;
    cost += other.cost;
    ideal += other.ideal;
    return *this;
}

Counters& Counters::operator+=(const Counters& other) {
    executions += other.executions;
    lanes += other.lanes;
    branches += other.branches;
    divergentBranches += other.divergentBranches;
    globalLoads += other.globalLoads;
    globalStores += other.globalStores;
    sharedLoads += other.sharedLoads;
    sharedStores += other.sharedStores;
    globalAtomics += other.globalAtomics;
    return *this;
}

std::string ElementOrigin::text() const {
    if (!point)
        return fmt::format("No thread wrote {}.", element);
    std::vector<std::string> parts;
    for (const Reads& each : reads)
        parts.push_back(describeReads(each));
    return fmt::format("{} was written by {} at {}, which had read {}.", element, writer, shortPlace(place),
                       parts.empty() ? "no buffer" : join(parts, "; "));
}

} // namespace kpad::engine
