#include "core/compile/host/declarations.h"

#include "core/base/basics.h"
#include "core/base/error.h"

namespace kpad::host {
namespace {

using Kind = Declaration::Kind;

constexpr int kMaxNesting = 200;

/// Whether the word is followed by brackets that are no parameter list.
bool takesBrackets(const Token& word) {
    return word.isOneOf({"__attribute__", "__launch_bounds__", "__align__", "__builtin_align__", "alignas", "decltype",
                         "__declspec", "noexcept", "throw", "__cluster_dims__", "__maxnreg__", "__block_size__",
                         "__typeof__", "typeof", "requires", "_Pragma"});
}

bool isClassKey(const Token& word) {
    return word.isOneOf({"struct", "class", "union", "enum"});
}

bool isSpecifier(const Token& word) {
    return word.isOneOf({"static",
                         "constexpr",
                         "inline",
                         "extern",
                         "register",
                         "thread_local",
                         "mutable",
                         "typedef",
                         "typename",
                         "struct",
                         "class",
                         "enum",
                         "__device__",
                         "__constant__",
                         "__managed__",
                         "__shared__",
                         "__grid_constant__",
                         "volatile",
                         "__restrict__",
                         "__restrict"});
}

bool isShouted(const Token& word) {
    return word.isName() && word.text.size() > 3 &&
           std::ranges::none_of(word.text, [](char c) { return c >= 'a' && c <= 'z'; });
}

void readScope(TokenSpan tokens, const std::string& scope, std::string_view owner, int depth,
               std::vector<Declaration>& into);

/// Reads the declaration with which some tokens begin.
class Reader {
public:
    Reader(TokenSpan tokens, Declaration& result, int depth) : m_tokens(tokens), m_result(result), m_depth(depth) {}

    void read() {
        readTemplateHeads();
        const std::size_t start = m_at;
        // A macro from a header that is left out may need no semicolon.
        if (m_result.owner.empty() && isShouted(peek()) && peek(1) == "(") {
            const std::size_t end = skipBrackets(m_tokens, m_at + 1);
            if (end == m_tokens.size() || m_tokens[end].isName()) {
                m_result.tokens = m_tokens.first(end);
                return;
            }
        }
        while (m_at < m_tokens.size() && !step()) {
        }
        m_result.tokens = m_tokens.first(std::min(m_at, m_tokens.size()));
        m_result.head = m_result.tokens.first(std::min(m_headEnd, m_result.tokens.size())).subspan(start);
        classify();
    }

private:
    const Token& peek(std::size_t ahead = 0) const {
        static const Token kNone;
        return m_at + ahead < m_tokens.size() ? m_tokens[m_at + ahead] : kNone;
    }

    void endHead() { m_headEnd = std::min(m_headEnd, m_at); }

    void readTemplateHeads() {
        m_at += peek() == "extern" && peek(1) == "template" ? 1 : 0;
        while (peek() == "template") {
            ++m_at;
            if (peek() != "<") {
                m_result.isInstantiation = true;
            } else {
                if (!std::exchange(m_result.isTemplate, true))
                    m_result.templateParameters = splitAtCommas(inside(m_tokens, m_at));
                m_at = skipGroup(m_tokens, m_at);
            }
        }
    }

    /// Returns whether the declaration has ended.
    bool step() {
        const Token& token = peek();
        if (token == ";") {
            endHead();
            ++m_at;
            return true;
        }
        if (token == "{" && !m_isInValue)
            return readBraces();
        if (token == "=") {
            endHead();
            m_isInValue = true;
        } else if (token == "," && !m_result.name) {
            m_isInValue = false;
        } else if (token == ":") {
            m_isAfterColon = true;
        } else if (!m_isInValue && !m_isAfterColon && !m_result.name) {
            readDeclarator(token);
        }
        m_at = skipGroup(m_tokens, std::min(m_at, m_tokens.size() - 1));
        return false;
    }

    void readDeclarator(const Token& token) {
        if (token == "operator") {
            m_lastName = m_at;
            m_at += peek(1) == "(" ? 3 : 1;
            while (m_at < m_tokens.size() && peek() != "(" && peek() != ";")
                ++m_at;
            readParameters();
        } else if (takesBrackets(token) && peek(1) == "(") {
            ++m_at;
        } else if (token == "(" && peek(1).isOneOf({"*", "&"})) {
            for (const Token& inner : inside(m_tokens, m_at))
                if (inner.isName() && inner != "const")
                    m_result.names.push_back(inner.text);
            m_isInValue = true;
        } else if (token == "(") {
            readParameters();
        } else if (isClassKey(token)) {
            m_classKey = m_classKey.empty() ? token.text : m_classKey;
        } else if (token.isName() && !token.isOneOf({"final", "const"})) {
            m_qualifier =
                m_at > 0 && m_lastName && m_tokens[m_at - 1].isOneOf({"::", "~"}) ? m_tokens[*m_lastName].text : "";
            m_lastName = m_at;
            const std::size_t next = peek(1) == "<" ? skipGroup(m_tokens, m_at + 1) : m_at + 1;
            if (next < m_tokens.size() &&
                (m_tokens[next].isOneOf({";", ",", "=", "[", "{", ":", "final"}) || takesBrackets(m_tokens[next])) &&
                !isSpecifier(token) && !isBuiltinType(token.text))
                m_result.names.push_back(token.text);
        }
    }

