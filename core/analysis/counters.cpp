#include "core/analysis/counters.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace kpad::analysis {

std::uint64_t Counters::operator[](std::string_view name) const {
    const auto table = counterTable();
    const auto index = static_cast<std::size_t>(std::ranges::find(table, name, &Counter::name) - table.begin());
    if (index == table.size())
        throw std::logic_error("There is no counter " + std::string(name));
    return index < values.size() ? values[index] : 0;
}

std::uint64_t Counters::waste(std::string_view column) const {
    std::uint64_t sum = 0;
    for (const Counter& counter : counterTable())
        if (counter.isWaste && (column.empty() || counter.column == column))
            sum += (*this)[counter.name] - (counter.ideal.empty() ? 0 : (*this)[counter.ideal]);
    return sum;
}

Counters& Counters::operator+=(const Counters& other) {
    values.resize(std::max(values.size(), other.values.size()));
    std::ranges::transform(other.values, values, values.begin(), std::plus());
    return *this;
}

} // namespace kpad::analysis
