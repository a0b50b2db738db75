#include "core/compile/host/macros.h"

#include "core/base/error.h"

#include <ranges>
#include <utility>

namespace kpad::host {
namespace {

constexpr std::size_t kMaxTokensMade = 4'000'000;
constexpr int kMaxDepth = 200;

} // namespace

std::size_t Macros::Macro::indexOf(const Token& token) const {
    return static_cast<std::size_t>(std::ranges::find(parameters, token.text) - parameters.begin());
}

void Macros::define(TokenSpan definition) {
    if (definition.empty())
        return;
    Macro macro{.takesArguments =
                    definition.size() > 1 && definition[1] == "(" && definition[0].touches(definition[1])};
    const std::size_t bodyStart = macro.takesArguments ? skipBrackets(definition, 1) : 1;
    for (const TokenSpan parameter : splitAtCommas(macro.takesArguments ? inside(definition, 1) : TokenSpan())) {
        if (parameter.empty())
            continue;
        macro.isVariadic = parameter.back() == "...";
        macro.parameters.push_back(parameter.front() == "..." ? "__VA_ARGS__" : parameter.front().text);
    }
    std::ranges::copy(definition.subspan(bodyStart), std::back_inserter(macro.body));
    m_macros[definition[0].text] = std::move(macro);
}

Token Macros::pop(Stack& input) {
    const Token token = input.back();
    input.pop_back();
    if (token.kind == Token::Kind::EndOfMacro)
        m_macros[token.text].isActive = false;
    return token;
}

void Macros::expand(TokenSpan input, Tokens& output) {
    if (++m_depth > kMaxDepth)
        throw badInput("Macros are nested more than {} deep.", kMaxDepth);
    for (Stack stack(input.rbegin(), input.rend()); !stack.empty();) {
        Token token = pop(stack);
        if (token.kind == Token::Kind::EndOfMacro)
            continue;
        const auto found = token.isName() && !token.isSpent ? m_macros.find(token.text) : m_macros.end();
        token.isSpent = token.isSpent || (found != m_macros.end() && found->second.isActive);
        const auto isReal = [](const Token& each) { return each.kind != Token::Kind::EndOfMacro; };
        const auto next = std::find_if(stack.rbegin(), stack.rend(), isReal);
        if (found == m_macros.end() || token.isSpent ||
            (found->second.takesArguments && (next == stack.rend() || *next != "("))) {
            output.push_back(token);
            continue;
        }
        if (token.use == Token::kNoUse) {
            token.use = static_cast<std::uint32_t>(m_uses.size());
            m_uses.push_back(token.extent);
        }
        Macro& macro = found->second;
        const Tokens result =
            substitute(macro, macro.takesArguments ? takeArguments(macro, stack, token.use) : std::vector<Tokens>());
        m_tokensMade += result.size() + 1;
        if (m_tokensMade > kMaxTokensMade)
            throw badInput("Macros expand to more than {} tokens.", kMaxTokensMade);
        macro.isActive = true;
        stack.push_back({token.text, Token::Kind::EndOfMacro});
        for (const Token& made : result | std::views::reverse)
            stack.emplace_back(made).use = token.use;
    }
    --m_depth;
}

std::vector<Tokens> Macros::takeArguments(const Macro& macro, Stack& input, std::uint32_t use) {
    std::vector<Tokens> arguments(1);
    for (int depth = 0; !input.empty();) {
        Token token = pop(input);
        if (token.kind == Token::Kind::EndOfMacro)
            continue;
        if (std::exchange(token.use, use) == Token::kNoUse)
            m_uses[use].end = token.extent.end;
        if (token == "(" && depth++ == 0)
            continue;
        if (token == ")" && --depth == 0)
            break;
        if (token == "," && depth == 1 && !(macro.isVariadic && arguments.size() == macro.parameters.size()))
            arguments.emplace_back();
        else
            arguments.back().push_back(token);
    }
    arguments.resize(macro.parameters.size());
    return arguments;
}

Tokens Macros::substitute(const Macro& macro, const std::vector<Tokens>& arguments) {
    Tokens output;
    const Tokens& body = macro.body;
    const auto isParameter = [&](std::size_t at) {
        return at < body.size() && macro.indexOf(body[at]) < arguments.size();
    };
    const auto unexpanded = [&](std::size_t at) {
        return isParameter(at) ? arguments[macro.indexOf(body[at])] : Tokens{body[at]};
    };
    std::size_t endOfOption = body.size();
    bool leftIsEmpty = false;
    for (std::size_t i = 0; i < body.size(); ++i) {
        const std::size_t sizeBefore = output.size();
        if (body[i] == "__VA_OPT__" && macro.isVariadic && i + 1 < body.size()) {
            endOfOption = skipBrackets(body, ++i) - 1;
            i = arguments.back().empty() ? endOfOption : i;
        } else if (body[i] == "#" && isParameter(i + 1)) {
            output.push_back(quote(unexpanded(++i)));
        } else if (body[i] == "##" && i + 1 < body.size()) {
            const Tokens right = unexpanded(++i);
            const bool followsComma = !output.empty() && output.back() == ",";
            if (followsComma && right.empty())
                output.pop_back();
            else if (followsComma || leftIsEmpty || output.empty())
                output.insert(output.end(), right.begin(), right.end());
            else
                paste(output, right);
            leftIsEmpty = leftIsEmpty && right.empty();
            continue;
        } else if (isParameter(i) && (i + 1 == body.size() || body[i + 1] != "##")) {
            expand(unexpanded(i), output);
        } else if (i != endOfOption) {
            std::ranges::copy(unexpanded(i), std::back_inserter(output));
        }
        leftIsEmpty = output.size() == sizeBefore;
    }
    return output;
}

void Macros::paste(Tokens& output, const Tokens& right) {
    if (right.empty())
        return;
    const std::string& joined = m_texts.emplace_back(std::string(output.back().text).append(right.front().text));
    output.pop_back();
    std::ranges::copy(tokenize(joined), std::back_inserter(output));
    output.insert(output.end(), right.begin() + 1, right.end());
}

Token Macros::quote(const Tokens& argument) {
    std::string& text = m_texts.emplace_back("\"");
    for (const char c : spell(argument))
        text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
    return {text += '"', Token::Kind::Quoted};
}

} // namespace kpad::host
