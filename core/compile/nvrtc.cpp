#include "core/compile/nvrtc.h"

#include "core/base/error.h"
#include "core/compile/adapted_headers.h"
#include "core/compile/file_hook.h"
#include "core/compile/nvrtc_text.h"
#include "core/platform/host.h"

#include <nvrtc.h>

#include <cerrno>

namespace kpad {

// clang-format off
#define KPAD_NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcAddNameExpression) \
    X(nvrtcGetLoweredName) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

struct Nvrtc::Api {
#define KPAD_DECLARE(function) decltype(&::function) function = nullptr; // NOLINT(bugprone-macro-parentheses)
    KPAD_NVRTC_FUNCTIONS(KPAD_DECLARE)

    explicit Api(const fs::path& path) {
        const SharedLibrary library(path);
#define KPAD_RESOLVE(function) library.resolve(function, #function);
        KPAD_NVRTC_FUNCTIONS(KPAD_RESOLVE)
    }

    void check(nvrtcResult result, std::string_view action) const {
        if (result != NVRTC_SUCCESS)
            throw unavailable("NVRTC could not {}: {}.", action, nvrtcGetErrorString(result));
    }

    template <class Container>
    Container fetch(nvrtcProgram program, decltype(nvrtcGetPTXSize) getSize, decltype(nvrtcGetPTX) get) const {
        std::size_t size = 0;
        check(getSize(program, &size), "size its output");
        Container result(size, {});
        if (size != 0)
            check(get(program, reinterpret_cast<char*>(result.data())), "hand over its output");
        if (std::is_same_v<Container, std::string> && size != 0)
            result.pop_back(); // The terminator.
        return result;
    }
};

namespace {

constexpr const char* kPreludeHeader = "supplied-headers";
constexpr const char* kDefinesHeader = "launch-file-defines";

/// NVRTC applies -D before its own built-in header, where a macro called T or x wrecks everything. Those that are not
/// meant for that header are taken out of `options`, and returned as a header to include after it.
std::string takeDefines(std::vector<std::string>& options) {
    std::string header;
    std::erase_if(options, [&](const std::string& option) {
        const std::string macro = option.substr(option.find('=') + 1);
        if (macro.starts_with('_') || macro.starts_with("NDEBUG"))
            return false;
        if (option.starts_with("--undefine-macro="))
            header += fmt::format("#undef {}\n", macro);
        if (!option.starts_with("--define-macro="))
            return false;
        const auto equals = macro.find('=');
        header += fmt::format("#define {} {}\n", macro.substr(0, equals),
                              equals == std::string::npos ? "1" : macro.substr(equals + 1));
        return true;
    });
    if (!header.empty())
        options.insert(options.begin(), fmt::format("--pre-include={}", kDefinesHeader));
    return header;
}

/// Answers NVRTC's calls of fopen during one compile.
class HeaderServer {
public:
    HeaderServer(const std::vector<std::string>& options, const Nvrtc::Headers& headers, HeaderFiles& files,
                 Nvrtc::Output& output)
        : m_headers(headers), m_files(files), m_output(output) {
        for (const std::string& option : options)
            if (option.starts_with("--pch-dir="))
                m_precompiledFolder = option.substr(option.find('=') + 1);
    }

