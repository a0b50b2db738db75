#include "core/config/variables.h"

#include "core/base/basics.h"
#include "core/base/text.h"
#include "core/data/element_type.h"

namespace kpad {

Variables evaluateVariables(const std::vector<NamedText>& vars, std::uint64_t step, FieldReport& report) {
    Variables values;
    if (!findNamed(vars, "step"))
        values["step"] = Number::ofSigned(static_cast<std::int64_t>(step));

    std::map<std::string, std::vector<std::size_t>> users;
    for (const NamedText& var : vars)
        users[var.name] = {};
    std::vector<std::size_t> waitingFor(vars.size());
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < vars.size(); ++i) {
        for (const std::string& name : namesIn(vars[i].text)) {
            if (const auto used = users.find(name); used != users.end()) {
                used->second.push_back(i);
                ++waitingFor[i];
            }
        }
        if (waitingFor[i] == 0)
            ready.push_back(i);
    }

    const std::size_t earlierProblems = report.problems.size();
    for (std::size_t next = 0; next < ready.size(); ++next) {
        const NamedText& var = vars[ready[next]];
        report.attempt("vars." + var.name, [&] {
            if (!isIdentifier(var.name))
                throw badInput("A var's name must be letters, digits and underscores, and start with no digit.");
            const Number value = evaluate(var.text, values);
            values[var.name] = value;
            report.values["vars." + var.name] =
                fits(ElementType::I64, value) ? Number::ofSigned(static_cast<std::int64_t>(value.truncated())).text()
                                              : value.text();
            for (const std::size_t user : users[var.name])
                if (--waitingFor[user] == 0)
                    ready.push_back(user);
        });
    }
    // After a mistake, the vars that are left may only be waiting for it.
    for (std::size_t i = 0, failed = report.problems.size() - earlierProblems; failed == 0 && i < vars.size(); ++i)
        if (waitingFor[i] != 0)
            report.problems.push_back(
                {"vars." + vars[i].name, "It rests on vars that are defined by each other, in a circle."});
    return values;
}

void overrideVariable(Config& config, std::string_view assignment) {
    const auto [name, text] = parseAssignment(assignment, "");
    if (text.empty())
        throw badInput("'{}' must have the form VAR=EXPRESSION.", excerpt(assignment));
    if (NamedText* var = findNamed(config.vars, name)) {
        var->text = text;
        return;
    }
    const auto names = namesOf(config.vars);
    throw badInput("There is no var '{}' to set.{}", excerpt(name),
                   names.empty() ? "" : " The vars are " + join(names, ", ") + ".");
}

} // namespace kpad
