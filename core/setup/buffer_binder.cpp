#include "core/setup/buffer_binder.h"

#include "core/data/npy.h"
#include "core/support/text.h"

#include <cmath>

namespace kpad {
namespace {

/// A buffer with no type of its own holds what the parameter points to; a float4 adds a last dimension of 4.
void takeTypeOf(const Field* element, ArrayForm& form) {
    if (!element || element->size == 0)
        return; // It stays f32: no parameter takes it, or only a void* does.
    form.type =
        element->kind == Field::Kind::Pointer ? ElementType::U64 : element->uniformScalar().value_or(ElementType::U8);
    if (const std::uint64_t scalars = element->size / sizeOf(form.type); scalars > 1)
        form.shape.insert(form.columnMajor ? form.shape.begin() : form.shape.end(), scalars);
}

bool isColumnMajor(const std::string& order) {
    if (order != "row" && order != "column")
        throw badInput(R"('{}' is not an order. Write "row" or "column".)", excerpt(order));
    return order == "column";
}

} // namespace

ArraySource BufferBinder::fromFile(const std::string& name) const {
    const fs::path path = m_folder / name;
    return {.file = path.string(), .stamp = stampOf(path)};
}

ArraySource BufferBinder::fromExpression(const std::string& text, std::uint64_t seed) const {
    ArraySource source{.expression = text, .seed = seed};
    const Expression checked(text, m_variables, Expression::Scope::PerElement);
    for (const std::string& name : namesIn(text))
        if (const auto found = m_variables.find(name); found != m_variables.end())
            source.variables.insert(*found);
    return source;
}

Shape BufferBinder::shapeOf(const BufferSetup& setup) const {
    if (setup.shape.empty())
        throw badInput("Give the buffer a shape, or a file.");
    Shape shape;
    for (const std::string& extent : setup.shape)
        shape.push_back(evaluateCount(extent, m_variables, 0, kMaxArrayBytes));
    return shape;
}

PlannedBuffer BufferBinder::bindBuffer(const BufferSetup& setup, const Field* element) {
    const std::string field = "buffers." + setup.name;
    const bool hasFile = !setup.file.empty();
    PlannedBuffer buffer{setup.name};
    ArrayForm& form = buffer.form;
    ArrayForm stored;
    bool sound = true; // Each step builds on those before it, so the first problem is the only one reported.
    const auto bind = [&](const char* key, bool applies, const auto& work) {
        sound = sound && (!applies || m_report.attempt(field + key, work));
    };
    bind("", true, [&] {
        if (!isIdentifier(setup.name) || setup.name == "null")
            throw badInput(
                "A buffer's name must be letters, digits and underscores, start with no digit, and not be null.");
    });
    bind(".file", hasFile, [&] {
        buffer.source = fromFile(setup.file);
        form = stored = readNpyForm(buffer.source.file);
    });
    bind(".order", !setup.order.empty(), [&] { form.columnMajor = isColumnMajor(setup.order); });
    bind(".shape", !hasFile || !setup.shape.empty(), [&] { form.shape = shapeOf(setup); });
    bind(".type", true, [&] {
        if (!setup.type.empty())
            form.type = parseElementType(setup.type);
        else if (!hasFile)
            takeTypeOf(element, form);
        else if (element && element->uniformScalar() == ElementType::BF16)
            form = npyFormFor(form, ElementType::BF16);
    });
    bind(".shape", true, [&] {
        form.checkLimits();
        if (hasFile && form.count() != stored.count())
            throw badInput("The shape has {} elements, and {} holds {}.", form.count(), setup.file, stored.text());
        m_report.values[field + ".type"] = traitsOf(form.type).name;
        m_report.values[field + ".shape"] = fmt::format("{}, {}", formatShape(form.shape), formatBytes(form.bytes()));
    });
    std::uint64_t seed = stableHash(setup.name);
    bind(".seed", !setup.seed.empty(), [&] { seed = evaluateCount(setup.seed, m_variables, 0, UINT64_MAX); });
    bind(".fill", !hasFile || !setup.fill.empty(), [&] {
        if (hasFile)
            throw badInput("A buffer takes a file or a fill, not both.");
        buffer.source = fromExpression(setup.fill.empty() ? "0" : setup.fill, seed);
    });
    return buffer;
}

double BufferBinder::toleranceOf(const std::string& text, ElementType type) const {
    const double tolerance = text.empty() ? traitsOf(type).tolerance : evaluate(text, m_variables).real();
    if (!std::isfinite(tolerance) || tolerance < 0)
        throw badInput("A tolerance must be finite, and 0 or more.");
    return tolerance;
}

PlannedExpectation BufferBinder::bindExpectation(const ExpectSetup& setup, const PlannedBuffer& buffer,
                                                 std::size_t index) {
    const std::string field = "expect." + setup.name;
    PlannedExpectation expectation{index};
    m_report.attempt(field + (setup.file.empty() ? ".value" : ".file"), [&] {
        if (setup.file.empty() == setup.value.empty())
            throw badInput("An expectation takes either a file or a value.");
        expectation.source =
            setup.file.empty() ? fromExpression(setup.value, buffer.source.seed) : fromFile(setup.file);
        if (setup.file.empty())
            return;
        if (const ArrayForm stored = readNpyForm(expectation.source.file); stored.count() != buffer.form.count())
            throw badInput("{} holds {}, and the buffer is {}.", setup.file, stored.text(), buffer.form.text());
    });
    m_report.attempt(field + ".rtol",
                     [&] { expectation.tolerance.relative = toleranceOf(setup.rtol, buffer.form.type); });
    m_report.attempt(field + ".atol",
                     [&] { expectation.tolerance.absolute = toleranceOf(setup.atol, buffer.form.type); });
    return expectation;
}

} // namespace kpad
