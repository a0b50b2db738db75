#include "core/workers/remote.h"

#include "core/base/text.h"
#include "core/platform/host.h"
#include "core/workers/link.h"

#include <cmath>

namespace kpad {
namespace {

constexpr std::size_t kMaxNameBytes = 64;
constexpr std::size_t kMaxHostBytes = 255;
constexpr std::size_t kMaxCommandBytes = 16 << 10;

// A command that is still waiting in a queue does not read, so it would outlive us. On this machine it is ended when
// we are, and behind ssh when its input is.
constexpr const char* kEndWithParent =
    R"((while kill -0 $$ && kill -0 $PPID; do sleep 1; done; kill -0 $PPID || kill $$) </dev/null >/dev/null 2>&1 & )"
    R"(exec "$@")";
constexpr const char* kEndWithInput =
    R"(if d=$(mktemp -d) && mkfifo "$d/i"; then exec 3<&0; (cat <&3 >"$d/i"; sleep 1; kill $$) >/dev/null 2>&1 & )"
    R"(exec <"$d/i" 3<&-; rm -r "$d"; fi; exec "$@")";

bool consistsOf(std::string_view text, std::string_view punctuation) {
    return std::ranges::all_of(text, [&](char c) {
        return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || contains(punctuation, c);
    });
}

bool isControl(char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}

std::string shellWord(std::string_view word) {
    if (!word.empty() && word.front() != '=' && consistsOf(word, "_-+=.,:/@"))
        return std::string(word);
    const auto parts = split(word, '\'');
    return "'" + join({parts.begin(), parts.end()}, R"('\'')") + "'";
}

/// An address of IPv6 has several colons, and no port.
std::pair<std::string, std::string> hostAndPort(const std::string& text) {
    const auto colon = text.find(':');
    if (colon == std::string::npos || colon != text.rfind(':'))
        return {text, ""};
    return {text.substr(0, colon), text.substr(colon + 1)};
}

void checkHost(const std::string& text) {
    const auto [destination, port] = hostAndPort(text);
    const bool hasPlainParts = std::ranges::all_of(split(destination, '@'), [](std::string_view part) {
        return !part.empty() && part.front() != '-' && consistsOf(part, "._-:");
    });
    const std::uint64_t number = destination == text ? 22 : parseCount(port).value_or(0);
    if (!hasPlainParts || text.size() > kMaxHostBytes || number == 0 || number > UINT16_MAX)
        throw badInput(
            "'{}' is not a host. Write HOST, USER@HOST or HOST:PORT, and put other options in ~/.ssh/config.",
            excerpt(text));
}

std::vector<std::string> workerWords(const Remote& remote) {
    std::vector<std::string> words = remote.command;
    words.insert(words.end(), {remote.kpad.empty() ? "kpad" : remote.kpad, "worker"});
    return words;
}

std::string lastLines(const std::string& printed) {
    constexpr std::size_t kLines = 4;
    std::vector<std::string> lines;
    for (const std::string_view line : split(printed, '\n'))
        if (!trim(line).empty())
            lines.push_back("\n  " + plainLine(line));
    return join({lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), kLines)), lines.end()}, "");
}

std::string whyNotStarted(const Remote& remote, const worker::LinkEnding& ending) {
    const auto said = [&](std::string_view words) { return ending.printed.find(words) != std::string::npos; };
    const std::string kpad = remote.kpad.empty() ? "kpad" : remote.kpad;
    const std::string file = fs::path(kpad).filename();
    const bool sshFailed = ending.detail.ends_with("code 255");
    if (sshFailed && said("Host key verification failed"))
        return fmt::format("ssh does not know the key of {}, or it has changed. Log in once from a terminal, and check "
                           "the key there.",
                           remote.name);
    if (sshFailed && (said("Permission denied (") || said("Too many authentication failures")))
        return fmt::format("{} refused the login. Kernelpad cannot ask for a password, so ssh needs a key, an agent or "
                           "a shared connection.",
                           remote.name);
    if (sshFailed && !remote.sshHost.empty())
        return fmt::format("ssh could not connect to {}.", remote.name);
    if (said(file + ": command not found") || said("not found: " + kpad) || said(file + ": not found") ||
        said(file + ": No such file") || said(file + "': No such file") || said(file + "’: No such file") ||
        said(file + "\": executable file not found"))
        return fmt::format("{} was not found on {}. Copy kpad there, and give its path with --kpad or in the window.",
                           kpad, remote.name);
    return fmt::format("No worker started on {}: {} {}.", remote.name, remote.text(), ending.detail);
}

} // namespace

Remote Remote::ofSshName(const std::string& name) {
    Remote remote{name, name.substr(kSshPrefix.size())};
    checkHost(remote.sshHost);
    return remote;
}

