#include "core/compile/host/known_values.h"

#include "core/base/basics.h"
#include "core/base/text.h"

namespace kpad::host {
namespace {

constexpr int kMaxDepth = 20;
constexpr std::size_t kMaxMeaningTokens = 200;

Token word(std::string_view text) {
    return {text, text == "*" ? Token::Kind::Punctuation : Token::Kind::Name};
}

Tokens pointerTo(Tokens type) {
    if (!type.empty())
        type.push_back(word("*"));
    return type;
}

/// What a pointer points to, or a container holds.
Tokens elementOf(Tokens type) {
    if (!type.empty() && type.back() == "*")
        return {type.begin(), type.end() - 1};
    const auto open = std::ranges::find(type, std::string_view("<"), &Token::text);
    const auto arguments =
        splitAtCommas(open == type.end() ? TokenSpan() : inside(type, static_cast<std::size_t>(open - type.begin())));
    return arguments.empty() ? Tokens() : Tokens(arguments[0].begin(), arguments[0].end());
}

std::string_view literalType(const Token& literal) {
    const std::string text = lowerCase(literal.text);
    if (!text.starts_with("0x") && text.find_first_of(".e") != std::string::npos)
        return text.ends_with('f') ? "float" : "double";
    return text.ends_with('u') ? "unsigned" : text.ends_with('l') ? "long" : "int";
}

} // namespace

Known& Scope::operator[](std::string_view name) {
    const Known* known = find(name);
    return m_names.try_emplace(name, known ? *known : Known()).first->second;
}

const Known* Scope::find(std::string_view name) const {
    const auto found = m_names.find(name);
    return found != m_names.end() ? &found->second : m_outer ? m_outer->find(name) : nullptr;
}

void Scope::bind(std::string_view name, TokenSpan meaning) {
    m_names[name] = {.meaning = {meaning.begin(), meaning.end()}, .value = evaluate(meaning)};
}

void Scope::addMembersOf(const Declaration& type) {
    if (!type.members.empty())
        m_classes.insert(type.names.begin(), type.names.end());
    for (const Declaration& member : type.members)
        if (member.kind == Declaration::Kind::Variable)
            for (const Declarator& declarator : readDeclarators(member.tokens.first(member.tokens.size() - 1)))
                m_memberTypes.try_emplace(declarator.name, declarator.type);
}

Tokens Scope::substituted(TokenSpan tokens) const {
    Tokens result;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (const Known* named = tokens[i] == "decltype" && i + 3 < tokens.size() && tokens[i + 3] == ")"
                                     ? find(tokens[i + 2].text)
                                     : nullptr;
            named && !named->type.empty()) {
            result.insert(result.end(), named->type.begin(), named->type.end());
            i += 3;
            continue;
        }
        const auto found = m_outer && (i == 0 || !tokens[i - 1].isOneOf({"::", ".", "->"}))
                               ? m_names.find(tokens[i].text)
                               : m_names.end();
        if (found == m_names.end() || found->second.meaning.empty() || result.size() > kMaxMeaningTokens) {
            result.push_back(tokens[i]);
            continue;
        }
        const Known& known = found->second;
        const bool needsBrackets = known.meaning.size() > 1 && (known.value || !known.type.empty());
        if (needsBrackets)
            result.push_back({"("});
        result.insert(result.end(), known.meaning.begin(), known.meaning.end());
        if (needsBrackets)
            result.push_back({")"});
    }
    return result;
}

std::optional<Number> Scope::sizeOfType(std::string_view name) const {
    for (int depth = 0; depth < kMaxDepth; ++depth) {
        const Known* alias = find(name);
        if (!alias || !alias->type.empty() || alias->meaning.empty())
            break;
        name = alias->meaning.back().text;
    }
    static const std::map<std::string_view, int> kSizes{
        {"char", 1},     {"bool", 1},    {"int8_t", 1},   {"uint8_t", 1},       {"short", 2},  {"int16_t", 2},
        {"uint16_t", 2}, {"half", 2},    {"__half", 2},   {"__nv_bfloat16", 2}, {"int", 4},    {"unsigned", 4},
        {"uint", 4},     {"int32_t", 4}, {"uint32_t", 4}, {"float", 4},         {"half2", 4},  {"uchar4", 4},
        {"long", 8},     {"int64_t", 8}, {"uint64_t", 8}, {"size_t", 8},        {"double", 8}, {"float2", 8},
        {"int2", 8},     {"*", 8},       {"float3", 12},  {"float4", 16},       {"int4", 16},  {"uint4", 16},
        {"double2", 16}};
    const auto found = kSizes.find(name);
    return found == kSizes.end() ? std::nullopt : std::optional(Number::ofSigned(found->second));
}

