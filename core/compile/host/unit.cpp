#include "core/compile/host/unit.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/host/host_macros.h"
#include "core/compile/host/macros.h"
#include "core/gpu/architecture.h"

namespace kpad::host {
namespace {

constexpr int kMaxIncludeDepth = 100;
constexpr std::size_t kMaxIncludes = 20'000;

/// CUTLASS knows NVRTC and is left unread, like the toolkit, but its users mark their own functions with its macros.
constexpr std::string_view kCutlassMacros = R"(
#define CUTLASS_DEVICE __device__
#define CUTE_DEVICE __device__
#define CUTLASS_HOST_DEVICE __device__
#define CUTE_HOST_DEVICE __device__
#define CUTLASS_GLOBAL __global__
)";

std::string compilerMacros(const CompileRequest& request, const Environment& environment) {
    const Architecture architecture = Architecture::parse(request.architecture);
    const auto [major, minor] = environment.compilerVersion;
    std::string text =
        fmt::format("#define __CUDACC__ 1\n#define __CUDACC_RTC__ 1\n#define __CUDA_ARCH__ {0}0\n"
                    "#define __CUDA_ARCH_LIST__ {0}0\n#define __CUDACC_VER_MAJOR__ {1}\n"
                    "#define __CUDACC_VER_MINOR__ {2}\n#define CUDART_VERSION {3}\n#define __LP64__ 1\n"
                    "#define __cplusplus 201703L\n#define __CUDA_RUNTIME_H__\n#define __DRIVER_TYPES_H__\n",
                    architecture.number, major, minor, 1000 * major + 10 * minor);
    if (!architecture.suffix.empty())
        text += fmt::format("#define __CUDA_ARCH_FEAT_SM{}_ALL 1\n", architecture.number);
    for (const std::string& option : request.options) {
        const std::string value = option.substr(option.find('=') + 1);
        const auto equals = value.find('=');
        if (option.starts_with("--define-macro="))
            text += fmt::format("#define {} {}\n", value.substr(0, equals),
                                equals == std::string::npos ? "1" : value.substr(equals + 1));
        else if (option.starts_with("--undefine-macro="))
            text += fmt::format("#undef {}\n", value);
        else if (option.starts_with("--std=c++"))
            text += fmt::format("#define __cplusplus 20{}{}L\n", value.substr(3),
                                value == "c++17" || value == "c++11" ? "03" : "02");
        else if (option == "--device-debug")
            text += "#define __CUDACC_DEBUG__ 1\n";
        else if (option == "--relocatable-device-code=true")
            text += "#define __CUDACC_RDC__ 1\n";
    }
    return text;
}

class Preprocessor {
public:
    Preprocessor(const CompileRequest& request, HeaderFiles& files, const Environment& environment)
        : m_files(files), m_environment(environment), m_macros(m_unit.texts, m_unit.macroUses) {
        m_unit.files.push_back({request.path, m_unit.texts.emplace_back(request.source)});
        m_folders.push_back(fs::path(request.path).parent_path());
        read(m_unit.texts.emplace_back(environment.hostMacros() + compilerMacros(request, environment)), 0);
        for (const std::string& option : request.options)
            if (option.starts_with("--include-path="))
                m_folders.emplace_back(option.substr(option.find('=') + 1));
        for (const std::string& option : request.options)
            if (option.starts_with("--pre-include="))
                include(option.substr(option.find('=') + 1), true, {});
        read(m_unit.files[0].text, 0);
    }

    Unit take() { return std::move(m_unit); }

private:
    struct Condition {
        bool isActive;
        bool isSettled;
        bool isRead; ///< Whether what is around it is active.
        std::uint32_t chainStart;
        std::uint32_t branchStart;
        std::string doubtedName;
    };