    std::FILE* operator()(const char* path, const char* mode) {
        const bool isPrecompiled = !m_precompiledFolder.empty() && fs::path(path).parent_path() == m_precompiledFolder;
        if (isPrecompiled && *mode != 'r') {
            m_output.precompiledMisses = missesOf(m_files.digests());
            m_output.precompiledUsersHeader = m_hasServed;
        }
        if (isPrecompiled || *mode != 'r')
            return std::fopen(path, mode);
        const auto replaced = m_headers.byPath.find(tidyPath(path));
        const bool isReplaced = replaced != m_headers.byPath.end();
        if (!isReplaced && m_files.isToolkits(path))
            return std::fopen(path, mode);
        const std::string* text = m_files.read(path);
        m_hasServed = m_hasServed || text;
        if (text)
            return openText(textForNvrtc(path, isReplaced ? replaced->second : *text));
        errno = ENOENT;
        return nullptr;
    }

private:
    const Nvrtc::Headers& m_headers;
    HeaderFiles& m_files;
    Nvrtc::Output& m_output;
    fs::path m_precompiledFolder;
    bool m_hasServed = false;
};

} // namespace

Nvrtc::Nvrtc(Toolkit toolkit) : m_toolkit(std::move(toolkit)), m_api(std::make_unique<Api>(m_toolkit.library)) {
    FileHook::install(m_toolkit.library);
    // NVRTC opens its built-ins by bare name, which finds them in a private folder only if they are loaded already.
    const auto [major, minor] = version();
    const fs::path builtins = m_toolkit.library.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    if (isFile(builtins))
        const SharedLibrary loaded(builtins);
    if (canPrecompile()) {
        // The default is too small for CUTLASS. What is not used is only address space.
        constexpr std::size_t kPrecompiledHeapBytes = 1 << 30;
        nvrtcResult (*setHeapSize)(std::size_t) = nullptr;
        SharedLibrary(m_toolkit.library).resolve(setHeapSize, "nvrtcSetPCHHeapSize");
        setHeapSize(kPrecompiledHeapBytes);
    }
}

Nvrtc::~Nvrtc() = default;

std::pair<int, int> Nvrtc::version() const {
    std::pair<int, int> result;
    m_api->check(m_api->nvrtcVersion(&result.first, &result.second), "give its version");
    return result;
}

std::string Nvrtc::name() const {
    const auto [major, minor] = version();
    return fmt::format("NVRTC {}.{}", major, minor);
}

std::vector<std::string> Nvrtc::architectures() const {
    int count = 0;
    m_api->check(m_api->nvrtcGetNumSupportedArchs(&count), "count its architectures");
    std::vector<int> numbers(static_cast<std::size_t>(count));
    m_api->check(m_api->nvrtcGetSupportedArchs(numbers.data()), "list its architectures");
    constexpr int kFirstWithOwnFeatures = 90;
    std::vector<std::string> names;
    for (const int number : numbers) {
        names.push_back(fmt::format("sm_{}", number));
        if (number >= kFirstWithOwnFeatures)
            names.push_back(fmt::format("sm_{}a", number));
    }
    return names;
}

Nvrtc::Output Nvrtc::compile(const CompileRequest& request, std::vector<std::string> options, const Headers& headers,
                             HeaderFiles& files) const {
    std::map<std::string, std::string> ours{{kDefinesHeader, takeDefines(options)}};
    ours.merge(adaptedHeaders(m_toolkit, options));
    if (!headers.prelude.empty()) {
        ours[kPreludeHeader] = headers.prelude;
        options.insert(options.begin(), fmt::format("--pre-include={}", kPreludeHeader));
    }
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, text] : ours) {
        names.push_back(name.c_str());
        texts.push_back(text.c_str());
    }
    const Api& api = *m_api;
    const std::string source = textForNvrtc(request.path, request.source);
    nvrtcProgram program = nullptr;
    api.check(api.nvrtcCreateProgram(&program, source.c_str(), request.path.c_str(), static_cast<int>(names.size()),
                                     texts.data(), names.data()),
              "take the source");
    const auto destroy = [&api](nvrtcProgram handle) { api.nvrtcDestroyProgram(&handle); };
    const std::unique_ptr<_nvrtcProgram, decltype(destroy)> owner(program, destroy);
    for (const std::string& instance : request.instances)
        api.check(api.nvrtcAddNameExpression(program, instance.c_str()), "take the name " + instance);

    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), &std::string::c_str);
    Output output;
    const FileHook hook(HeaderServer(options, headers, files, output));
    const nvrtcResult result = api.nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());
    hook.rethrow();
    output.succeeded = result == NVRTC_SUCCESS;
    output.log = api.fetch<std::string>(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
    if (!output.succeeded) {
        if (output.log.empty())
            output.log = fmt::format("nvrtc: error: {}\n", api.nvrtcGetErrorString(result));
        return output;
    }
    output.ptx = withoutAliasesInPtx(api.fetch<std::string>(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX));
    output.cubin = api.fetch<Bytes>(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
    for (const std::string& instance : request.instances) {
        const char* symbol = nullptr;
        api.check(api.nvrtcGetLoweredName(program, instance.c_str(), &symbol), "name " + instance);
        output.instanceSymbols.emplace_back(symbol);
    }
    return output;
}

} // namespace kpad
