#include "core/config/field_report.h"

#include "core/base/text.h"
#include "core/config/config.h"

namespace kpad {

std::string Problem::text() const {
    return field.empty() ? message : fmt::format("{}: {}", describeField(field), message);
}

std::string FieldReport::text() const {
    constexpr std::size_t kMostLines = 20;
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < std::min(problems.size(), kMostLines); ++i)
        lines.push_back(problems[i].text());
    if (problems.size() > kMostLines)
        lines.push_back(fmt::format("and {} more", problems.size() - kMostLines));
    return join(lines, "\n");
}

} // namespace kpad