    void read(std::string_view text, std::uint32_t file) {
        const Tokens tokens = tokenize(text, file);
        std::vector<Condition> conditions;
        // Expansion waits for a directive that could change it, as a macro's arguments may run across an #if.
        Tokens waiting;
        for (std::size_t at = 0; at < tokens.size();) {
            const std::size_t start = at++;
            while (at < tokens.size() && !tokens[at].startsLine)
                ++at;
            const TokenSpan line = TokenSpan(tokens).subspan(start, at - start);
            const bool isDirective = line[0] == "#" && line.size() > 1;
            if ((isDirective && followCondition(line.subspan(1), conditions, file)) ||
                (!conditions.empty() && !conditions.back().isActive))
                continue;
            const Extent extent{file, line.front().extent.begin, line.back().extent.end};
            if (line[0] != "#") {
                waiting.insert(waiting.end(), line.begin(), line.end());
            } else if (isDirective && line[1] == "pragma" && line.back() != "once") {
                waiting.push_back({.text = "#pragma", .kind = Token::Kind::Pragma, .extent = extent});
            } else if (isDirective) {
                m_macros.expand(std::exchange(waiting, {}), m_unit.tokens);
                obey(line[1], line.subspan(2), extent);
            }
        }
        m_macros.expand(waiting, m_unit.tokens);
    }

    bool isHostsMacro(std::string_view name) const {
        const auto found = hostMacroTable().find(name);
        if (found == hostMacroTable().end() || m_macros.has(name) || m_undefined.contains(name))
            return false;
        const std::string& header = found->second.header;
        return header.empty() || std::ranges::any_of(m_unit.includes, [&](const Unit::Include& include) {
                   return include.name == header + ".h" || include.name == "c" + header;
               });
    }

    /// To define the host's macros would mislead the toolkit's own headers, so a condition is made to test a copy.
    Tokens withHostMacros(TokenSpan condition) {
        Tokens result(condition.begin(), condition.end());
        for (Token& token : result)
            if (isHostsMacro(token.text))
                token.text = m_unit.renamed[token.extent] =
                    m_unit.texts.emplace_back(fmt::format("__kpad_{}", token.text));
        return result;
    }

    bool followCondition(TokenSpan line, std::vector<Condition>& conditions, std::uint32_t file) {
        const Token& word = line[0];
        const bool opens = word.isOneOf({"if", "ifdef", "ifndef"});
        if (!opens && (conditions.empty() || !word.isOneOf({"elif", "else", "endif"})))
            return false;
        const std::uint32_t here = word.extent.begin;
        if (opens) {
            const bool isRead = conditions.empty() || conditions.back().isActive;
            conditions.push_back({false, !isRead, isRead, here, here});
        }
        Condition& open = conditions.back();
        if (!opens && open.isRead && !open.isActive)
            m_unit.skipped.push_back({{file, open.branchStart, here}, open.chainStart});
        if (word == "endif") {
            if (!open.doubtedName.empty())
                m_unit.doubts.push_back({open.doubtedName, {file, open.chainStart, word.extent.end}});
            conditions.pop_back();
            return true;
        }
        const auto holds = [&] {
            if (const auto seen = m_environment.takenBranches.find({m_unit.files[file].path, open.chainStart});
                seen != m_environment.takenBranches.end())
                return seen->second == here;
            const Tokens condition = withHostMacros(line.subspan(1));
            return word == "else" || (word.text.ends_with("if")
                                          ? isTrue(condition, file)
                                          : (!condition.empty() && isDefined(condition[0].text)) == (word == "ifdef"));
        };
        open.branchStart = here;
        open.isActive = !open.isSettled && holds();
        open.isSettled = open.isSettled || open.isActive;
        if (!m_doubtedName.empty())
            open.doubtedName = std::exchange(m_doubtedName, {});
        return true;
    }

    /// A name with a leading underscore is the compiler's to define, and one that was undefined is meant to be.
    bool isDefined(std::string_view name) {
        if (m_isHeaderMissing && !m_macros.has(name) && !name.starts_with('_') && !m_undefined.contains(name))
            m_doubtedName = name;
        return m_macros.has(name);
    }

