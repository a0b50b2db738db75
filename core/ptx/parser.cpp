#include "core/ptx/parser.h"

#include "core/base/text.h"
#include "core/ptx/operand_parser.h"
#include "core/ptx/variable_parser.h"

#include <climits>

namespace kpad::ptx {
namespace {

using Kind = Token::Kind;

/// File names are C strings: bytes outside ASCII are written as octal escapes.
std::string unquote(std::string_view quoted) {
    std::string text;
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
        if (quoted[i] != '\\') {
            text += quoted[i];
        } else if (i + 4 < quoted.size() && isDigit(quoted[i + 1])) {
            text += static_cast<char>((quoted[i + 1] - '0') * 64 + (quoted[i + 2] - '0') * 8 + (quoted[i + 3] - '0'));
            i += 3;
        } else {
            text += quoted[++i];
        }
    }
    return text;
}

class Parser {
public:
    explicit Parser(std::string_view text) : m_text(text), m_tokens(text) {}

    Module parse() {
        while (!m_tokens.at(Kind::End))
            parseTopLevel();
        return std::move(m_module);
    }

private:
    std::size_t offset() const {
        return m_tokens.at(Kind::End) ? m_text.size()
                                      : static_cast<std::size_t>(m_tokens.peek().text.data() - m_text.data());
    }

    int smallNumber() { return static_cast<int>(parseWhole(m_tokens, INT_MAX)); }

    void parseTopLevel() {
        if (m_tokens.accept(".version")) {
            m_tokens.expect(Kind::Number, "a version");
        } else if (m_tokens.accept(".target")) {
            m_module.target = m_tokens.expect(Kind::Word, "an architecture");
            while (m_tokens.accept(","))
                m_tokens.take();
        } else if (m_tokens.accept(".address_size")) {
            m_module.addressBits = static_cast<unsigned>(smallNumber());
        } else if (m_tokens.accept(".section")) {
            m_tokens.skipThrough("}");
        } else if (m_tokens.accept(".alias")) {
            parseAlias();
        } else if (!parseAnnotation()) {
            parseDefinition();
        }
    }

    /// The directives that may stand anywhere and change no behaviour.
    bool parseAnnotation() {
        if (m_tokens.accept(".pragma")) {
            m_tokens.skipThrough(";");
        } else if (m_tokens.accept(".loc")) {
            parseLocation();
        } else if (m_tokens.accept(".file")) {
            const int index = smallNumber();
            m_module.files[index] = unquote(m_tokens.expect(Kind::String, "a file name"));
            while (m_tokens.accept(","))
                m_tokens.take();
        } else {
            return false;
        }
        return true;
    }

    void parseLocation() {
        const std::array place{smallNumber(), smallNumber(), smallNumber()};
        Location location{place[0], place[1], place[2]};
        while (m_tokens.accept(",")) {
            if (m_tokens.accept("inlined_at")) {
                const auto caller = m_latestAt.find({smallNumber(), smallNumber(), smallNumber()});
                location.inlinedAt = caller == m_latestAt.end() ? -1 : caller->second;
            } else {
                m_tokens.expect("function_name");
                parseOperand(m_tokens);
            }
        }
        m_location = m_latestAt[place] = static_cast<int>(m_module.locations.size());
        m_module.locations.push_back(location);
    }

    void parseAlias() {
        const std::string name(m_tokens.expect(Kind::Word, "a name"));
        m_tokens.expect(",");
        const auto original = m_functionIndex.find(std::string(m_tokens.peek().text));
        if (original == m_functionIndex.end())
            throw m_tokens.unexpected("a function");
        m_tokens.skipThrough(";");
        Function copy = m_module.functions[original->second];
        copy.name = name;
        add(std::move(copy));
    }

    void parseDefinition() {
        bool external = false;
        while (m_tokens.at(".visible") || m_tokens.at(".weak") || m_tokens.at(".extern") || m_tokens.at(".common"))
            external = m_tokens.take().text == ".extern" || external;
        if (m_tokens.at(".entry") || m_tokens.at(".func")) {
            parseFunction();
            return;
        }
        if (!atDeclaration(m_tokens))
            throw m_tokens.unexpected("a kernel, a function or a variable");
        for (Variable& variable : parseDeclaration(m_tokens)) {
            variable.isExternal = external;
            m_module.variables.push_back(std::move(variable));
        }
    }

    std::vector<Variable> parseParameters() {
        std::vector<Variable> parameters;
        if (m_tokens.accept("(") && !m_tokens.accept(")")) {
            do
                parameters.push_back(parseParameter(m_tokens));
            while (m_tokens.accept(","));
            m_tokens.expect(")");
        }
        return parameters;
    }