    void readParameters() {
        if (!m_lastName || peek() != "(")
            return;
        m_result.name = &m_tokens[*m_lastName];
        m_result.parameters = inside(m_tokens, m_at);
        m_result.names = {m_result.name->text};
        const std::size_t before = *m_lastName - (*m_lastName > 0 && m_tokens[*m_lastName - 1] == "~" ? 1 : 0);
        if (before > 0 && m_tokens[before - 1] == "::" && m_result.owner.empty())
            m_result.owner = *m_result.name == "operator" ? m_tokens[operatorsOwner(before - 1)].text : m_qualifier;
    }

    std::size_t operatorsOwner(std::size_t colons) const {
        std::size_t owner = 0;
        for (std::size_t i = 0; i < colons; i = skipGroup(m_tokens, i))
            owner = m_tokens[i].isName() ? i : owner;
        return owner;
    }

    bool readBraces() {
        const bool setsMember =
            m_result.name && m_isAfterColon && (m_tokens[m_at - 1].isName() || m_tokens[m_at - 1] == ">");
        const TokenSpan body = inside(m_tokens, m_at);
        endHead();
        m_at = skipBrackets(m_tokens, m_at);
        if (m_result.name) {
            m_result.body = body;
            return !setsMember;
        }
        m_isAfterColon = false;
        if (m_classKey.empty() || m_hasClassBody)
            return false;
        m_hasClassBody = true;
        m_instancesStart = m_at;
        if (m_classKey != "enum") {
            readScope(body, m_result.scope, m_result.names.empty() ? "(anonymous)" : m_result.names.back(), m_depth + 1,
                      m_result.members);
            return false;
        }
        for (const TokenSpan enumerator : splitAtCommas(body))
            if (!enumerator.empty())
                m_result.names.push_back(enumerator[0].text);
        return false;
    }

    /// As in `const dim3 block(16, 16);`, which could be a function but for the number.
    bool isConstructed() const {
        const TokenSpan arguments = m_result.parameters;
        return m_result.tokens.back() == ";" && m_result.owner.empty() && !arguments.empty() &&
               *m_result.name != "operator" &&
               (arguments[0].kind == Token::Kind::Number || arguments[0].kind == Token::Kind::Quoted ||
                arguments[0] == "-" ||
                (m_result.isConstant() && isShouted(arguments[0]) && (arguments.size() == 1 || arguments[1] == ",")));
    }

    void classify() {
        Declaration& result = m_result;
        const bool onlyNamesClass =
            !m_classKey.empty() && result.head.size() >= 2 && isClassKey(result.head[result.head.size() - 2]);
        if (result.head.empty() || result.find("static_assert"))
            result.kind = Kind::Other;
        else if (result.find("using") && result.find("namespace"))
            result.kind = Kind::Directive;
        else if (result.find("using") || result.find("typedef") || result.find("namespace") || result.find("concept") ||
                 onlyNamesClass)
            result.kind = Kind::Type;
        else if (result.name)
            result.kind = isConstructed() ? Kind::Variable : Kind::Function;
        else
            result.kind =
                m_hasClassBody || (result.isInstantiation && !m_classKey.empty()) ? Kind::Type : Kind::Variable;
        if (m_hasClassBody && !result.find("typedef") && m_instancesStart + 1 < result.tokens.size() &&
            !takesBrackets(m_tokens[m_instancesStart]))
            result.instances = result.tokens.first(result.tokens.size() - 1).subspan(m_instancesStart);
    }