    bool hasHeader(const std::string& name, Extent test) {
        const std::string path = locate(name, true, test.file);
        if (!path.empty())
            m_unit.includes.push_back({Unit::Include::Kind::Tested, path, test});
        return !path.empty() || m_files.isInToolkit(name);
    }

    bool isTrue(TokenSpan condition, std::uint32_t file) {
        const auto truth = [](bool value) { return Token{value ? "1" : "0", Token::Kind::Number}; };
        Tokens plain;
        for (std::size_t i = 0; i < condition.size(); ++i) {
            const bool isCall = i + 1 < condition.size() && condition[i + 1] == "(";
            if (i + 1 == condition.size() || !condition[i].isOneOf({"defined", "__has_include"})) {
                plain.push_back(condition[i]);
                continue;
            }
            const std::string operand = spell(isCall ? inside(condition, i + 1) : condition.subspan(i + 1, 1));
            const std::string header = operand.size() > 2 ? operand.substr(1, operand.size() - 2) : "";
            const std::size_t last = isCall ? skipBrackets(condition, i + 1) - 1 : i + 1;
            plain.push_back(truth(condition[i] == "defined" ? isDefined(operand)
                                                            : hasHeader(header, {file, condition[i].extent.begin,
                                                                                 condition[last].extent.end})));
            i = last;
        }
        Tokens expanded;
        m_macros.expand(plain, expanded);
        const auto value = evaluateConstant(expanded, [this](const std::string& name) {
            isDefined(name);
            return Number();
        });
        return value && value->real() != 0;
    }

    void obey(const Token& word, TokenSpan rest, Extent directive) {
        if (rest.empty())
            return;
        if (word == "define") {
            m_macros.define(rest);
        } else if (word == "undef") {
            m_macros.undefine(rest[0].text);
            m_undefined.insert(rest[0].text);
        } else if (word == "pragma") {
            m_readOnce.insert(m_unit.files[directive.file].path);
        } else if (word == "include") {
            Tokens expanded;
            if (rest[0].isName())
                m_macros.expand(rest, expanded);
            const std::string name = spell(rest[0].isName() ? expanded : rest);
            if (const auto end = name.find(name.starts_with('<') ? '>' : '"', 1); end != std::string::npos)
                include(name.substr(1, end - 1), name[0] == '"', directive);
        }
    }

    std::string locate(const std::string& name, bool isQuoted, std::uint32_t from) const {
        if (const fs::path beside = fs::path(m_unit.files[from].path).parent_path() / name;
            isQuoted && m_files.read(beside))
            return tidyPath(beside);
        const auto folder =
            std::ranges::find_if(m_folders, [&](const fs::path& each) { return m_files.read(each / name); });
        return folder == m_folders.end() ? "" : tidyPath(*folder / name);
    }

    void include(const std::string& name, bool isQuoted, Extent directive) {
        using Kind = Unit::Include::Kind;
        if (m_depth >= kMaxIncludeDepth || m_unit.includes.size() >= kMaxIncludes)
            throw badInput("There are more than {} includes, or they are nested {} deep.", kMaxIncludes,
                           kMaxIncludeDepth);
        const std::string path = locate(name, isQuoted, directive.file);
        // An include path may lead to PyTorch's own headers, which are no use to NVRTC.
        const bool isUsers = !path.empty() && (name.find('/') == std::string::npos || !isHostOnlyHeader(name));
        const bool isCutlass = name.starts_with("cutlass/") || name.starts_with("cute/");
        m_unit.includesCutlass = m_unit.includesCutlass || isCutlass;
        if (!isUsers && isHostOnlyHeader(name)) {
            m_unit.includes.push_back({Kind::HostOnly, name, directive});
        } else if (path.empty() && !m_files.isInToolkit(name)) {
            m_unit.includes.push_back({Kind::Missing, name, directive});
            // The helpers of NVIDIA's samples are often left behind, and configure nothing.
            m_isHeaderMissing = m_isHeaderMissing || !fs::path(name).filename().string().starts_with("helper_");
        } else if (isCutlass) {
            read(kCutlassMacros, 0);
        } else if (isUsers && (isQuoted || !m_files.isInToolkit(name))) {
            m_unit.includes.push_back({Kind::Local, path, directive});
            readHeader(path);
        }
    }