std::optional<Number> Scope::evaluate(TokenSpan expression) const {
    return evaluateConstant(expression, [this](const std::string& name) -> std::optional<Number> {
        if (name.starts_with("sizeof ")) {
            const Tokens type = tokenize(name);
            const bool isOtherInt = type.back() == "int" && (contains(type, "long") || contains(type, "short"));
            return sizeOfType(type[type.size() - (isOtherInt ? 2 : 1)].text);
        }
        const auto dot = name.find('.');
        const Known* known = find(std::string_view(name).substr(0, dot));
        if (!known || dot == std::string::npos)
            return known ? known->value : std::nullopt;
        const std::size_t axis = dot + 2 == name.size() ? std::string_view("xyz").find(name.back()) : std::string::npos;
        return axis < known->extents.size() ? std::optional(known->extents[axis]) : std::nullopt;
    });
}

std::vector<Number> Scope::extentsOf(TokenSpan expression) const {
    if (const Known* known = expression.size() == 1 ? find(expression[0].text) : nullptr;
        known && !known->extents.empty())
        return known->extents;
    const std::size_t open = !expression.empty() && expression[0] == "dim3" ? 1 : 0;
    if (open < expression.size() && (open == 1 || expression[0] == "{"))
        expression = inside(expression, open);
    std::vector<Number> extents;
    for (const TokenSpan part : splitAtCommas(expression)) {
        const auto value = evaluate(part);
        if (!value)
            return {};
        extents.push_back(*value);
    }
    if (!extents.empty())
        extents.resize(3, Number::ofSigned(1));
    return extents;
}

Tokens Scope::typeOf(TokenSpan expression, int depth) const {
    if (expression.empty() || depth > kMaxDepth)
        return {};
    const Token& first = expression[0];
    const TokenSpan rest = expression.subspan(1);
    if (first.kind == Token::Kind::Number)
        return {word(literalType(first))};
    if (first.isOneOf({"true", "false", "sizeof"}) || first.text.starts_with('\''))
        return {word(first == "sizeof" ? "size_t" : first.isName() ? "bool" : "char")};
    if (first.isOneOf({"&", "*", "-"})) {
        Tokens type = typeOf(rest, depth + 1);
        return first == "&" ? pointerTo(type) : first == "*" ? elementOf(type) : type;
    }
    if (first == "(") {
        const std::size_t end = skipBrackets(expression, 0);
        const bool isCast = end < expression.size() &&
                            (expression[end].kind != Token::Kind::Punctuation || expression[end].isOneOf({"(", "&"}));
        return isCast ? substituted(inside(expression, 0)) : typeOf(inside(expression, 0), depth + 1);
    }
    if (first.text.ends_with("_cast") && !rest.empty())
        return rest[0] == "<" ? substituted(inside(expression, 1)) : typeOf(inside(expression, 1), depth + 1);
    if (first == "thrust" && rest.size() > 1 && rest[1] == "raw_pointer_cast")
        return typeOf(rest.subspan(1), depth + 1);
    if (const Known* known = find(first.text); known && !known->type.empty())
        return typeAfterSuffixes(known->type, rest);
    // All else is taken for a type that is being constructed, as a functor is.
    std::size_t open = 0;
    while (open < expression.size() && !expression[open].isOneOf({"(", "{"}))
        open = skipGroup(expression, open);
    const bool isClass = (m_outer ? m_outer : this)->m_classes.contains(first.text) && open < expression.size();
    return isClass || open + 2 == expression.size() ? substituted(expression.first(open)) : Tokens();
}

Tokens Scope::typeAfterSuffixes(Tokens type, TokenSpan suffixes) const {
    for (std::size_t at = 0; at < suffixes.size(); at = skipGroup(suffixes, at)) {
        if (suffixes[at] == "[") {
            type = elementOf(type);
        } else if (suffixes[at].isOneOf({".", "->"}) && at + 1 < suffixes.size()) {
            const Token& member = suffixes[++at];
            const auto& members = (m_outer ? m_outer : this)->m_memberTypes;
            const auto declared = members.find(member.text);
            const bool isCall = at + 1 < suffixes.size() && suffixes[at + 1].isOneOf({"(", "<"});
            if (isCall && suffixes[at + 1] == "<")
                type = pointerTo(substituted(splitAtCommas(inside(suffixes, at + 1)).empty()
                                                 ? TokenSpan()
                                                 : splitAtCommas(inside(suffixes, at + 1))[0]));
            else if (isCall)
                type = member.isOneOf({"data", "get"})
                           ? (!type.empty() && type.back() == "*" ? type : pointerTo(elementOf(type)))
                           : Tokens();
            else
                type = declared == members.end() ? Tokens() : substituted(declared->second);
        } else if (!suffixes[at].isOneOf({"(", "<"})) {
            break;
        }
    }
    return type;
}