void Remote::check() const {
    if (name.empty() || name.size() > kMaxNameBytes || name.front() == '-' || !consistsOf(name, "._-"))
        throw badInput("'{}' cannot name a remote device. Use up to {} letters, digits, dots, dashes and underscores.",
                       excerpt(name), kMaxNameBytes);
    if (isLocalDeviceName(name) || name == "gpu" || name == "other")
        throw badInput("'{}' already means a device of this machine. Choose another name.", name);
    if (sshHost.empty() && command.empty())
        throw badInput("{} needs an ssh host, a command, or both.", name);
    if (!sshHost.empty())
        checkHost(sshHost);
    const std::string words = join(workerWords(*this), " ");
    if (words.size() > kMaxCommandBytes || std::ranges::any_of(words, isControl) || words.starts_with(' ') ||
        words.starts_with('-') || kpad.starts_with('-'))
        throw badInput("The command of {} must start with a program, and be one line of at most {}.", name,
                       formatBytes(kMaxCommandBytes));
    if (!(timeoutSeconds >= 1 && timeoutSeconds <= 3600))
        throw badInput("The time-out of {} must be from 1 to 3600 seconds.", name);
}

std::vector<std::string> Remote::commandLine() const {
    std::vector<std::string> words = workerWords(*this);
    if (!command.empty())
        words.insert(words.begin(), {"sh", "-c", sshHost.empty() ? kEndWithParent : kEndWithInput, "sh"});
    if (sshHost.empty()) {
        for (std::string& word : words)
            if (word.starts_with("~/"))
                word.replace(0, 1, environmentVariable("HOME"));
        return words;
    }

    // ssh hands this to a shell over there.
    std::string script = "exec";
    for (const std::string& word : words)
        script += " " + (word.starts_with("~/") ? "~/" + shellWord(std::string_view(word).substr(2)) : shellWord(word));

    std::vector<std::string> ssh = splitCommand(environmentVariable("KERNELPAD_SSH"));
    if (ssh.empty())
        ssh = {"ssh"};
    const auto seconds = static_cast<int>(std::ceil(timeoutSeconds / 2));
    ssh.insert(ssh.end(),
               {"-T", "-x", "-oBatchMode=yes", "-oClearAllForwardings=yes", "-oRemoteCommand=none",
                fmt::format("-oConnectTimeout={}", seconds), fmt::format("-oServerAliveInterval={}", seconds)});
    const auto [destination, port] = hostAndPort(sshHost);
    if (destination != sshHost)
        ssh.insert(ssh.end(), {"-p", port});
    ssh.insert(ssh.end(), {"--", destination, script});
    return ssh;
}

std::string Remote::text() const {
    return (sshHost.empty() ? "" : "ssh " + sshHost + " ") + joinCommand(workerWords(*this));
}

std::string Remote::explain(const worker::LinkEnding& ending) const {
    using enum worker::LinkEnding::Cause;
    const std::string lost = fmt::format("The link to {} was lost", name);
    const char* again = "The next run connects again.";
    std::string headline;
    if (ending.cause == Refused)
        headline = fmt::format("{} cannot be used. {}", name, ending.detail);
    else if (ending.cause == Silent && !ending.wasGreeted)
        headline = fmt::format("{} did not answer within {} s.", name, timeoutSeconds);
    else if (ending.cause == Silent)
        headline = fmt::format("{}: nothing came for {} s. {}", lost, timeoutSeconds, again);
    else if (ending.cause == Garbled)
        headline = fmt::format("{}: something else wrote to it, such as a login script or a terminal. {}", lost, again);
    else
        headline = ending.wasGreeted ? fmt::format("{}. {}", lost, again) : whyNotStarted(*this, ending);
    return headline + lastLines(ending.printed);
}

DeviceName::DeviceName(const std::string& id) : device(id) {
    if (isLocalDeviceName(id))
        return;
    const auto slash = id.find('/');
    remote = id.substr(0, slash == 0 ? std::string::npos : slash);
    device = slash == std::string::npos ? "auto" : id.substr(slash + 1);
}

bool isLocalDeviceName(std::string_view name) {
    return name == "auto" || name == kCpuDeviceId || name == "cuda" ||
           (name.starts_with("cuda:") && !contains(name, ','));
}

std::string plainLine(std::string_view line) {
    constexpr std::size_t kLongestLine = 300;
    std::string plain(trim(line).substr(0, kLongestLine));
    std::ranges::replace_if(plain, isControl, ' ');
    return plain;
}

std::vector<std::string> splitCommand(std::string_view text) {
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quote == 0 && trim(text.substr(i, 1)).empty()) {
            isInWord = false;
            continue;
        }
        if (!std::exchange(isInWord, true))
            words.emplace_back();
        const char next = i + 1 < text.size() ? text[i + 1] : '\0';
        if (c == '\\' && next != 0 && (quote == 0 || (quote == '"' && (next == '"' || next == '\\'))))
            words.back() += text[++i];
        else if (quote == 0 && (c == '"' || c == '\''))
            quote = c;
        else if (quote != 0 && c == quote)
            quote = 0;
        else
            words.back() += c;
    }
    if (quote != 0)
        throw badInput("The command has a {} that is never closed.", quote);
    return words;
}

std::string joinCommand(const std::vector<std::string>& words) {
    std::vector<std::string> parts;
    std::ranges::transform(words, std::back_inserter(parts), [](std::string_view word) { return shellWord(word); });
    return join(parts, " ");
}

} // namespace kpad
