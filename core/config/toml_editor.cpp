#include "core/config/toml_editor.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace kpad {
namespace {

bool startsWith(const ValuePath& path, const ValuePath& prefix) {
    return path.size() >= prefix.size() && std::equal(prefix.begin(), prefix.end(), path.begin());
}

ValuePath parentOf(const ValuePath& path) {
    return {path.begin(), path.end() - 1};
}

std::string dotted(std::span<const std::string> keys) {
    std::vector<std::string> parts(keys.size());
    std::ranges::transform(keys, parts.begin(), tomlKey);
    return join(parts, ".");
}

} // namespace

TomlEditor::TomlEditor(std::string text) : m_text(std::move(text)), m_layout(m_text) {
    if (!m_text.empty() && !m_text.ends_with('\n'))
        m_text += '\n';
}

void TomlEditor::replace(TomlLayout::Range range, const std::string& text) {
    m_text.replace(range.begin, range.end - range.begin, text);
    m_layout = TomlLayout(m_text);
}

const TomlLayout::Statement* TomlEditor::statementHolding(const ValuePath& path) const {
    const auto found = std::ranges::find_if(m_layout.statements,
                                            [&](const auto& statement) { return startsWith(path, statement.path); });
    return found == m_layout.statements.end() ? nullptr : &*found;
}

void TomlEditor::rewrite(const ValuePath& statement, const Value& newRoot) {
    replace(m_layout.values.at(statement), newRoot.find(statement)->toml());
}

void TomlEditor::set(const ValuePath& path, const Value& value) {
    const Value* old = root().find(path);
    if (old && old->isScalar()) {
        replace(m_layout.values.at(path), value.toml());
    } else if (const auto* statement = statementHolding(path)) {
        Value changed = root();
        changed.set(path, value);
        rewrite(statement->path, changed);
    } else {
        erase(path);
        addStatement(path, value);
    }
}

void TomlEditor::erase(const ValuePath& path) {
    if (const auto* statement = statementHolding(path); statement && statement->path != path) {
        Value changed = root();
        changed.erase(path);
        if (root().find(path))
            rewrite(statement->path, changed);
        return;
    }
    std::vector<TomlLayout::Range> doomed;
    for (const TomlLayout::Section& section : m_layout.sections) {
        if (!startsWith(section.path, path))
            continue;
        const bool afterBlankLine = std::string_view(m_text).substr(0, section.lines.begin).ends_with("\n\n");
        doomed.push_back({section.lines.begin - (afterBlankLine ? 1 : 0), section.lines.end});
    }
    for (const TomlLayout::Statement& statement : m_layout.statements)
        if (startsWith(statement.path, path) && !startsWith(m_layout.sections[statement.section].path, path))
            doomed.push_back({statement.lines.begin,
                              std::min(m_text.find('#', m_layout.values.at(statement.path).end), statement.lines.end)});
    std::ranges::sort(doomed, std::greater(), &TomlLayout::Range::begin);
    for (const TomlLayout::Range& range : doomed)
        m_text.erase(range.begin, range.end - range.begin);
    m_layout = TomlLayout(m_text);
}

std::size_t TomlEditor::closestSection(const ValuePath& path) const {
    std::size_t closest = 0;
    for (std::size_t i = 1; i < m_layout.sections.size(); ++i)
        if (startsWith(path, m_layout.sections[i].path) &&
            m_layout.sections[i].path.size() > m_layout.sections[closest].path.size())
            closest = i;
    return closest;
}

void TomlEditor::addStatement(const ValuePath& path, const Value& value) {
    // A table that only deeper headers imply cannot take a dotted key; it needs a header of its own.
    const ValuePath parent = parentOf(path);
    const auto isUnderParent = [&](const TomlLayout::Section& section) { return startsWith(section.path, parent); };
    if (m_layout.sections[closestSection(parent)].path != parent &&
        std::ranges::any_of(m_layout.sections, isUnderParent))
        addSection(parent, false);

    const TomlLayout::Section& section = m_layout.sections[closestSection(parent)];
    const std::string line =
        fmt::format("{} = {}\n", dotted(std::span(path).subspan(section.path.size())), value.toml());
    replace({section.lines.end, section.lines.end}, line);
}

void TomlEditor::addSection(const ValuePath& path, bool isArrayItem) {
    // Inside a value, or beside dotted keys, a header would define a table for the second time.
    const ValuePath parent = parentOf(path);
    const auto isDottedSibling = [&](const TomlLayout::Statement& statement) {
        return startsWith(statement.path, parent) && m_layout.sections[statement.section].path.size() < parent.size();
    };
    if (statementHolding(path) || (!root().find(path) && std::ranges::any_of(m_layout.statements, isDottedSibling))) {
        set(path, {});
        return;
    }

    std::vector<std::string> keys; // A header names no indices: it goes on from the array's latest item.
    ValuePath kin;                 // The new section goes after the last one under this.
    for (std::size_t i = 0; i < path.size(); ++i) {
        const Value* holder = root().find({path.begin(), path.begin() + static_cast<std::ptrdiff_t>(i)});
        const bool isLast = i + 1 == path.size();
        if (!(holder && holder->kind == Value::Kind::Array) && !(isLast && isArrayItem))
            keys.push_back(path[i]);
        if (!isLast && holder && holder->child(path[i]))
            kin.push_back(path[i]);
    }
    std::size_t at = m_text.size();
    for (const TomlLayout::Section& section : m_layout.sections)
        if (!kin.empty() && startsWith(section.path, kin))
            at = section.lines.end;
    const std::string header = isArrayItem ? fmt::format("[[{}]]", dotted(keys)) : fmt::format("[{}]", dotted(keys));
    replace({at, at}, fmt::format("{}{}\n", at == 0 ? "" : "\n", header));
}

} // namespace kpad
