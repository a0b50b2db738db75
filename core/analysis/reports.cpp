#include "core/analysis/reports.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace kpad::analysis {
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

} // namespace

std::string Finding::text() const {
    std::string all = fault.place.text() + ": " + describe(fault);
    return all.insert(std::min(all.find('\n'), all.size()),
                      fmt::format(" [{}{}]", kindName(), count > 1 ? fmt::format(", at least {} times", count) : ""));
}

Traffic& Traffic::operator+=(const Traffic& other) {
    requests += other.requests;
    cost += other.cost;
    ideal += other.ideal;
    bytes += other.bytes;
    return *this;
}

std::string ElementOrigin::text() const {
    if (!point)
        return fmt::format("No thread wrote {}.", element);
    std::vector<std::string> parts;
    for (const Reads& each : reads)
        parts.push_back(describeReads(each));
    return fmt::format("{} was written by {} at {}, which had read {}.", element, writer, place.text(),
                       parts.empty() ? "no buffer" : join(parts, "; "));
}

} // namespace kpad::analysis
