#include "core/config/buffer_binder.h"

#include "core/base/text.h"
#include "core/config/array_source.h"
#include "core/config/element_match.h"

#include <cmath>

namespace kpad {
namespace {

void addScalars(ArrayForm& form, std::uint64_t scalars) {
    if (scalars > 1)
        form.shape.insert(form.columnMajor ? form.shape.begin() : form.shape.end(), scalars);
}

/// A buffer with no type of its own holds what the parameter points to; a float4 adds a last dimension of 4.
void takeTypeOf(const Field* element, ArrayForm& form) {
    if (!element || element->size == 0)
        return; // It stays f32: no parameter takes it, or only a void* does.
    form.type = storageTypeOf(*element);
    addScalars(form, element->size / sizeOf(form.type));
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
    return element->isVector ? Records() : Records{element->size, element->scalars(kMaxRecordFields)};
}

} // namespace

ArraySpec specForElement(const std::string& buffer, const Field& element) {
    ArraySpec spec{buffer, element.uniformScalar()};
    if (element.size == 0)
        return spec;
    const ArrayForm asBytes{ElementType::U8, {element.size}};
    if (const Records records = recordsOf(&element, asBytes); !spec.type && records.areNeededFor(asBytes))
        spec.records = records;
    spec.type = storageTypeOf(element);
    spec.scalarsPerElement = element.size / sizeOf(*spec.type);
    return spec;
}

ArrayForm formWithFile(const ArrayForm& stated, const ArrayForm& stored, std::uint64_t scalars) {
    ArrayForm form{stated.type, stated.shape.empty() ? stored.shape : stated.shape, stated.columnMajor};
    form.checkLimits();
    // The shape may count float4s, as it does without a file.
    if (form.count() != stored.count() && form.count() * scalars == stored.count())
        addScalars(form, scalars);
    if (isFlat(stated.shape) ? form.count() != stored.count() : !shapesAgree(form.shape, stored.shape))
        throw badInput("The shape is {}, and the file holds {}. The two must be the same, unless one is flat and has "
                       "as many elements.",
                       formatShape(stated.shape), stored.text());
    return form;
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

ArraySource BufferBinder::fromFile(const std::string& name, const ArraySpec& spec) const {
    const fs::path path = m_folder / name;
    return {.file = path.string(), .stamp = stampOf(DataFile(path).path), .spec = spec};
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

Shape BufferBinder::shapeOf(const BufferConfig& config) const {
    if (config.shape.empty())
        throw badInput("Give the buffer a shape, or a file.");
    Shape shape;
    for (const std::string& extent : config.shape)
        shape.push_back(evaluateCount(extent, m_variables, 0, kMaxArrayBytes));
    return shape;
}

PlannedBuffer BufferBinder::bindBuffer(const BufferConfig& config, const Field* element) {
    const std::string field = "buffers." + config.name;
    const bool hasFile = !config.file.empty();
    PlannedBuffer buffer{config.name};
    ArrayForm& form = buffer.form;
    bool sound = true; // Each step builds on those before it, so the first problem is the only one reported.
    const auto bind = [&](const char* key, bool applies, const auto& work) {
        sound = sound && (!applies || m_report.attempt(field + key, work));
    };
    bind("", true, [&] {
        if (!isIdentifier(config.name) || config.name == "null")
            throw badInput(
                "A buffer's name must be letters, digits and underscores, start with no digit, and not be null.");
    });
    bind(".shape", !hasFile || !config.shape.empty(), [&] { form.shape = shapeOf(config); });
    bind(".type", !config.type.empty(), [&] { form.type = parseElementType(config.type); });
    bind(".order", !config.order.empty(), [&] { form.columnMajor = isColumnMajor(config.order); });
    bind(".bits", !config.bits.empty(), [&] { buffer.passesAsBits = evaluate(config.bits, m_variables).real() != 0; });
    ArrayForm stored;
    const Field* typeGiver = config.type.empty() ? element : nullptr;
    bind(".file", hasFile, [&] {
        ArraySpec spec = typeGiver ? specForElement(config.name, *typeGiver) : ArraySpec{config.name};
        spec.type = config.type.empty() ? spec.type : form.type;
        spec.shape = form.shape;
        spec.takesBits = buffer.passesAsBits && !config.type.empty();
        buffer.source = fromFile(config.file, spec);
        stored = readArrayForm(DataFile(buffer.source.file), spec);
        if (config.type.empty())
            form.type = typeGiver && !buffer.passesAsBits ? typeForFile(*typeGiver, stored) : stored.type;
    });
    bind(".shape", true, [&] {
        if (hasFile)
            form = formWithFile(form, stored, typeGiver ? typeGiver->size / sizeOf(form.type) : 1);
        else
            takeTypeOf(typeGiver, form);
        form.checkLimits();
        m_report.values[field + ".type"] = traitsOf(form.type).name;
        m_report.values[field + ".shape"] = fmt::format("{}, {}", formatShape(form.shape), formatBytes(form.bytes()));
    });
    std::uint64_t seed = stableHash(config.name);
    bind(".seed", !config.seed.empty(), [&] { seed = evaluateCount(config.seed, m_variables, 0, UINT64_MAX); });
    bind(".fill", !hasFile || !config.fill.empty(), [&] {
        if (hasFile)
            throw badInput("A buffer takes a file or a fill, not both.");
        buffer.source = fromExpression(config.fill.empty() ? "0" : config.fill, seed);
    });
    if (sound) {
        buffer.records = recordsOf(element, form);
        m_report.recordFields[config.name] = buffer.records.fields;
        bindFields(config.fields, "", field + ".fields", buffer);
    }
    return buffer;
}

double BufferBinder::toleranceOf(const std::string& text) const {
    const double tolerance = evaluate(text, m_variables).real();
    if (!std::isfinite(tolerance) || tolerance < 0)
        throw badInput("A tolerance must be finite, and 0 or more.");
    return tolerance;
}

PlannedExpectation BufferBinder::bindExpectation(const ExpectConfig& config, const std::vector<PlannedBuffer>& buffers,
                                                 std::size_t index) {
    const PlannedBuffer& buffer = buffers[index];
    const std::string field = "expect." + config.name;
    PlannedExpectation expectation{.buffer = index, .tolerance = Tolerance::defaultFor(buffer.form.type)};
    m_report.attempt(field + (config.file.empty() ? ".value" : ".file"), [&] {
        expectation.needsReference = config.hasReference();
        const std::array isGiven{!config.file.empty(), !config.value.empty(), !config.python.empty(),
                                 !config.kernel.empty() || !config.device.empty()};
        if (std::ranges::count(isGiven, true) != 1)
            throw badInput("An expectation takes one of file, value, kernel, device and python.");
        if (!config.python.empty() &&
            !isIdentifier(config.python.substr(std::min(config.python.rfind(':'), config.python.size() - 1) + 1)))
            throw badInput("Name the file and its function, as in reference.py:blur.");
        if (config.kernel.empty() && !(config.grid.empty() && config.block.empty() && config.args.items.empty()))
            throw badInput("Its grid, block and args are those of a reference kernel, and it names none.");
        std::string bare = withoutSpaces(config.value);
        std::erase_if(bare, [](char c) { return c == '(' || c == ')'; });
        if (bare == config.name + "_after[i]")
            throw badInput("That would compare {} with itself.", config.name);
        if (expectation.needsReference)
            return;
        Arrays arrays;
        for (const PlannedBuffer& each : buffers)
            addArrays(arrays, each, {}, {});
        expectation.source =
            config.file.empty()
                ? fromExpression(config.value, buffer.source.seed, arrays)
                : fromFile(config.file, {config.name, buffer.form.type, buffer.form.shape, 1,
                                         buffer.records.areNeededFor(buffer.form) ? buffer.records : Records()});
        if (config.file.empty())
            return;
        if (const ArrayForm stored = readArrayForm(DataFile(expectation.source.file), expectation.source.spec);
            !shapesAgree(stored.shape, buffer.form.shape))
            throw badInput("{} holds {}, and the buffer has another shape: {}.", config.file, stored.text(),
                           buffer.form.text());
    });
    Tolerance& tolerance = expectation.tolerance;
    tolerance.followsValues = config.atol.empty();
    if (!config.rtol.empty())
        m_report.attempt(field + ".rtol", [&] { tolerance.relative = toleranceOf(config.rtol); });
    if (!config.atol.empty())
        m_report.attempt(field + ".atol", [&] { tolerance.absolute = toleranceOf(config.atol); });
    return expectation;
}

} // namespace kpad
