#include "core/workbench/driver_link.h"

#include "core/support/error.h"
#include "core/support/host.h"

#include "core/support/serialization.h"
#include <fstream>
#include <nlohmann/json.hpp>

namespace kpad {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DriverSettings, devices, architecture, hostThreads, checks,
                                                captureFolder, kernel, skip, count, reportFile, logFile)

namespace {

void fold(std::vector<DriverReport::Found>& findings, const DriverReport::Found& found) {
    const auto known = std::ranges::find_if(findings, [&](const DriverReport::Found& each) {
        return each.kernel == found.kernel && each.finding.fault.defect() == found.finding.fault.defect() &&
               each.finding.fault.place == found.finding.fault.place &&
               each.finding.fault.otherPlace == found.finding.fault.otherPlace;
    });
    if (known != findings.end())
        known->finding.count += found.finding.count;
    else if (findings.size() < engine::kMaxFindings)
        findings.push_back(found);
}

} // namespace

DriverSettings DriverSettings::fromEnvironment() try {
    const std::string text = environmentVariable(kVariable);
    DriverSettings settings = text.empty() ? DriverSettings() : nlohmann::json::parse(text).get<DriverSettings>();
    settings.devices = std::clamp(settings.devices, 1, kMaxDevices);
    return settings;
} catch (const nlohmann::json::exception&) {
    throw badInput("{} is for kpad exec to set, and holds something else.", kVariable);
}

std::string DriverSettings::text() const try {
    return nlohmann::json(*this).dump();
} catch (const nlohmann::json::exception&) {
    throw badInput("The names of the capture's folder and kernel must be UTF-8.");
}

void DriverReport::appendTo(const fs::path& file) const {
    if (file.empty())
        return;
    std::ofstream stream;
    stream.rdbuf()->pubsetbuf(nullptr, 0);
    stream.open(file, std::ios::app);
    stream << toJson(*this).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

DriverReport DriverReport::read(const fs::path& file) {
    DriverReport sum;
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        const auto parsed = nlohmann::json::parse(line, nullptr, false);
        if (!parsed.is_array())
            continue; // A full disk has cut it short.
        DriverReport part;
        fromJson(parsed, part, [](const auto&) {});
        sum.wasStarted = true;
        sum.hasChecked |= part.hasChecked;
        sum.hasMoreToCapture |= part.hasMoreToCapture;
        sum.captures.insert(sum.captures.end(), part.captures.begin(), part.captures.end());
        for (const Found& found : part.findings)
            fold(sum.findings, found);
    }
    return sum;
}

} // namespace kpad
