#pragma once

#include "core/config/config.h"
#include "core/config/field_report.h"
#include "core/config/plan.h"
#include "core/program/program.h"

namespace kpad {

/// What a buffer asks of its file when a parameter takes it as a pointer to `element`.
ArraySpec specForElement(const std::string& buffer, const Field& element);

/// The form of a buffer whose file holds `stored`. `stated` may lack a shape, or count in elements of `scalars` each.
/// Throws if the shapes disagree.
ArrayForm formWithFile(const ArrayForm& stated, const ArrayForm& stored, std::uint64_t scalars);

/// A buffer that shows a module variable.
PlannedBuffer bufferForVariable(const ModuleVariable& variable);

/// Evaluates buffers and what is expected of them.
class BufferBinder {
public:
    BufferBinder(const Variables& variables, fs::path folder, FieldReport& report)
        : m_variables(variables), m_folder(std::move(folder)), m_report(report) {}

    /// `element` is what a parameter that takes the buffer points to, if any does.
    PlannedBuffer bindBuffer(const BufferConfig& config, const Field* element);
    PlannedExpectation bindExpectation(const ExpectConfig& config, const std::vector<PlannedBuffer>& buffers,
                                       std::size_t index);

private:
    ArraySource fromFile(const std::string& name, const ArraySpec& spec) const;
    void bindFields(const Value& fills, const std::string& prefix, const std::string& field, PlannedBuffer& buffer);
    ArraySource fromExpression(const std::string& text, std::uint64_t seed, const Arrays& arrays = {}) const;
    Shape shapeOf(const BufferConfig& config) const;
    double toleranceOf(const std::string& text) const;

    const Variables& m_variables;
    fs::path m_folder;
    FieldReport& m_report;
};

} // namespace kpad
