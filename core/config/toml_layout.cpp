#include "core/config/toml_layout.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/number.h"

#include <toml++/toml.h>

#include <algorithm>

namespace kpad {
namespace {

constexpr std::size_t kMaxTextBytes = 1 << 20;
constexpr std::size_t kMaxKeyParts = 32;
constexpr std::size_t kMaxNesting = 100;

/// The end of the string whose opening quote is at `start`.
std::size_t endOfString(std::string_view text, std::size_t start) {
    const char quote = text[start];
    const bool isLong = text.substr(start).starts_with(std::string(3, quote));
    const std::string closer(isLong ? 3 : 1, quote);
    std::size_t at = start + closer.size();
    while (at < text.size() && !text.substr(at).starts_with(closer))
        at += quote == '"' && text[at] == '\\' ? 2 : 1;
    return std::min(isLong ? text.find_first_not_of(quote, at) : at + 1, text.size());
}

/// The text as toml++ can take it, with every offset as it was. A comment may hold bytes that are not UTF-8, so
/// comments are blanked. toml++ does not limit the parts of a dotted key, which would overflow its stack.
std::string prepared(std::string text) {
    std::size_t parts = 1;
    for (std::size_t at = 0; at < text.size();) {
        const char c = text[at];
        if (c == '.' && ++parts > kMaxKeyParts)
            throw badInput("line {}: A key may have at most {} parts.",
                           std::ranges::count(text.substr(0, at), '\n') + 1, kMaxKeyParts);
        if (c == '\n' || c == '=' || c == ',')
            parts = 1;
        at = c == '"' || c == '\'' ? endOfString(text, at) : at + 1;
        for (; c == '#' && at < text.size() && text[at] != '\n'; ++at)
            text[at] = ' ';
    }
    // toml++ misplaces the end of a value that ends the text.
    return text.ends_with('\n') ? text : text + '\n';
}

class LayoutReader {
public:
    LayoutReader(std::string_view text, TomlLayout& layout) : m_text(text), m_layout(layout) {
        // toml++ counts columns in characters.
        m_lineStarts.push_back(0);
        for (std::size_t at = 0; at < text.size(); ++at) {
            if ((text[at] & 0xc0) != 0x80)
                m_characterStarts.push_back(at);
            if (text[at] == '\n')
                m_lineStarts.push_back(m_characterStarts.size());
        }
        m_characterStarts.push_back(text.size());
    }

    Value read(const toml::node& node, ValuePath& path, bool insideStatement) {
        if (path.size() > kMaxNesting)
            throw badInput("line {}: Values may nest at most {} deep.", node.source().begin.line, kMaxNesting);
        const TomlLayout::Range range{offsetOf(node.source().begin), offsetOf(node.source().end)};
        const bool isStatement = !insideStatement && !isSpreadOverLines(node);
        if (isStatement)
            m_layout.statements.push_back({path, {lineStart(range.begin), lineEnd(range.end)}});
        if (isStatement || insideStatement)
            m_layout.values[path] = range;
        else if (node.is_table() && !path.empty() && m_text[range.begin] == '[')
            noteHeader(path, range.begin);

        const auto readChild = [&](const toml::node& child, std::string key) {
            path.push_back(std::move(key));
            Value value = read(child, path, insideStatement || isStatement);
            path.pop_back();
            return value;
        };
        if (const toml::array* array = node.as_array()) {
            Value result = Value::array();
            for (const toml::node& item : *array)
                result.items.push_back(readChild(item, std::to_string(result.items.size())));
            return result;
        }
        if (const toml::table* table = node.as_table()) {
            Value result;
            for (const auto& [key, child] : inTextOrder(*table)) {
                result.items.push_back(readChild(*child, key));
                result.items.back().name = key;
            }
            return result;
        }
        return scalar(node, range);
    }

    void finish() {
        m_layout.sections.push_back({});
        for (const auto& [begin, path] : m_headers)
            m_layout.sections.push_back({path, {lineStart(begin), lineEnd(begin)}});
        std::ranges::sort(m_layout.statements, {}, [](const auto& statement) { return statement.lines.begin; });
        std::size_t section = 0;
        for (TomlLayout::Statement& statement : m_layout.statements) {
            while (section + 1 < m_layout.sections.size() &&
                   m_layout.sections[section + 1].lines.begin < statement.lines.begin)
                ++section;
            statement.section = section;
            m_layout.sections[section].lines.end = statement.lines.end;
        }
    }

private:
    /// Whether headers or dotted keys build it up, rather than one `key = value`.
    static bool isSpreadOverLines(const toml::node& node) {
        if (const toml::array* array = node.as_array())
            return !array->empty() && array->front().is_table() && isSpreadOverLines(array->front());
        return node.is_table() && !node.as_table()->is_inline();
    }

    static std::vector<std::pair<std::string, const toml::node*>> inTextOrder(const toml::table& table) {
        std::vector<std::pair<std::string, const toml::node*>> entries;
        for (const auto& [key, child] : table)
            entries.emplace_back(key.str(), &child);
        std::ranges::stable_sort(entries, {}, [](const auto& entry) {
            return std::pair(entry.second->source().begin.line, entry.second->source().begin.column);
        });
        return entries;
    }

    /// [a.b] is also given as the source of the table a that it implies; the header is the deepest one's.
    void noteHeader(const ValuePath& path, std::size_t begin) {
        if (ValuePath& known = m_headers[begin]; path.size() > known.size())
            known = path;
    }

    Value scalar(const toml::node& node, TomlLayout::Range range) const {
        if (const auto* string = node.as_string())
            return Value::string(string->get());
        if (const auto* integer = node.as_integer())
            return {Value::Kind::Literal, std::to_string(integer->get())};
        std::string text(trim(m_text.substr(range.begin, range.end - range.begin)));
        std::erase(text, '_');
        return {Value::Kind::Literal, text};
    }

    std::size_t offsetOf(const toml::source_position& position) const {
        const std::size_t line = std::clamp<std::size_t>(position.line, 1, m_lineStarts.size());
        const std::size_t character = m_lineStarts[line - 1] + std::max<std::size_t>(position.column, 1) - 1;
        return m_characterStarts[std::min(character, m_characterStarts.size() - 1)];
    }

    std::size_t lineStart(std::size_t at) const { return at == 0 ? 0 : m_text.rfind('\n', at - 1) + 1; }
    std::size_t lineEnd(std::size_t at) const { return std::min(m_text.find('\n', at), m_text.size() - 1) + 1; }

    std::string_view m_text;
    TomlLayout& m_layout;
    std::vector<std::size_t> m_characterStarts;
    std::vector<std::size_t> m_lineStarts; ///< In characters.
    std::map<std::size_t, ValuePath> m_headers;
};

} // namespace

TomlLayout::TomlLayout(std::string_view text) {
    if (text.size() > kMaxTextBytes)
        throw badInput("It is longer than the limit of {}. Long lists of numbers belong in a data file.",
                       formatBytes(kMaxTextBytes));
    const std::string terminated = prepared(std::string(text));
    toml::table table;
    try {
        table = toml::parse(terminated);
    } catch (const toml::parse_error& error) {
        throw badInput("line {}: {}", error.source().begin.line, error.description());
    }
    LayoutReader reader(terminated, *this);
    ValuePath path;
    root = reader.read(table, path, false);
    reader.finish();
}

} // namespace kpad
