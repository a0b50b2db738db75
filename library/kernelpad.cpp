#include "library/include/kernelpad/kernelpad.h"

#include "core/base/text.h"
#include "core/platform/installation.h"
#include "core/session/analyses.h"

namespace kernelpad {
namespace {

/// Now, since the library may have been loaded by a relative path and the program may change its folder.
__attribute__((constructor)) void adoptKpad() {
    kpad::adoptProgram(KERNELPAD_KPAD_FROM_LIBRARY);
}

/// No type of the core's may reach the caller, who could not name it.
template <class Work>
auto translatingErrors(const Work& work) try {
    return work();
} catch (const std::exception& error) {
    throw Error(static_cast<Status>(kpad::statusOf(error)), error.what());
}

} // namespace

Error::Error(Status status, const std::string& message) : std::runtime_error(message), m_status(status) {}

struct Result::State : kpad::CheckResult {
    const kpad::PlannedBuffer& find(const std::string& name) const {
        if (!outcome())
            throw kpad::badInput("The run left no buffers. {}", message);
        const kpad::PlannedBuffer* found = kpad::findNamed(outcome()->buffers(), name);
        if (!found)
            throw kpad::badInput("There is no buffer '{}'.{}", name,
                                 kpad::didYouMean(name, kpad::namesOf(outcome()->buffers())));
        return *found;
    }

    kpad::Bytes read(const kpad::PlannedBuffer& buffer) const {
        const auto index = static_cast<std::size_t>(&buffer - outcome()->buffers().data());
        const std::uint64_t count = buffer.form.count();
        kpad::Bytes all;
        all.reserve(buffer.form.bytes());
        for (std::uint64_t start = 0; start < count; start += kpad::kMaxSliceElements) {
            const auto part =
                outcome()->slice(index, kpad::Slice::line(start, std::min(count - start, kpad::kMaxSliceElements)));
            all.insert(all.end(), part.begin(), part.end());
        }
        return all;
    }
};

Result::Result(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

Status Result::status() const {
    return static_cast<Status>(m_state->status);
}

std::string Result::message() const {
    return m_state->message;
}

std::vector<Diagnostic> Result::diagnostics() const {
    std::vector<Diagnostic> all;
    for (const kpad::Diagnostic& each : m_state->diagnostics())
        all.push_back({std::string(each.severityName()), each.file, each.line, each.column, each.message});
    return all;
}

std::vector<Finding> Result::findings() const {
    std::vector<Finding> all;
    if (m_state->check)
        for (const kpad::analysis::Finding& each : m_state->check->findings)
            all.push_back({std::string(each.kindName()), each.fault.place.file, each.fault.place.line,
                           each.fault.otherPlace.line, describe(each.fault)});
    return all;
}

std::string Result::printed() const {
    return m_state->ran ? m_state->ran->report.printed : "";
}

std::vector<Buffer> Result::buffers() const {
    std::vector<Buffer> all;
    if (m_state->outcome())
        for (const kpad::PlannedBuffer& each : m_state->outcome()->buffers())
            all.push_back(
                {each.name, std::string(kpad::traitsOf(each.form.type).name), each.form.shape, each.form.columnMajor});
    return all;
}

std::vector<std::byte> Result::bytes(const std::string& buffer) const {
    return translatingErrors([&] { return m_state->read(m_state->find(buffer)); });
}

std::vector<double> Result::values(const std::string& buffer) const {
    return translatingErrors([&] {
        const kpad::PlannedBuffer& found = m_state->find(buffer);
        std::vector<double> all(found.form.count());
        kpad::loadReals(found.form.type, m_state->read(found).data(), 1, all);
        return all;
    });
}

struct Session::State {
    kpad::fs::path file;
    std::string device = "auto";
    std::map<std::string, std::string> vars;
    kpad::worker::RunOptions options;
    std::shared_ptr<kpad::Workers> workers = std::make_shared<kpad::Workers>();
    kpad::KernelSession session{workers};

    kpad::Request request() const {
        kpad::Request wanted{.project = kpad::readProject(kpad::resolveProject(file)), .options = options};
        wanted.completion = wanted.project.hasLaunchFile ? kpad::Completion::Refuse : kpad::Completion::Guess;
        for (const auto& [name, expression] : vars)
            wanted.overrides.push_back(fmt::format("{}={}", name, expression));
        return wanted;
    }

    Result process(bool checks) {
        auto state = std::make_shared<Result::State>();
        kpad::CheckResult& result = *state;
        try {
            kpad::Request wanted = request();
            wanted.device = checks ? kpad::kCpuDeviceId : device;
            result = checks ? kpad::runAndCheck(session, wanted) : kpad::CheckResult{session.process(wanted)};
        } catch (const std::exception& error) {
            result.fail(error);
        }
        return Result(std::move(state));
    }
};

Session::Session(const std::filesystem::path& file) : m_state(std::make_unique<State>()) {
    translatingErrors([&] {
        m_state->file = file.empty() ? file : kpad::fs::absolute(file);
        m_state->request();
    });
}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::vector<Device> Session::devices() const {
    std::vector<Device> all;
    for (const kpad::DeviceInfo& each : translatingErrors([&] { return m_state->workers->devices().devices; }))
        all.push_back({each.id, each.name});
    return all;
}

void Session::setDevice(const std::string& id) {
    m_state->device = id;
}

void Session::setVar(const std::string& name, const std::string& expression) {
    m_state->vars[name] = expression;
}

void Session::setTimeout(double seconds) {
    const bool isInRange = seconds >= 0 && seconds <= 1e6;
    if (!isInRange)
        throw Error(Status::BadInput, fmt::format("A time-out is from 0 to a million seconds, not {}.", seconds));
    m_state->options.timeoutSeconds = seconds;
}

Result Session::run() {
    return m_state->process(false);
}

Result Session::check() {
    return m_state->process(true);
}

} // namespace kernelpad
