#include "core/setup/buffer_binder.h"

#include "core/setup/array_source.h"
#include "core/support/text.h"

#include <cmath>

namespace kpad {
namespace {

ElementType storageTypeOf(const Field& element) {
    return element.kind == Field::Kind::Pointer ? ElementType::U64 : element.uniformScalar().value_or(ElementType::U8);
}

/// A buffer with no type of its own holds what the parameter points to; a float4 adds a last dimension of 4.
void takeTypeOf(const Field* element, ArrayForm& form) {
    if (!element || element->size == 0)
        return; // It stays f32: no parameter takes it, or only a void* does.
    form.type = storageTypeOf(*element);
    if (const std::uint64_t scalars = element->size / sizeOf(form.type); scalars > 1)
        form.shape.insert(form.columnMajor ? form.shape.begin() : form.shape.end(), scalars);
}

bool isColumnMajor(const std::string& order) {
    if (order != "row" && order != "column")
        throw badInput(R"('{}' is not an order. Write "row" or "column".)", excerpt(order));
    return order == "column";
}

/// A float4 and its kin are better shown as a last dimension.
Records recordsOf(const Field* element, const ArrayForm& form) {
    if (!element || element->kind != Field::Kind::Struct || element->size == 0 || form.bytes() % element->size != 0 ||
        element->size % sizeOf(form.type) != 0)
        return {};
    const std::string_view name = trim(element->typeName);
    const bool isVector =
        element->uniformScalar() && !name.empty() && isDigit(name.back()) && element->children.front().name == "x";
    return isVector ? Records() : Records{element->size, element->scalars(kMaxRecordFields)};
}

} // namespace

ArrayWish wishForElement(const std::string& buffer, const Field& element) {
    ArrayWish wish{buffer, element.uniformScalar()};
    if (element.size == 0)
        return wish;
    const ArrayForm asBytes{ElementType::U8, {element.size}};
    if (const Records records = recordsOf(&element, asBytes); !wish.type && records.areNeededFor(asBytes))
        wish.records = records;
    wish.type = storageTypeOf(element);
    wish.scalarsPerElement = element.size / sizeOf(*wish.type);
    return wish;
}

PlannedBuffer bufferForVariable(const ModuleVariable& variable) {
    PlannedBuffer buffer{.name = variable.name, .source = {.expression = "0"}, .symbol = variable.symbol};
    const Field* element = &variable.type;
    for (; element->kind == Field::Kind::Array; element = &element->target())
        buffer.form.shape.push_back(element->arrayLength());
    if (buffer.form.shape.empty())
        buffer.form.shape = {1};
    takeTypeOf(element, buffer.form);
    buffer.records = recordsOf(element, buffer.form);
    return buffer;
}

ArraySource BufferBinder::fromFile(const std::string& name, const ArrayWish& wish) const {
    const fs::path path = m_folder / name;
    return {.file = path.string(), .stamp = stampOf(DataFile(path).path), .wish = wish};
}

// A name that stands for a nested struct or an array fills all its scalars.
void BufferBinder::bindFields(const Value& fills, const std::string& prefix, const std::string& field,
                              PlannedBuffer& buffer) {
    const auto& fields = buffer.records.fields;
    for (std::size_t i = 0; i < fills.items.size(); ++i) {
        const Value& fill = fills.items[i];
        const std::string name = fills.kind == Value::Kind::Array ? fmt::format("{}[{}]", prefix, i)
                                                                  : prefix + (prefix.empty() ? "" : ".") + fill.name;
        bindFields(fill, name, field, buffer);
        m_report.attempt(field + "." + name, [&] {
            bool isKnown = !fill.isScalar();
            for (std::size_t index = 0; fill.isScalar() && index < fields.size(); ++index) {
                const std::string& each = fields[index].name;
                if (each == name || each.starts_with(name + ".") || each.starts_with(name + "[")) {
                    buffer.fieldSources[index] = fromExpression(fill.text, buffer.source.seed + stableHash(each));
                    isKnown = true;
                }
            }
            if (!isKnown && fields.empty())
                throw badInput("No parameter takes {} as a buffer of structs.", buffer.name);
            if (!isKnown)
                throw badInput("The struct has no field '{}'.{}", excerpt(name), didYouMean(name, namesOf(fields)));
        });
    }
}

ArraySource BufferBinder::fromExpression(const std::string& text, std::uint64_t seed, const Arrays& arrays) const {
    ArraySource source{.expression = text, .seed = seed};
    const Expression checked(text, m_variables, Expression::Scope::PerElement, arrays);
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
    ArrayWish wish{setup.name};
    bind(".shape", !hasFile || !setup.shape.empty(), [&] { form.shape = shapeOf(setup); });
    bind(".type", !setup.type.empty(), [&] { wish.type = parseElementType(setup.type); });
    bind(".file", hasFile, [&] {
        if (element && setup.type.empty())
            wish = wishForElement(setup.name, *element);
        wish.shape = form.shape;
        buffer.source = fromFile(setup.file, wish);
        form = stored = readArrayForm(DataFile(buffer.source.file), wish);
        form.shape = setup.shape.empty() ? form.shape : wish.shape;
        form.columnMajor = form.columnMajor && form.shape.size() > 1;
        if (const auto wanted = element ? element->uniformScalar() : std::nullopt;
            wanted && setup.type.empty() && !isFloating(form.type) &&
            (isFloating(*wanted) || sizeOf(*wanted) != sizeOf(form.type)))
            m_report.notes.push_back(fmt::format(
                R"({0} holds {1}, whose bits the kernel reads as {2}. To convert the values, give {3} type = "{2}".)",
                setup.file, traitsOf(form.type).name, traitsOf(*wanted).name, setup.name));
        // The shape may count float4s, as it does without a file.
        if (wish.scalarsPerElement > 1 && form.count() * wish.scalarsPerElement == stored.count())
            form.shape.push_back(wish.scalarsPerElement);
    });
    bind(".order", !setup.order.empty(), [&] { form.columnMajor = isColumnMajor(setup.order); });
    if (!setup.type.empty())
        form.type = wish.type.value_or(form.type);
    else if (!hasFile)
        takeTypeOf(element, form);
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
    if (sound) {
        buffer.records = recordsOf(element, form);
        m_report.recordFields[setup.name] = buffer.records.fields;
        bindFields(setup.fields, "", field + ".fields", buffer);
    }
    return buffer;
}

double BufferBinder::toleranceOf(const std::string& text, ElementType type) const {
    const double tolerance = text.empty() ? traitsOf(type).tolerance : evaluate(text, m_variables).real();
    if (!std::isfinite(tolerance) || tolerance < 0)
        throw badInput("A tolerance must be finite, and 0 or more.");
    return tolerance;
}

PlannedExpectation BufferBinder::bindExpectation(const ExpectSetup& setup, const std::vector<PlannedBuffer>& buffers,
                                                 std::size_t index) {
    const PlannedBuffer& buffer = buffers[index];
    const std::string field = "expect." + setup.name;
    PlannedExpectation expectation{index};
    m_report.attempt(field + (setup.file.empty() ? ".value" : ".file"), [&] {
        expectation.needsReference = setup.hasReference();
        const std::array isGiven{!setup.file.empty(), !setup.value.empty(), !setup.python.empty(),
                                 !setup.kernel.empty() || !setup.device.empty()};
        if (std::ranges::count(isGiven, true) != 1)
            throw badInput("An expectation takes one of file, value, kernel, device and python.");
        if (!setup.python.empty() &&
            !isIdentifier(setup.python.substr(std::min(setup.python.rfind(':'), setup.python.size() - 1) + 1)))
            throw badInput("Name the file and its function, as in reference.py:blur.");
        if (expectation.needsReference)
            return;
        Arrays arrays;
        for (const PlannedBuffer& each : buffers)
            addArrays(arrays, each, {}, {});
        expectation.source =
            setup.file.empty()
                ? fromExpression(setup.value, buffer.source.seed, arrays)
                : fromFile(setup.file, {setup.name, buffer.form.type, buffer.form.shape, 1,
                                        buffer.records.areNeededFor(buffer.form) ? buffer.records : Records()});
        if (setup.file.empty())
            return;
        if (const ArrayForm stored = readArrayForm(DataFile(expectation.source.file), expectation.source.wish);
            stored.count() != buffer.form.count())
            throw badInput("{} holds {}, and the buffer is {}.", setup.file, stored.text(), buffer.form.text());
    });
    m_report.attempt(field + ".rtol",
                     [&] { expectation.tolerance.relative = toleranceOf(setup.rtol, buffer.form.type); });
    m_report.attempt(field + ".atol",
                     [&] { expectation.tolerance.absolute = toleranceOf(setup.atol, buffer.form.type); });
    return expectation;
}

} // namespace kpad
