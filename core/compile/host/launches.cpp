#include "core/compile/host/launches.h"

#include "core/base/text.h"
#include "core/compile/host/known_values.h"

#include <deque>

namespace kpad::host {
namespace {

using Kind = Declaration::Kind;

constexpr int kMaxCallDepth = 10;
constexpr std::size_t kMaxCalls = 3000;
constexpr std::size_t kMaxLaunches = 1000;

/// The name, and the default if there is one.
std::pair<std::string_view, TokenSpan> readTemplateParameter(TokenSpan tokens) {
    std::size_t equals = 0;
    while (equals < tokens.size() && tokens[equals] != "=")
        equals = skipGroup(tokens, equals);
    return {equals == 0 ? "" : tokens[equals - 1].text, tokens.subspan(std::min(equals + 1, tokens.size()))};
}

Dim3 asDimensions(const std::vector<Number>& extents) {
    Dim3 size{};
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        size.at(axis) = extents[axis].real() >= 1 && extents[axis].real() <= INT32_MAX
                            ? static_cast<std::uint32_t>(extents[axis].truncated())
                            : 0;
    return volume(size) == 0 ? Dim3{} : size;
}

/// The index after the statement that starts at `at`.
std::size_t skipStatement(TokenSpan body, std::size_t at) {
    for (bool goesOn = true; goesOn && at < body.size();) {
        const bool isConditional = body[at] == "if";
        while (at < body.size() && !body[at].isOneOf({";", "{"}))
            at = body[at] == "<" ? at + 1 : skipGroup(body, at);
        at = at < body.size() ? skipGroup(body, at) : at;
        goesOn = isConditional && at < body.size() && body[at] == "else";
        at += goesOn ? 1 : 0;
    }
    return at;
}

struct Branch {
    std::size_t start = 0;
    std::size_t end = 0;
    bool isCompiled = true;
};

/// The branch of the `if` at `at` that does not run; empty if that is not known.
Branch untakenBranch(TokenSpan body, std::size_t at, const Scope& scope) {
    const bool isCompiled = at + 1 >= body.size() || body[at + 1] != "constexpr";
    const std::size_t open = at + (isCompiled ? 1 : 2);
    const auto condition = open < body.size() ? scope.describe(inside(body, open)).value : std::nullopt;
    if (!condition)
        return {};
    const std::size_t start = skipBrackets(body, open);
    const std::size_t end = skipStatement(body, start);
    if (condition->real() == 0)
        return {start, end, isCompiled};
    return {end, end < body.size() && body[end] == "else" ? skipStatement(body, end + 1) : end, isCompiled};
}

/// A name in host code, with what follows it.
struct Mention {
    bool hasTemplateArguments = false;
    std::vector<Tokens> templateArguments;
    std::vector<Known> configuration; ///< Between <<< and >>>.
    std::vector<Known> arguments;
    bool isCall = false;
};

class Walker {
public:
    explicit Walker(const std::vector<Declaration>& declarations) {
        for (const Declaration& declaration : declarations)
            file(declaration, nullptr);
        findLaunchers();
        if (const auto main = m_functions.find("main"); main != m_functions.end())
            walk(*main->second.front().declaration, Scope(&m_globals), 0);
        for (const Declaration& declaration : declarations)
            if (declaration.isInstantiation && declaration.name)
                instantiate(declaration);
            else if (declaration.isInstantiation || declaration.kind == Kind::Variable)
                walkTokens(declaration.tokens, m_globals, 0);
        for (const Function& function : m_inOrder)
            if (function.parameters->empty() && m_launchers.contains(function.declaration->name->text) &&
                !m_walked.contains(function.declaration))
                call(function, {}, 0);
    }

    std::vector<HostLaunch> take() { return std::move(m_launches); }

private:
    struct Function {
        const Declaration* declaration;
        const std::vector<TokenSpan>* parameters; ///< Of its template, or of its class's.
    };

