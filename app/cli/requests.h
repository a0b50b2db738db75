#pragma once

#include "app/cli/commands.h"

namespace kpad::cli {

/// Workers that say on standard error what they wait for from another machine.
std::shared_ptr<Workers> makeWorkers();

/// The project as the flags change it.
Request requestFor(const Arguments& arguments, Project project, Stage goal);

/// Prints a result as text or as JSON, and gives its status. `extra` adds fields to the JSON.
Status report(const Result& result, const Arguments& arguments, const std::map<std::string, std::string>& extra = {});

} // namespace kpad::cli
