#pragma once

#include "core/config/toml_layout.h"

namespace kpad {

/// Changes values in a TOML text, and leaves its comments, its order and its other keys as they are.
class TomlEditor {
public:
    explicit TomlEditor(std::string text);

    const std::string& text() const { return m_text; }
    const Value& root() const { return m_layout.root; }

    void set(const ValuePath& path, const Value& value);
    /// A comment after a lone value stays; those inside a section go with it.
    void erase(const ValuePath& path);
    /// Adds an empty [header], or a [[header]] if the path ends in the next index of an array.
    void addSection(const ValuePath& path, bool isArrayItem);

private:
    void replace(TomlLayout::Range range, const std::string& text);
    const TomlLayout::Statement* statementHolding(const ValuePath& path) const;
    void rewrite(const ValuePath& statement, const Value& newRoot);
    void addStatement(const ValuePath& path, const Value& value);
    std::size_t closestSection(const ValuePath& path) const;

    std::string m_text;
    TomlLayout m_layout;
};

} // namespace kpad
