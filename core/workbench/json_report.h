#pragma once

#include "core/workbench/inspection_report.h"
#include "core/workbench/workbench.h"

namespace kpad {

/// How many of a buffer's values a report shows.
constexpr std::uint64_t kReportedValues = 8;
constexpr std::size_t kReportedFields = 16;

struct BufferDigest {
    std::vector<std::string> firstValues;
    Summary summary;
};

BufferDigest digestOf(const Outcome& outcome, std::size_t buffer, std::optional<std::size_t> field = {});

/// One JSON object, on one line, with as much as the request reached. `extra` adds fields that hold text.
std::string jsonReport(const Result& result, const std::map<std::string, std::string>& extra = {},
                       const InspectionReport* inspection = nullptr);

/// What there is to run on and to compile with.
struct DeviceSurvey {
    DeviceList local;
    std::vector<RemoteStatus> remotes;
    std::optional<worker::Toolchain> toolchain;
    std::vector<std::string> notes; ///< Why there is no GPU or no compiler.
    Status status = Status::Ok;     ///< Not Ok if a remote was tried in vain, or their list cannot be read.
    std::string message;
};

std::string jsonReport(const DeviceSurvey& survey);

} // namespace kpad
