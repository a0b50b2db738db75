#pragma once

#include "core/base/error.h"
#include "core/data/records.h"

#include <map>
#include <string>
#include <vector>

namespace kpad {

struct Problem {
    std::string field; ///< Such as "launch.0.args.n".
    std::string message;

    std::string text() const;
};

/// What each field of a set-up came to, and what is wrong with it.
struct FieldReport {
    std::map<std::string, std::string> values;
    std::vector<Problem> problems;
    std::map<std::string, std::vector<RecordField>> recordFields; ///< Of each buffer of structs, by its name.

    /// Runs `work`, and records an Error from it as the field's problem. Returns whether there was none.
    template <class Work>
    bool attempt(const std::string& field, const Work& work) {
        try {
            work();
            return true;
        } catch (const Error& error) {
            problems.push_back({field, error.what()});
            return false;
        }
    }

    /// Every problem, a line each.
    std::string text() const;
};

} // namespace kpad
