#include "core/report/lesson_report.h"

#include <nlohmann/json.hpp>

namespace kpad {
namespace {

using Json = nlohmann::ordered_json;

Json ending(Status status, const std::string& message) {
    return {{"status", statusName(status)}, {"message", message}};
}

std::string oneLine(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

std::string jsonReport(const Lessons& lessons) {
    Json json = ending(Status::Ok, "");
    for (const auto& lesson : lessons) {
        Json each{{"name", lesson->name}, {"title", lesson->title}, {"summary", lesson->summary}};
        for (const Goal& goal : lesson->goals)
            each["goals"].push_back({{"title", goal.title}});
        json["lessons"].push_back(each);
    }
    return oneLine(json);
}

std::string jsonReport(const Lesson& lesson, const std::vector<Mark>& marks, Status status,
                       const std::string& message) {
    Json json = ending(status, message);
    json["lesson"] = lesson.name;
    for (const auto& [submission, grade] : marks) {
        Json each = ending(grade.status, grade.message);
        each["name"] = submission;
        each["goals_met"] = grade.metCount();
        for (std::size_t i = 0; i < grade.goals.size(); ++i)
            each["goals"].push_back(
                {{"title", lesson.goals[i].title}, {"met", grade.goals[i].isMet()}, {"detail", grade.goals[i].detail}});
        json["submissions"].push_back(each);
    }
    return oneLine(json);
}

std::string jsonReport(const Handout& handout, const fs::path& file) {
    Json json = ending(Status::Ok, "");
    json["file"] = file.string();
    for (const auto& each : handout.files)
        json["files"].push_back(each.first);
    json["notes"] = handout.notes;
    return oneLine(json);
}

} // namespace kpad
