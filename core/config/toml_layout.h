#pragma once

#include "core/config/value.h"

#include <map>

namespace kpad {

/// A TOML text's values, and where in the text each one stands. Offsets are in bytes.
struct TomlLayout {
    struct Range {
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    /// A `key = value`, which may span several lines.
    struct Statement {
        ValuePath path;
        Range lines; ///< Whole lines, with any comment after the value.
        std::size_t section = 0;
    };

    /// A [header] and what follows it. The first section is the part before any header.
    struct Section {
        ValuePath path;
        Range lines; ///< From the header through the last statement.
    };

    Value root;
    std::vector<Statement> statements; ///< In the text's order.
    std::vector<Section> sections;
    std::map<ValuePath, Range> values; ///< Of each statement's value and of everything inside it.

    /// Throws an error that gives the line of a mistake.
    explicit TomlLayout(std::string_view text);
};

} // namespace kpad
