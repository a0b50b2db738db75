#include "core/base/text.h"
#include "core/compile/compiler.h"
#include "core/platform/disk_cache.h"
#include "core/platform/host.h"
#include "core/workers/roles.h"
#include "core/workers/wire.h"

namespace kpad::worker {
namespace {

constexpr std::uint64_t kMaxCacheBytes = 256 << 20;

/// Changes with this program, with NVRTC, and with any of the toolkit's headers.
std::string fingerprintOf(const Nvrtc& nvrtc) {
    FileStamp sum = stampOf(executablePath()) + stampOf(nvrtc.toolkit().library);
    for (const std::string& folder : nvrtc.toolkit().includeFolders) {
        std::error_code error;
        for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
             entry != end && !error; entry.increment(error))
            sum += stampOf(entry->path());
    }
    return fmt::format("{} {:x}\n", nvrtc.name(), sum);
}

class CompilerService {
public:
    Toolchain describe(const DescribeToolchain& request) {
        const Nvrtc& nvrtc = load(request.needs).compiler.nvrtc;
        return {nvrtc.name(), nvrtc.toolkit().library.string(), nvrtc.architectures()};
    }

    Program compile(const Compile& job) {
        if (job.request.isPtx())
            return loadPtx(job.request);
        Loaded& loaded = load(job.needs);
        const std::string key = loaded.fingerprint + encode(job.request);
        if (const auto stored = m_cache.find(key)) {
            auto program = decode<Program>(*stored);
            program.isFromCache = true;
            if (areUnchanged(program.headers))
                return program;
        }
        Program program = compileAnew(loaded, job);
        if (program.compiled)
            m_cache.store(key, encode(program));
        return program;
    }

    Nothing warmUp(const WarmUp& request) {
        if (!request.job.request.isPtx() && request.job.request != m_warmRequest)
            compileAnew(load(request.job.needs), request.job);
        return {};
    }

private:
    struct Loaded {
        explicit Loaded(const Toolkit& toolkit) : compiler(toolkit), fingerprint(fingerprintOf(compiler.nvrtc)) {}

        Compiler compiler;
        std::string fingerprint;
    };

    Loaded& load(ToolkitNeeds needs) {
        const Toolkit toolkit = chooseToolkit(findToolkits(), needs);
        return m_loaded.try_emplace({toolkit.library, toolkit.includeFolders}, toolkit).first->second;
    }

    Program compileAnew(Loaded& loaded, const Compile& job) {
        fs::path folder;
        if (std::error_code ignored; !job.scratchFolder.empty()) {
            folder = fs::path(job.scratchFolder) / loaded.fingerprint.substr(0, loaded.fingerprint.size() - 1);
            fs::create_directories(folder, ignored);
        }
        loaded.compiler.precompiled.configure(folder, job.precompiles);
        Program program = compileCuda(loaded.compiler, job.request);
        m_warmRequest = loaded.compiler.precompiled.wasMissed() ? CompileRequest() : job.request;
        return program;
    }

    std::map<std::pair<fs::path, std::vector<std::string>>, Loaded> m_loaded;
    DiskCache m_cache{cacheFolder().empty() ? fs::path() : cacheFolder() / "programs", kMaxCacheBytes};
    CompileRequest m_warmRequest; ///< The latest, if its headers are precompiled.
};

} // namespace

void serveAsCompiler(Channel& channel) {
    CompilerService service;
    while (const auto packet = receive(channel))
        if (!answer<DescribeToolchain>(channel, *packet, std::bind_front(&CompilerService::describe, &service)) &&
            !answer<Compile>(channel, *packet, std::bind_front(&CompilerService::compile, &service)) &&
            !answer<WarmUp>(channel, *packet, std::bind_front(&CompilerService::warmUp, &service)) &&
            !packet->is<Stop>())
            answerOthers(channel, *packet);
}

} // namespace kpad::worker