    void file(const Declaration& declaration, const Declaration* owner) {
        if (declaration.isKernel() && !declaration.isInstantiation) {
            m_kernels[declaration.name->text].push_back({&declaration, &declaration.templateParameters});
        } else if (declaration.kind == Kind::Function && !declaration.body.empty() &&
                   (!declaration.isOnDevice() || declaration.find("__host__"))) {
            const Function function{&declaration,
                                    &(owner && owner->isTemplate ? owner : &declaration)->templateParameters};
            m_inOrder.push_back(function);
            m_functions[declaration.name->text].push_back(function);
            if (!declaration.owner.empty() && !function.parameters->empty())
                m_methods[declaration.owner].push_back(function);
        } else if (!owner && declaration.members.empty() && declaration.kind != Kind::Function &&
                   !declaration.isTemplate && !declaration.tokens.empty()) {
            m_globals.follow(declaration.tokens.first(declaration.tokens.size() - 1));
        }
        m_globals.addMembersOf(declaration);
        for (const Declaration& member : declaration.members)
            file(member, &declaration);
    }

    void findLaunchers() {
        for (bool grew = true; std::exchange(grew, false);) {
            for (const Function& function : m_inOrder) {
                const Declaration& declaration = *function.declaration;
                const auto leadsToKernel = [this](const Token& token) {
                    return m_kernels.contains(token.text) || m_launchers.contains(token.text);
                };
                if (!std::ranges::any_of(declaration.body, leadsToKernel))
                    continue;
                grew = m_launchers.insert(declaration.name->text).second || grew;
                if (m_methods.contains(declaration.owner))
                    grew = m_launchers.insert(declaration.owner).second || grew;
            }
        }
    }

    /// An explicit instantiation is like a call with arguments of its parameters' types.
    void instantiate(const Declaration& declaration) {
        Mention mention = readMention(
            declaration.tokens, static_cast<std::size_t>(declaration.name - declaration.tokens.data()) + 1, m_globals);
        mention.arguments.clear();
        for (const TokenSpan parameter : splitAtCommas(declaration.parameters))
            for (const Declarator& declarator : readDeclarators(parameter))
                mention.arguments.push_back({declarator.type});
        follow(declaration.name->text, mention, 0);
        walkTokens(declaration.head, m_globals, 0);
    }

    void walk(const Declaration& function, Scope scope, int depth) {
        m_walked.insert(&function);
        if (depth <= kMaxCallDepth && ++m_calls <= kMaxCalls)
            walkTokens(function.body, scope, depth);
    }

    void walkTokens(TokenSpan body, Scope& scope, int depth) {
        std::vector<Branch> untaken;
        std::vector<std::pair<std::string_view, Mention>> addressed; // Kernels that may be launched by pointer.
        const bool callerRuns = m_runs;
        for (std::size_t i = 0; i < body.size(); ++i) {
            std::erase_if(untaken, [i](const Branch& branch) { return branch.end <= i; });
            if (std::ranges::any_of(untaken, [i](const Branch& each) { return each.start <= i && !each.isCompiled; }))
                continue;
            m_runs = callerRuns && std::ranges::none_of(untaken, [i](const Branch& each) { return each.start <= i; });
            if (body[i] == "if")
                untaken.push_back(untakenBranch(body, i, scope));
            const bool startsStatement = i == 0 || body[i - 1].isOneOf({";", "{", "}", ":"}) ||
                                         body[i - 1].kind == Token::Kind::Pragma || (i >= 2 && body[i - 2] == "for");
            if (!body[i].isName())
                continue;
            if (startsStatement) {
                std::size_t end = i;
                while (end < body.size() && !body[end].isOneOf({";", ")", "}"}))
                    end = body[end] == "<" ? end + 1 : skipGroup(body, end);
                if (end == body.size() || body[end] != ")") // A loop's step comes after its first pass.
                    scope.follow(body.subspan(i, end - i));
            }
            const std::string_view name = body[i].text;
            if (name.starts_with("AT_DISPATCH_")) // PyTorch's macros instantiate their lambda for several types.
                scope.bind("scalar_t", tokenize(name.find("INTEGRAL") != std::string_view::npos ? "int" : "float"));
            else if (name.starts_with("cudaMalloc") && name != "cudaMallocPitch" && i + 1 < body.size())
                noteAllocation(splitAtCommas(inside(body, i + 1)), scope);
            else if (m_kernels.contains(name) || m_launchers.contains(name))
                follow(name, readMention(body, i + 1, scope), depth);
            else if (i + 1 < body.size() && body[i + 1] == "<<<")
                launchEach(addressed, readMention(body, i + 1, scope));
            if (m_kernels.contains(name) && i > 0 && body[i - 1].isOneOf({"=", "&"}))
                addressed.emplace_back(name, readMention(body, i + 1, scope));
        }
        m_runs = callerRuns;
    }

