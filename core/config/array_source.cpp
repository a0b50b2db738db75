#include "core/config/array_source.h"

#include "core/base/error.h"
#include "core/platform/shared_memory.h"

namespace kpad {

namespace {

void fillArray(const ArraySource& source, const ArrayForm& form, std::span<std::byte> into,
               const std::stop_token& stop) {
    if (!source.file.empty()) {
        readArray(DataFile(source.file), source.spec, form, into);
        return;
    }
    if (source.expression == "0")
        return;
    static constexpr std::size_t kPreparedBytes = 256 << 10;
    const Expression expression(source.expression, source.variables, Expression::Scope::PerElement);
    expression.evaluate(form.count(), source.seed, [&](std::uint64_t start, std::span<const std::uint64_t> values) {
        if (stop.stop_requested())
            throw stopped();
        const std::size_t offset = start * sizeOf(form.type);
        if (offset % kPreparedBytes == 0)
            prepareToWrite(into.subspan(offset, std::min(kPreparedBytes, into.size() - offset)));
        storeElements(form.type, into.data() + offset, expression.kind(), values);
    });
}

} // namespace

void fillBuffer(const PlannedBuffer& buffer, std::span<std::byte> into, const std::stop_token& stop) {
    fillArray(buffer.source, buffer.form, into, stop);
    for (const auto& [index, source] : buffer.fieldSources) {
        const ArrayForm form = buffer.records.formOfField(buffer.form, index);
        Bytes values(form.bytes());
        fillArray(source, form, values, stop);
        buffer.records.scatter(values, index, into);
    }
}

void addArrays(Arrays& arrays, const PlannedBuffer& buffer, std::span<const std::byte> before,
               std::span<const std::byte> after) {
    arrays.insert_or_assign(buffer.name, ArrayView{buffer.form.type, before});
    arrays.try_emplace(buffer.name + "_after", ArrayView{buffer.form.type, after});
}

Verdict checkExpectation(const PlannedExpectation& expectation, const ArrayForm& form, std::span<const std::byte> got,
                         const Arrays& arrays, std::span<std::byte> marks) {
    const ArraySource& source = expectation.source;
    if (!source.file.empty()) {
        ArrayForm wanted = form;
        wanted.type = readArrayForm(DataFile(source.file), source.spec).type;
        Bytes want(wanted.bytes());
        readArray(DataFile(source.file), source.spec, wanted, want);
        return compareArrays({form.type, got}, ArrayView{wanted.type, want}, expectation.tolerance, marks);
    }

    const Expression expression(source.expression, source.variables, Expression::Scope::PerElement, arrays);
    constexpr std::array kWidestOfKind{ElementType::I64, ElementType::U64, ElementType::F64};
    // 64-bit arithmetic wraps, so a hash with its top bit set is negative only in name.
    const bool isHash = form.type == ElementType::U64 && expression.kind() != Number::Kind::Real;
    const ElementType type = isHash ? form.type : kWidestOfKind.at(static_cast<std::size_t>(expression.kind()));
    const WantedValues want = [&](const auto& take) {
        expression.evaluate(form.count(), source.seed, [&](std::uint64_t start, std::span<const std::uint64_t> values) {
            take(start, {type, std::as_bytes(values)});
        });
    };
    return compareArrays({form.type, got}, want, expectation.tolerance, marks);
}

} // namespace kpad