    void parseFunction() {
        Function function{.isKernel = m_tokens.take().text == ".entry"};
        function.ptxLine = m_tokens.peek().line;
        function.results = parseParameters();
        function.name = m_tokens.expect(Kind::Word, "a name");
        function.parameters = parseParameters();
        while (m_tokens.at(Kind::Directive)) {
            if (parseAnnotation())
                continue;
            Dim3& values = function.tuning[std::string(m_tokens.take().text.substr(1))] = {1, 1, 1};
            for (std::size_t axis = 0; axis < 3 && m_tokens.at(Kind::Number); ++axis) {
                values[axis] = static_cast<std::uint32_t>(smallNumber());
                m_tokens.accept(",");
            }
        }
        if (!m_tokens.accept(";"))
            parseBody(function);
        add(std::move(function));
    }

    /// A definition takes the place of an earlier declaration.
    void add(Function function) {
        const auto [entry, isNew] = m_functionIndex.try_emplace(function.name, m_module.functions.size());
        if (isNew)
            m_module.functions.push_back(std::move(function));
        else if (function.isDefined && m_module.functions[entry->second].isDefined)
            throw SyntaxError(m_tokens.peek().line, fmt::format("{} is defined twice.", function.name));
        else if (function.isDefined)
            m_module.functions[entry->second] = std::move(function);
    }

    void parseBody(Function& function) {
        m_tokens.expect("{");
        function.isDefined = true;
        m_location = -1;
        for (int scope = 0, depth = 0; scope >= 0;) {
            if (m_tokens.accept("{")) {
                if (++depth > kMaxNesting)
                    throw m_tokens.unexpected("fewer nested braces");
                function.scopeParents.push_back(scope);
                scope = static_cast<int>(function.scopeParents.size()) - 1;
            } else if (m_tokens.accept("}")) {
                scope = function.scopeParents[static_cast<std::size_t>(scope)];
                --depth;
            } else if (parseAnnotation()) {
                function.location = function.location < 0 ? m_location : function.location;
            } else if (atDeclaration(m_tokens)) {
                for (Variable& variable : parseDeclaration(m_tokens)) {
                    variable.scope = scope;
                    function.variables.push_back(std::move(variable));
                }
            } else if (!m_tokens.accept(";")) {
                parseStatement(function, scope);
            }
        }
    }

    void parseStatement(Function& function, int scope) {
        Instruction instruction{
            .scope = scope, .ptxLine = m_tokens.peek().line, .location = m_location, .begin = offset()};
        if (m_tokens.accept("@")) {
            const bool negated = m_tokens.accept("!");
            instruction.guard =
                Operand{.name = std::string(m_tokens.expect(Kind::Word, "a predicate")), .negated = negated};
        }
        const std::string_view word = m_tokens.expect(Kind::Word, "an instruction");
        if (!instruction.guard && m_tokens.accept(":")) {
            parseLabel(function, {std::string(word), scope, function.instructions.size(), {}, instruction.ptxLine});
            return;
        }
        const auto parts = split(word, '.');
        instruction.opcode = parts.front();
        instruction.modifiers.assign(parts.begin() + 1, parts.end());
        while (m_tokens.at(Kind::Directive))
            instruction.modifiers.emplace_back(m_tokens.take().text.substr(1));
        if (!m_tokens.at(";")) {
            do
                instruction.operands.push_back(parseOperand(m_tokens));
            while (m_tokens.accept(","));
        }
        instruction.end = offset();
        m_tokens.expect(";");
        function.instructions.push_back(std::move(instruction));
    }

    void parseLabel(Function& function, Label label) {
        if (m_tokens.accept(".callprototype") || m_tokens.accept(".calltargets")) {
            m_tokens.skipThrough(";");
            return;
        }
        if (m_tokens.accept(".branchtargets")) {
            do
                label.branchTargets.emplace_back(m_tokens.expect(Kind::Word, "a label"));
            while (m_tokens.accept(","));
            m_tokens.expect(";");
        }
        function.labels.push_back(std::move(label));
    }

    std::string_view m_text;
    TokenStream m_tokens;
    Module m_module;
    std::map<std::string, std::size_t> m_functionIndex;
    std::map<std::array<int, 3>, int> m_latestAt; ///< inlined_at names the latest .loc with that file, line and column.
    int m_location = -1;
};

} // namespace

Module parse(std::string_view text) {
    return Parser(text).parse();
}

} // namespace kpad::ptx