    void launchEach(const std::vector<std::pair<std::string_view, Mention>>& kernels, Mention launch) {
        for (const auto& [name, mention] : kernels) {
            launch.hasTemplateArguments = mention.hasTemplateArguments;
            launch.templateArguments = mention.templateArguments;
            follow(name, launch, 0);
        }
    }

    static void noteAllocation(const std::vector<TokenSpan>& arguments, Scope& scope) {
        if (arguments.size() < 2)
            return;
        TokenSpan pointer = arguments[0];
        while (!pointer.empty() && pointer.back() == ")")
            pointer = pointer.first(pointer.size() - 1);
        const auto bytes = scope.describe(arguments[1]).value;
        if (bytes && bytes->real() > 0 && !pointer.empty() && pointer.back().isName())
            scope[pointer.back().text].allocatedBytes = bytes->truncated();
    }

    Mention readMention(TokenSpan body, std::size_t at, const Scope& scope) {
        Mention mention;
        if (at < body.size() && body[at] == "<" && skipAngles(body, at) != at) {
            mention.hasTemplateArguments = true;
            for (const TokenSpan argument : splitAtCommas(inside(body, at)))
                mention.templateArguments.push_back(simplified(argument, scope));
            at = skipAngles(body, at);
        }
        if (at < body.size() && body[at] == "<<<") {
            const auto closes = [&](std::size_t i) {
                return i + 3 < body.size() && body[i] == ">" && body[i + 1] == ">" && body[i + 2] == ">" &&
                       body[i + 3] == "(";
            };
            std::size_t end = at + 1;
            while (end < body.size() && !closes(end) && body[end] != ";")
                end = body[end] == "<" ? end + 1 : skipGroup(body, end);
            for (const TokenSpan part : splitAtCommas(body.subspan(at + 1, end - at - 1)))
                mention.configuration.push_back(scope.describe(part));
            at = end + 3;
        }
        mention.isCall = at < body.size() && body[at] == "(";
        for (const TokenSpan argument : splitAtCommas(mention.isCall ? inside(body, at) : TokenSpan()))
            mention.arguments.push_back(scope.describe(argument));
        return mention;
    }

    Tokens simplified(TokenSpan argument, const Scope& scope) {
        const auto value = scope.describe(argument).value;
        return value && value->kind != Number::Kind::Real ? tokenize(m_texts.emplace_back(value->text()))
                                                          : scope.substituted(argument);
    }

    /// The template's arguments, as far as they are given or can be deduced; nothing if one that has no default is not.
    static std::optional<std::vector<Tokens>> templateArgumentsFor(const Function& function, const Mention& mention) {
        std::map<std::string_view, Tokens> deduced;
        for (const TokenSpan parameter : *function.parameters)
            deduced[readTemplateParameter(parameter).first];
        const auto parameters = splitAtCommas(function.declaration->parameters);
        for (std::size_t i = 0; i < std::min(parameters.size(), mention.arguments.size()); ++i)
            for (const Declarator& declarator : readDeclarators(parameters[i]))
                deduce(declarator.type, mention.arguments[i].type, deduced);
        std::vector<Tokens> arguments = mention.templateArguments;
        while (arguments.size() < function.parameters->size()) {
            const TokenSpan parameter = (*function.parameters)[arguments.size()];
            const auto [name, fallback] = readTemplateParameter(parameter);
            if (deduced[name].empty())
                return fallback.empty() && !contains(parameter, "...") ? std::nullopt : std::optional(arguments);
            arguments.push_back(deduced[name]);
        }
        return arguments;
    }

