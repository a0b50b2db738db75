#include "core/base/error.h"
#include "core/expression/expression.h"

// Any text must be refused, or must be evaluated without undefined behaviour.

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kpad;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    const Variables variables{{"n", Number::ofSigned(1000)}, {"m", Number::ofSigned(INT64_MIN)}};
    const Bytes elements(64, std::byte{0xfe});
    const Arrays arrays{{"x", {ElementType::F32, elements}}, {"y", {ElementType::U64, elements}}};
    namesIn(text);
    try {
        Expression(text, variables, Expression::Scope::PerElement, arrays).evaluate(9, size, [](auto, auto) {});
        evaluateCount(text, variables, 0, UINT64_MAX);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a refusal is a right answer.
    }
    return 0;
}
