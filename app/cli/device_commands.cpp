#include "app/cli/command_line.h"
#include "app/cli/requests.h"
#include "core/report/text_report.h"
#include "core/workers/remote_settings.h"

namespace kpad::cli {
namespace {

struct DeviceFlags {
    std::optional<std::string> added;
    std::optional<std::string> removed;
    Remote remote;
    std::string command;
    bool isOffline = false;
};

DeviceSurvey surveyThisMachine() {
    Workers workers;
    DeviceSurvey survey{.local = workers.devices()};
    if (!survey.local.whyNoGpu.empty())
        survey.notes.push_back(survey.local.whyNoGpu);
    try {
        const DeviceInfo& first = survey.local.devices.front();
        survey.toolchain = workers.toolchain({first.driverMajor, first.architecture});
    } catch (const Error& error) {
        survey.notes.emplace_back(error.what());
    }
    return survey;
}

void addRemotes(DeviceSurvey& survey, const DeviceFlags& flags) try {
    // Asking a cluster takes a job, so a change tries only the remote that it is about.
    std::vector<Remote> tried;
    for (const Remote& remote : loadRemotes()) {
        if (!flags.isOffline && !flags.removed && flags.added.value_or(remote.name) == remote.name)
            tried.push_back(remote);
        else
            survey.remotes.push_back({remote});
    }
    std::ranges::move(tryRemotes(tried), std::back_inserter(survey.remotes));
    for (const RemoteStatus& each : survey.remotes)
        if (!each.problem.empty())
            throw unavailable("The remote {} {}cannot be used. {}", each.remote.name,
                              flags.added ? "is saved, but " : "", each.problem);
} catch (const Error& error) {
    survey.status = error.status();
    survey.message = error.what();
}

Status devices(DeviceFlags flags, bool json) {
    if (flags.added) {
        flags.remote.name = *flags.added;
        flags.remote.command = splitCommand(flags.command);
        saveRemote(flags.remote);
    }
    if (flags.removed)
        removeRemote(*flags.removed);
    if (!json && (flags.added || flags.removed))
        fmt::print("{} {} in {}.\n\n", flags.added ? "Saved" : "Removed", flags.added ? *flags.added : *flags.removed,
                   remotesFile().string());
    DeviceSurvey survey = surveyThisMachine();
    addRemotes(survey, flags);
    json ? fmt::print("{}\n", jsonReport(survey)) : print(devicesText(survey));
    return survey.status;
}

} // namespace

void addDeviceCommands(CommandLine& commandLine) {
    const auto flags = std::make_shared<DeviceFlags>();
    CLI::App& app =
        commandLine.addCommand("devices", "List the devices and the compiler; add or remove a remote device.",
                               [flags](const Arguments& arguments) { return devices(*flags, arguments.json); });
    const auto addName = [&](const char* flag, std::optional<std::string>& name, const char* help) {
        return app.add_option_function<std::string>(
                      flag, [&name](const std::string& text) { name = text; }, help)
            ->type_name("NAME");
    };
    CLI::Option* add = addName("--add", flags->added, "Save a remote device, or replace the one of that name");
    app.add_option("--ssh", flags->remote.sshHost, "Reach it through ssh")->type_name("[USER@]HOST[:PORT]")->needs(add);
    app.add_option("--command", flags->command, "What goes before kpad worker, such as 'srun --gpus=1'")
        ->type_name("WORDS")
        ->needs(add);
    app.add_option("--kpad", flags->remote.kpad, "Where kpad is over there, if not on PATH")
        ->type_name("PATH")
        ->needs(add);
    app.add_option("--link-timeout", flags->remote.timeoutSeconds, "Take the link for dead after this long a silence")
        ->type_name("SECONDS")
        ->capture_default_str()
        ->needs(add);
    addName("--remove", flags->removed, "Forget a remote device")->excludes(add);
    app.add_flag("--offline", flags->isOffline, "Do not connect to remote devices");
}

} // namespace kpad::cli