    void follow(std::string_view name, const Mention& mention, int depth) {
        if (const auto kernels = m_kernels.find(name); kernels != m_kernels.end())
            for (const Function& kernel : kernels->second)
                noteLaunch(kernel, mention);
        if (!mention.configuration.empty())
            return;
        if (const auto methods = m_methods.find(name); methods != m_methods.end() && mention.hasTemplateArguments)
            for (const Function& method : methods->second)
                call(method, {.templateArguments = mention.templateArguments}, depth);
        if (const auto functions = m_functions.find(name);
            functions != m_functions.end() && (mention.isCall || mention.hasTemplateArguments))
            for (const Function& function : functions->second)
                if (mention.arguments.size() <= splitAtCommas(function.declaration->parameters).size())
                    call(function, mention, depth);
    }

    void call(const Function& function, const Mention& mention, int depth) {
        const auto templateArguments = templateArgumentsFor(function, mention);
        if (!templateArguments)
            return;
        Scope scope(&m_globals);
        for (std::size_t i = 0; i < function.parameters->size(); ++i) {
            const auto [name, fallback] = readTemplateParameter((*function.parameters)[i]);
            scope.bind(name, i < templateArguments->size() ? (*templateArguments)[i] : scope.substituted(fallback));
        }
        const auto parameters = splitAtCommas(function.declaration->parameters);
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            for (const Declarator& declarator : readDeclarators(parameters[i])) {
                Known known = i < mention.arguments.size() ? mention.arguments[i] : scope.describe(declarator.value);
                known.type = scope.substituted(declarator.type);
                scope[declarator.name] = std::move(known);
            }
        }
        walk(*function.declaration, std::move(scope), depth + 1);
    }

    void noteLaunch(const Function& kernel, const Mention& mention) {
        const Declaration& declaration = *kernel.declaration;
        HostLaunch launch{declaration.scope + std::string(declaration.name->text)};
        if (!kernel.parameters->empty()) {
            const auto arguments = templateArgumentsFor(kernel, mention);
            if (!arguments || (!mention.hasTemplateArguments && mention.configuration.empty()))
                return;
            std::vector<std::string> texts;
            std::ranges::transform(*arguments, std::back_inserter(texts),
                                   [](const Tokens& tokens) { return spell(tokens); });
            launch.kernel += "<" + join(texts, ", ") + ">";
        }
        // Where a branch picks an instance to suit a value, the value does not suit the other instances.
        if (mention.configuration.size() >= 2 && (m_runs || kernel.parameters->empty())) {
            launch.stated = {asDimensions(mention.configuration[0].extents),
                             asDimensions(mention.configuration[1].extents)};
            if (const auto shared = mention.configuration.size() > 2 ? mention.configuration[2].value : std::nullopt)
                launch.stated.sharedBytes = shared->truncated();
            for (const Known& argument : mention.arguments)
                launch.stated.arguments.push_back({argument.value, argument.allocatedBytes});
        }
        const auto earlier = std::ranges::find(m_launches, launch.kernel, &HostLaunch::kernel);
        if (earlier == m_launches.end() && m_launches.size() < kMaxLaunches)
            m_launches.push_back(std::move(launch));
        else if (earlier != m_launches.end() && volume(earlier->stated.block) == 0 && !mention.configuration.empty())
            *earlier = std::move(launch);
    }

    std::map<std::string_view, std::vector<Function>> m_kernels;
    std::map<std::string_view, std::vector<Function>> m_functions;
    std::map<std::string_view, std::vector<Function>> m_methods; ///< Of class templates, by the class's name.
    std::vector<Function> m_inOrder;
    std::set<std::string_view> m_launchers; ///< The functions and class templates that lead to a kernel.
    std::set<const Declaration*> m_walked;
    Scope m_globals;
    std::deque<std::string> m_texts;
    std::vector<HostLaunch> m_launches;
    std::size_t m_calls = 0;
    bool m_runs = true; ///< False inside a branch that the values known so far do not take.
};

} // namespace

std::vector<HostLaunch> findLaunches(const std::vector<Declaration>& declarations) {
    return Walker(declarations).take();
}

} // namespace kpad::host
