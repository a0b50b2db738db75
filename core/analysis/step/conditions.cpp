#include "core/analysis/step/conditions.h"

#include "core/analysis/step/commands.h"
#include "core/base/text.h"
#include "core/expression/expression.h"

#include <fmt/format.h>

namespace kpad::analysis {
namespace {

/// The condition as an expression over `i`, the flat thread index, so that a whole block is evaluated at once.
std::string overLanes(std::string_view condition, const Dim3& size, const BlockAt& block) {
    std::map<std::string, std::string, std::less<>> names{{"lane", "(i % 32)"},
                                                          {"warp", "(i / 32)"},
                                                          {"launch", std::to_string(block.launch)},
                                                          {"step", std::to_string(block.step)}};
    for (std::uint32_t axis = 0, stride = 1; axis < 3; stride *= size[axis++]) {
        const std::string member{'.', "xyz"[axis]};
        names["threadIdx" + member] = fmt::format("(i / {} % {})", stride, size[axis]);
        names["blockIdx" + member] = std::to_string(block.index[axis]);
        names["blockDim" + member] = std::to_string(size[axis]);
        names["gridDim" + member] = std::to_string(block.grid[axis]);
    }
    std::string text;
    while (!condition.empty()) {
        const std::string_view word(condition.begin(), std::ranges::find_if(condition, [](char c) {
                                        return !isIdentifierCharacter(c) && c != '.';
                                    }));
        const bool isName = !word.empty() && !isDigit(word.front());
        const auto found = names.find(word);
        if (isName && found == names.end())
            throw badInput("A condition cannot use '{}'. It may use threadIdx, blockIdx, blockDim and gridDim with .x, "
                           ".y or .z, lane, warp, launch and step.",
                           excerpt(word));
        const std::size_t length = std::max<std::size_t>(word.size(), 1);
        text += isName ? found->second : condition.substr(0, length);
        condition.remove_prefix(length);
    }
    return text;
}

} // namespace

LaneMask threadsMeeting(const std::string& condition, const BlockShape& shape, const BlockAt& block) {
    if (trim(condition).empty())
        return shape.all;
    LaneMask lanes;
    Expression(overLanes(condition, shape.size, block), {}, Expression::Scope::PerElement)
        .evaluate(shape.threads, 0, [&](std::uint64_t start, std::span<const std::uint64_t> values) {
            for (std::size_t i = 0; i < values.size(); ++i)
                if (values[i] != 0)
                    lanes.insert(static_cast<unsigned>(start + i));
        });
    return lanes;
}

void checkCondition(const std::string& condition) {
    constexpr Dim3 kAnySize{8, 8, 8};
    if (!trim(condition).empty())
        Expression(overLanes(condition, kAnySize, {kAnySize, kAnySize}), {}, Expression::Scope::PerElement).kind();
}

} // namespace kpad::analysis
