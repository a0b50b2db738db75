#pragma once

#include "core/features/lessons/grader.h"
#include "tests/support/sandbox.h"

namespace kpad::test {

constexpr const char* kScaleManifest = R"toml(format = 1
title = "Scaling"
hints = ["Multiply."]

[[goal]]
title = "Right"
cases = [{}, { n = 65 }]

[[goal]]
title = "One store an element"
kind = "counter"
counter = "lanes"
instructions = ["st.global"]
at_most = "n"
)toml";

inline std::string typedScaleLaunch() {
    return replaced(kScaleLaunch, "shape =", "type = 'f32'\nshape =");
}

/// Writes a teacher's lesson, whose solution is kScaleKernel, and gives its folder.
inline fs::path writeScaleLesson(const Sandbox& sandbox, const std::string& folder = "course/01-scale") {
    sandbox.write(folder + "/lesson.md", "Multiply each value by `factor`.\n");
    sandbox.write(folder + "/starter.cu", replaced(kScaleKernel, "*=", "+="));
    sandbox.write(folder + "/starter.kpad.toml", typedScaleLaunch() + "[expect.v]\nvalue = '2 * i'\n");
    sandbox.write(folder + "/answers/solution.cu", kScaleKernel);
    return sandbox.write(folder + "/lesson.toml", kScaleManifest).parent_path();
}

/// A character for each goal: + if it is met, and otherwise -.
inline std::string ticksOf(const Grade& grade) {
    std::string ticks;
    for (const GoalResult& goal : grade.goals)
        ticks += goal.isMet() ? '+' : '-';
    return ticks;
}

} // namespace kpad::test
