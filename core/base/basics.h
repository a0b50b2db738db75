#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kpad {

using Bytes = std::vector<std::byte>;

/// The x, y and z of a grid, a block or a place in one.
using Dim3 = std::array<std::uint32_t, 3>;

constexpr std::uint64_t volume(const Dim3& size) {
    return std::uint64_t{size[0]} * size[1] * size[2];
}

constexpr std::uint64_t ceilDiv(std::uint64_t value, std::uint64_t divisor) {
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::uint64_t roundUp(std::uint64_t value, std::uint64_t multiple) {
    return ceilDiv(value, multiple) * multiple;
}

template <class T>
T loadAs(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void storeAs(std::byte* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// The first item whose `name` member matches, or null.
template <class Range, class Name>
auto* findNamed(Range& range, const Name& name) {
    const auto found = std::ranges::find_if(range, [&](const auto& item) { return item.name == name; });
    return found == std::end(range) ? nullptr : &*found;
}

template <class Range>
std::vector<std::string> namesOf(const Range& items) {
    std::vector<std::string> names;
    names.reserve(std::size(items));
    for (const auto& item : items)
        names.emplace_back(item.name);
    return names;
}

class Stopwatch {
public:
    double milliseconds() const {
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - m_start).count();
    }

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

} // namespace kpad
