#pragma once

#include "core/engine/observers/reports.h"
#include "core/setup/expression.h"

namespace kpad {

/// The names that a goal's `counter` may use, with their values.
inline Variables counterVariables(const engine::Counters& counters) {
    Variables variables;
    for (const auto& [name, value] : {std::pair("executions", counters.executions),
                                      {"lanes", counters.lanes},
                                      {"divergent_branches", counters.divergentBranches},
                                      {"global_load_requests", counters.globalLoads.requests},
                                      {"global_load_sectors", counters.globalLoads.cost},
                                      {"global_store_requests", counters.globalStores.requests},
                                      {"global_store_sectors", counters.globalStores.cost},
                                      {"shared_load_requests", counters.sharedLoads.requests},
                                      {"shared_load_conflicts", counters.sharedLoads.cost},
                                      {"shared_store_requests", counters.sharedStores.requests},
                                      {"shared_store_conflicts", counters.sharedStores.cost}})
        variables[name] = Number::ofSigned(static_cast<std::int64_t>(value));
    return variables;
}

} // namespace kpad