    TokenSpan m_tokens;
    Declaration& m_result;
    int m_depth;
    std::size_t m_at = 0;
    std::size_t m_headEnd = SIZE_MAX;
    std::size_t m_instancesStart = 0;
    std::optional<std::size_t> m_lastName;
    std::string_view m_qualifier;
    std::string_view m_classKey;
    bool m_hasClassBody = false;
    bool m_isInValue = false;
    bool m_isAfterColon = false;
};

/// Where the body of a namespace or of an extern "C" block opens, if the tokens begin with one.
std::optional<std::size_t> scopeOpening(TokenSpan tokens) {
    if (tokens.size() > 2 && tokens[0] == "extern" && tokens[1].kind == Token::Kind::Quoted && tokens[2] == "{")
        return 2;
    if (tokens.size() < 2 || tokens[tokens[0] == "inline" ? 1 : 0] != "namespace")
        return std::nullopt;
    const auto end = std::ranges::find_if(tokens, [](const Token& token) { return token.isOneOf({"{", ";"}); });
    return end != tokens.end() && *end == "{" ? std::optional(static_cast<std::size_t>(end - tokens.begin()))
                                              : std::nullopt;
}

void readScope(TokenSpan tokens, const std::string& scope, std::string_view owner, int depth,
               std::vector<Declaration>& into) {
    if (depth > kMaxNesting)
        throw badInput("Namespaces and classes are nested more than {} deep.", kMaxNesting);
    while (!tokens.empty()) {
        std::size_t length = 1;
        if (tokens[0].isOneOf({"public", "private", "protected"})) {
            length = std::min<std::size_t>(2, tokens.size());
        } else if (const auto open = scopeOpening(tokens)) {
            const std::size_t nameStart = tokens[0] == "namespace" ? 1 : 2;
            const std::string name = spell(tokens.subspan(nameStart, *open - nameStart));
            readScope(inside(tokens, *open), name.empty() ? scope : scope + name + "::", {}, depth + 1, into);
            length = skipBrackets(tokens, *open);
        } else if (!tokens[0].isOneOf({";", "}"}) && tokens[0].kind != Token::Kind::Pragma) {
            Declaration& declaration = into.emplace_back(Declaration{.scope = scope, .owner = owner});
            Reader(tokens, declaration, depth).read();
            length = std::max<std::size_t>(declaration.tokens.size(), 1);
        }
        tokens = tokens.subspan(length);
    }
}

/// Takes the specifiers and the type from the front of a declaration.
Tokens takeType(TokenSpan& tokens) {
    Tokens type;
    bool isNamed = false;
    std::size_t at = 0;
    for (; at < tokens.size(); at = skipGroup(tokens, at)) {
        const Token& token = tokens[at];
        const bool continues = token.isOneOf({"const", "::"}) || isBuiltinType(token.text) ||
                               (token == "<" && isNamed && skipAngles(tokens, at) != at) ||
                               (token.isName() && (!isNamed || type.back() == "::"));
        if (token == "typename")
            type.push_back(token);
        if (isSpecifier(token))
            continue;
        if (!continues)
            break;
        isNamed = isNamed || token != "const";
        std::ranges::copy(tokens.subspan(at, skipGroup(tokens, at) - at), std::back_inserter(type));
    }
    tokens = tokens.subspan(at);
    return isNamed ? type : Tokens();
}

} // namespace

const Token* Declaration::find(std::string_view word) const {
    for (std::size_t i = 0; i < head.size(); i = skipGroup(head, i))
        if (head[i] == word)
            return &head[i];
    return nullptr;
}

bool Declaration::isOnDevice() const {
    return std::ranges::any_of(std::array{"__global__", "__device__", "__constant__", "__shared__", "__managed__"},
                               [this](std::string_view word) { return find(word) != nullptr; });
}

bool Declaration::isConstant() const {
    bool isConst = false;
    for (std::size_t i = 0; i < head.size(); i = skipGroup(head, i))
        isConst = head[i] == "const" || (isConst && head[i] != "*");
    return isConst || find("constexpr");
}

std::vector<Declaration> findDeclarations(TokenSpan tokens) {
    std::vector<Declaration> declarations;
    readScope(tokens, "", {}, 0, declarations);
    return declarations;
}

std::vector<Declarator> readDeclarators(TokenSpan tokens) {
    if (tokens.empty() ||
        tokens[0].isOneOf({"return", "else", "delete", "new", "throw", "goto", "case", "using", "do"}))
        return {};
    const Tokens type = takeType(tokens);
    if (type.empty() || tokens.empty())
        return type.empty() ? std::vector<Declarator>() : std::vector<Declarator>{{.type = type}};
    std::vector<Declarator> declarators;
    for (const TokenSpan part : splitAtCommas(tokens)) {
        Declarator& declarator = declarators.emplace_back(Declarator{.type = type});
        std::size_t at = 0;
        for (; at < part.size() && (part[at].isOneOf({"*", "&", "&&", "const", "..."}) || isSpecifier(part[at])); ++at)
            if (part[at] == "*")
                declarator.type.push_back(part[at]);
        if (at < part.size() && part[at].isName())
            declarator.name = part[at++].text;
        if (at < part.size() && part[at] == "[")
            declarator.type.push_back({"*"});
        else if (at < part.size() && part[at] == "=")
            declarator.value = part.subspan(at + 1);
        else if (at < part.size() && !declarator.name.empty() && part[at].isOneOf({"(", "{"}))
            declarator.value = inside(part, at);
        else if (at < part.size())
            return {};
    }
    return declarators;
}

} // namespace kpad::host
