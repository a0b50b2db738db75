#include "core/workers/remote_settings.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/host.h"
#include "core/platform/text_file.h"

#include <nlohmann/json.hpp>

namespace kpad {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr std::uint64_t kMaxFileBytes = 1 << 20;
constexpr int kMaxNesting = 16;
constexpr std::size_t kMaxRemotes = 256;

/// The JSON is kept so that saving loses no key that we do not know.
struct Settings {
    Json json = {{"format", kFormat}, {"remotes", Json::array()}};
    std::vector<Remote> remotes;
};

Remote remoteOf(const Json& entry) {
    for (const auto& [key, value] : entry.items()) {
        const bool isText = key == "name" || key == "ssh" || key == "kpad";
        if ((isText && !value.is_string()) || (key == "timeout" && !value.is_number()))
            throw badInput("A remote's {} must be {}, and one is {}.", key, isText ? "a text" : "a number",
                           excerpt(value.dump()));
        // With a misspelt ssh, the command would run on this machine.
        if (!isText && key != "timeout" && key != "command" && !entry.contains("ssh"))
            throw badInput("A remote has the unknown key '{}', and no ssh.", excerpt(key));
    }
    const Json command = entry.value("command", Json::array());
    Remote remote{entry.at("name").get<std::string>(), entry.value("ssh", ""),
                  command.is_string() ? splitCommand(command.get<std::string>())
                                      : command.get<std::vector<std::string>>(),
                  entry.value("kpad", ""), entry.value("timeout", Remote::kDefaultTimeoutSeconds)};
    remote.check();
    return remote;
}

Settings readSettings() try {
    Settings settings;
    const std::string text = isFile(remotesFile()) ? decodeText(readFile(remotesFile(), kMaxFileBytes)).text : "";
    if (trim(text).empty())
        return settings;
    settings.json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
        if (depth > kMaxNesting)
            throw badInput("It nests more than {} deep.", kMaxNesting);
        return true;
    });
    if (const Json& format = settings.json.at("format"); format != kFormat)
        throw badInput("Its format is {}, and this Kernelpad reads format {}.", excerpt(format.dump()), kFormat);
    const Json& entries = settings.json.at("remotes");
    if (!entries.is_array() || entries.size() > kMaxRemotes)
        throw badInput("remotes must be a list of at most {}.", kMaxRemotes);
    for (const Json& entry : entries) {
        Remote remote = remoteOf(entry);
        if (findNamed(settings.remotes, remote.name))
            throw badInput("It names {} twice.", remote.name);
        settings.remotes.push_back(std::move(remote));
    }
    return settings;
} catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    throw badInput("Could not read {}: {}.", remotesFile().string(), reason.substr(reason.find(' ') + 1, 200));
} catch (const Error& error) {
    throw badInput("Could not read {}: {}", remotesFile().string(), error.what());
}

void writeSettings(const Json& json) try {
    if (remotesFile().empty())
        throw badInput("Neither HOME nor XDG_CONFIG_HOME is set, so there is nowhere to keep remote devices.");
    const std::string text = json.dump(2) + '\n';
    if (text.size() > kMaxFileBytes || json.at("remotes").size() > kMaxRemotes)
        throw badInput("The limit is {} remote devices in {}.", kMaxRemotes, formatBytes(kMaxFileBytes));
    createFolder(remotesFile().parent_path());
    writeFileAtomically(followLinks(remotesFile()), text);
} catch (const Json::type_error&) {
    throw badInput("A remote device's command must be valid UTF-8.");
}

std::size_t indexOf(const Settings& settings, const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(settings.remotes, name, &Remote::name) -
                                    settings.remotes.begin());
}

} // namespace

fs::path remotesFile() {
    if (const fs::path chosen = environmentVariable("XDG_CONFIG_HOME"); chosen.is_absolute())
        return chosen / "kernelpad/devices.json";
    const fs::path home = environmentVariable("HOME");
    return home.empty() ? home : home / ".config/kernelpad/devices.json";
}

std::vector<Remote> loadRemotes() {
    return readSettings().remotes;
}

Remote findRemote(const std::string& name) {
    if (name.starts_with(Remote::kSshPrefix))
        return Remote::ofSshName(name);
    const std::vector<Remote> remotes = loadRemotes();
    if (const Remote* found = findNamed(remotes, name))
        return *found;
    throw unavailable("There is no device '{}'. Write auto, cpu, cuda:N, ssh:HOST or {}.", excerpt(name),
                      remotes.empty() ? "a name from kpad devices --add" : "one of " + join(namesOf(remotes), ", "));
}

void saveRemote(const Remote& remote) {
    remote.check();
    Settings settings = readSettings();
    Json& entry = settings.json["remotes"][indexOf(settings, remote.name)];
    entry["name"] = remote.name;
    entry["ssh"] = remote.sshHost;
    entry["command"] = remote.command;
    entry["kpad"] = remote.kpad;
    entry["timeout"] = remote.timeoutSeconds;
    writeSettings(settings.json);
}

void removeRemote(const std::string& name) {
    Settings settings = readSettings();
    if (!findNamed(settings.remotes, name))
        throw badInput("There is no remote device '{}'.{}", excerpt(name), didYouMean(name, namesOf(settings.remotes)));
    settings.json["remotes"].erase(indexOf(settings, name));
    writeSettings(settings.json);
}

} // namespace kpad
