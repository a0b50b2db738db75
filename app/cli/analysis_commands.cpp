#include "app/cli/commands.h"
#include "app/cli/requests.h"
#include "core/report/text_report.h"

namespace kpad::cli {
namespace {

Request requestFrom(const Arguments& arguments) {
    return requestFor(arguments, readProject(resolveProject(arguments.file)), Stage::Run);
}

} // namespace

Status check(const Arguments& arguments) {
    KernelSession session(std::make_shared<Workers>());
    const CheckResult result = runAndCheck(session, requestFrom(arguments));
    return report(result, arguments, {.check = result.check ? &*result.check : nullptr}, findingsText(result));
}

Status profile(const Arguments& arguments) {
    KernelSession session(std::make_shared<Workers>());
    const ProfileResult result = runAndProfile(session, requestFrom(arguments));
    return report(result, arguments, {.profile = result.profile ? &*result.profile : nullptr}, profileText(result));
}

} // namespace kpad::cli