    void readHeader(const std::string& path) {
        if (m_readOnce.contains(path))
            return;
        const auto file =
            static_cast<std::uint32_t>(std::ranges::find(m_unit.files, path, &Unit::File::path) - m_unit.files.begin());
        if (const std::string* text = m_files.read(path); file == m_unit.files.size())
            m_unit.files.push_back({path, text ? std::string_view(*text) : ""});
        ++m_depth;
        read(m_unit.files[file].text, file);
        --m_depth;
    }

    HeaderFiles& m_files;
    const Environment& m_environment;
    Unit m_unit;
    Macros m_macros;
    std::vector<fs::path> m_folders;
    std::set<std::string> m_readOnce;
    std::set<std::string_view> m_undefined;
    std::string m_doubtedName; ///< In the condition that is being read.
    bool m_isHeaderMissing = false;
    int m_depth = 0;
};

} // namespace

int Unit::lineOf(std::uint32_t file, std::uint32_t offset) const {
    return static_cast<int>(std::ranges::count(files[file].text.substr(0, offset), '\n')) + 1;
}

std::string Environment::hostMacros() const {
    std::string text = fmt::format("#define __linux__ 1\n#define __unix__ 1\n#define CUDA_VERSION {}\n",
                                   1000 * compilerVersion.first + 10 * compilerVersion.second);
    for (const auto& [name, macro] : hostMacroTable())
        text += fmt::format("#define __kpad_{} {}\n", name, macro.value);
    return text;
}

Unit preprocess(const CompileRequest& request, HeaderFiles& files, const Environment& environment) {
    return Preprocessor(request, files, environment).take();
}

bool isHostOnlyHeader(std::string_view name) {
    static const std::vector<std::string> kNames = splitWords(
        "assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h malloc.h math.h memory.h "
        "setjmp.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h time.h wchar.h "
        "dirent.h dlfcn.h fcntl.h getopt.h libgen.h omp.h pthread.h sched.h unistd.h windows.h mpi.h Python.h "
        "algorithm any array atomic barrier bit bitset cassert cctype cerrno cfenv cfloat charconv chrono cinttypes "
        "climits clocale cmath codecvt compare complex concepts condition_variable csignal cstdarg cstdbool cstddef "
        "cstdint cstdio cstdlib cstring ctime cwchar deque exception execution filesystem format forward_list fstream "
        "functional future initializer_list iomanip ios iosfwd iostream istream iterator limits list locale map "
        "memory mutex new numbers numeric optional ostream queue random ranges ratio regex set shared_mutex "
        "source_location span sstream stack stdexcept streambuf string string_view system_error thread tuple "
        "type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector version "
        "cuda.h curand.h nvrtc.h nvml.h cub/cub.cuh cub/util_allocator.cuh cub/util_device.cuh channel_descriptor.h "
        "driver_functions.h device_functions.h math_functions.h texture_fetch_functions.h cuda_texture_types.h "
        "cuda_occupancy.h cuda_profiler_api.h cudaProfiler.h cudaTypedefs.h curand_mtgp32_host.h");
    static const std::vector<std::string> kBeginnings = splitWords(
        "sys/ bits/ linux/ thrust/ torch/ ATen/ c10/ pybind11/ cub/device/ cutlass/util/ cublas cudnn cufft cusolver "
        "cusparse cupti nccl npp nvjpeg nvtx nvToolsExt nvJitLink cudaGL cudaEGL cuda_gl_ cuda_egl_ GL/ GLES GLUT/ "
        "GLFW/ EGL/ "
        "X11/ opencv2/");
    return contains(kNames, name) ||
           std::ranges::any_of(kBeginnings, [&](const std::string& each) { return name.starts_with(each); });
}

} // namespace kpad::host
