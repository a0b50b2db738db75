#pragma once

#include "app/cli/commands.h"
#include "core/report/text_report.h"

namespace kpad::cli {

/// Workers that say on standard error what they wait for from another machine.
std::shared_ptr<Workers> makeWorkers();

/// The project as the flags change it.
Request requestFor(const Arguments& arguments, Project project, Stage goal);

void print(const Printout& printout);
/// Prints the result as JSON, or else as `text` between its diagnostics and its failure. With no text, it prints the
/// run.
Status report(const Result& result, const Arguments& arguments, const ReportExtras& extras = {},
              const std::optional<std::string>& text = {});

} // namespace kpad::cli