Known Scope::describe(TokenSpan expression) const {
    const Known* named =
        !expression.empty() && expression.back().isName() && (expression.size() == 1 || expression[0] == "(")
            ? find(expression.back().text)
            : nullptr;
    return {typeOf(expression), {}, evaluate(expression), extentsOf(expression), named ? named->allocatedBytes : 0};
}

void Scope::declare(TokenSpan statement, const std::vector<Declarator>& declarators) {
    for (const Declarator& declarator : declarators) {
        Known known = describe(declarator.value);
        if (!contains(declarator.type, "auto"))
            known.type = substituted(declarator.type);
        const bool isReal = contains(known.type, "float") || contains(known.type, "double");
        if (known.value && !contains(known.type, "dim3"))
            known.value = isReal ? Number::ofReal(known.value->real())
                          : std::ranges::any_of(known.type,
                                                [](const Token& token) {
                                                    return token.isOneOf({"int", "long", "size_t", "uint", "unsigned"});
                                                })
                              ? Number{Number::Kind::Signed, known.value->truncated()}
                              : known.value;
        if (contains(known.type, "dim3") && declarator.value.empty())
            known.extents.assign(3, Number::ofSigned(1));
        if ((contains(statement, "constexpr") || contains(declarator.type, "const")) && !contains(known.type, "*"))
            known.meaning = substituted(declarator.value);
        m_names[declarator.name] = contains(statement, "typedef") ? Known{.meaning = known.type} : known;
    }
}

void Scope::follow(TokenSpan statement) {
    const auto equals =
        static_cast<std::size_t>(std::ranges::find(statement, std::string_view("="), &Token::text) - statement.begin());
    const TokenSpan value = statement.subspan(std::min(equals + 1, statement.size()));
    if (equals == 2 && statement[0] == "using") {
        m_names[statement[1].text] = {.meaning = substituted(value)};
    } else if (equals == 1 && !value.empty()) {
        // What the command line may change keeps its default.
        const Known assigned = describe(value);
        Known& known = (*this)[statement[0].text];
        known.value = assigned.value ? assigned.value : known.value;
        known.extents = assigned.extents.empty() ? known.extents : assigned.extents;
    } else if (statement.size() > 2 && statement[1].isOneOf({"+=", "-=", "*=", "/="})) {
        Tokens result{statement[0], {statement[1].text.substr(0, 1)}, {"("}};
        result.insert(result.end(), statement.begin() + 2, statement.end());
        result.push_back({")"});
        const Known changed = describe(result);
        Known& known = (*this)[statement[0].text];
        known.value = changed.value;
        known.extents = changed.extents;
    } else if (equals == 3 && !value.empty() && statement[1] == ".") {
        const auto number = evaluate(value);
        std::vector<Number>& extents = (*this)[statement[0].text].extents;
        if (const std::size_t axis = std::string_view("xyz").find(statement[2].text); number && axis < extents.size())
            extents[axis] = *number;
        else
            extents.clear();
    } else if (const auto declarators = readDeclarators(statement);
               !declarators.empty() && !declarators[0].name.empty()) {
        declare(statement, declarators);
    }
}

void deduce(TokenSpan pattern, TokenSpan argument, std::map<std::string_view, Tokens>& deduced) {
    const bool dropsConst = contains(pattern, "const") || !contains(argument, "*");
    const auto plain = [](TokenSpan tokens, bool withoutConst) {
        Tokens result;
        std::ranges::copy_if(tokens, std::back_inserter(result),
                             [=](const Token& token) { return token != "&" && (token != "const" || !withoutConst); });
        return result;
    };
    const Tokens wanted = plain(pattern, true);
    const Tokens given = plain(argument, dropsConst);
    std::size_t at = 0;
    for (std::size_t i = 0; i < wanted.size() && at < given.size(); ++i) {
        const auto parameter = deduced.find(wanted[i].text);
        if (parameter == deduced.end()) {
            if (wanted[i] != given[at++].text)
                return;
            continue;
        }
        const std::size_t start = at;
        const bool leavesStars = i + 1 < wanted.size() && wanted[i + 1] == "*";
        const std::size_t end = given.size() - (leavesStars ? std::min(wanted.size() - i - 1, given.size()) : 0);
        while (at < end && !given[at].isOneOf({",", ">"}))
            at = skipGroup(given, at);
        if (parameter->second.empty() && (!leavesStars || given.back() == "*"))
            parameter->second.assign(given.begin() + static_cast<std::ptrdiff_t>(start),
                                     given.begin() + static_cast<std::ptrdiff_t>(at));
    }
}

} // namespace kpad::host
