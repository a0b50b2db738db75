#include "core/compile/adapted_headers.h"

#include "core/base/basics.h"
#include "core/base/text.h"
#include "core/compile/host/tokens.h"
#include "core/platform/text_file.h"

#include <fmt/format.h>

#include <set>

namespace kpad {
namespace {

constexpr const char* kOwnHeader = "linux-integers";
constexpr const char* kCutlassHeader = "cutlass/floating_point_nvrtc.h";
constexpr std::string_view kIncludePath = "--include-path=";

constexpr const char* kToolkitHeaders[] = {"cuda/std/cstdint",        "cuda/std/__cuda/cstdint_prelude.h",
                                           "cuda/std/climits",        "cuda/std/__cuda/climits_prelude.h",
                                           "cuda_pipeline_helpers.h", "cuda_awbarrier_helpers.h"};

struct Width {
    const char* type;
    const char* max;
    const char* unsignedMax;
    const char* suffix;
    const char* unsignedSuffix;
};

constexpr Width k8{"char", "127", "255", "", ""};
constexpr Width k16{"short", "32767", "65535", "", ""};
constexpr Width k32{"int", "2147483647", "4294967295U", "", " ## U"};
constexpr Width k64{"long", "9223372036854775807L", "18446744073709551615UL", " ## L", " ## UL"};

constexpr std::pair<const char*, Width> kIntegers[] = {
    {"INT8", k8},         {"INT16", k16},       {"INT32", k32},       {"INT64", k64},    {"INT_LEAST8", k8},
    {"INT_LEAST16", k16}, {"INT_LEAST32", k32}, {"INT_LEAST64", k64}, {"INT_FAST8", k8}, {"INT_FAST16", k64},
    {"INT_FAST32", k64},  {"INT_FAST64", k64},  {"INTPTR", k64},      {"INTMAX", k64}};

/// As glibc has them on 64-bit machines.
std::string linuxDefinitions() {
    std::string text = "#define LONG_MAX INT64_MAX\n#define ULONG_MAX UINT64_MAX\n#define SIZE_MAX UINT64_MAX\n"
                       "#define PTRDIFF_MIN INT64_MIN\n#define PTRDIFF_MAX INT64_MAX\n"
                       "#define ULLONG_MAX 18446744073709551615ULL\n";
    for (const auto& [name, width] : kIntegers) {
        text += fmt::format("typedef signed {0} {1}_t;\ntypedef unsigned {0} u{1}_t;\n", width.type, lowerCase(name));
        text += fmt::format("#define {0}_MIN (-{1} - 1)\n#define {0}_MAX {1}\n#define U{0}_MAX {2}\n", name, width.max,
                            width.unsignedMax);
        text +=
            fmt::format("#define {0}_C(c) c{1}\n#define U{0}_C(c) c{2}\n", name, width.suffix, width.unsignedSuffix);
    }
    return text;
}

/// The type or macro that a line defines, if any.
std::string_view nameDefinedBy(std::string_view line) {
    line = trim(line);
    if (!line.starts_with('#') && !line.starts_with("typedef") && !line.starts_with("using"))
        return {};
    const host::Tokens tokens = host::tokenize(line);
    if (tokens.size() < 4)
        return {};
    if (tokens[0] == "typedef")
        return tokens[tokens.size() - 2].text;
    return tokens[1] == "define" ? tokens[2].text : tokens[2] == "=" ? tokens[1].text : "";
}

/// Empty unless the compiler would take the header from the toolkit. The user's own files are not for us to read.
fs::path findHeader(std::string_view name, const Toolkit& toolkit, const std::vector<std::string>& options) {
    for (const std::string& option : options) {
        const std::string folder = option.starts_with(kIncludePath) ? option.substr(kIncludePath.size()) : "";
        if (!folder.empty() && isFile(fs::path(folder) / name))
            return contains(toolkit.includeFolders, fs::weakly_canonical(folder).string()) ||
                           contains(toolkit.includeFolders, folder)
                       ? fs::path(folder) / name
                       : fs::path();
    }
    return {};
}

} // namespace

std::map<std::string, std::string> adaptedHeaders(const Toolkit& toolkit, const std::vector<std::string>& options) {
    static const std::string kDefinitions = linuxDefinitions();
    std::set<std::string_view> names;
    for (const std::string_view line : split(kDefinitions, '\n'))
        names.insert(nameDefinedBy(line));
    names.erase("");

    std::map<std::string, std::string> headers{
        {kOwnHeader, fmt::format("#ifndef __kpad_integers\n#define __kpad_integers\n{}#endif\n", kDefinitions)}};
    for (const std::string_view name : kToolkitHeaders) {
        const fs::path path = findHeader(name, toolkit, options);
        const std::string original = path.empty() ? "" : readTextFile(path).text;
        // The copies would clash with a libcu++ that is the user's own, or that includes its parts by relative paths,
        // as it does up to CUDA 12.5.
        if (name == kToolkitHeaders[0] && (path.empty() || original.find("#include \"") != std::string::npos))
            return {};
        std::string copy;
        bool definesAny = false;
        for (const std::string_view line : split(original, '\n')) {
            const bool defines =
                names.contains(nameDefinedBy(line)) || line.starts_with("_LIBCUDACXX_ADDITIONAL_INTS(");
            definesAny = definesAny || defines;
            copy.append(defines ? "" : line) += '\n';
        }
        // With its own path, the copy is still known for the toolkit's code and not the user's.
        if (definesAny)
            headers[std::string(name)] =
                fmt::format("#include <{}>\n#line 1 {:?}\n{}", kOwnHeader, path.string(), copy);
    }
    // CUTLASS names enumerators after macros that libcu++ may have defined, and then defines those again.
    if (const fs::path path = findHeader(kCutlassHeader, toolkit, options); !path.empty())
        headers[kCutlassHeader] =
            fmt::format("#ifndef __kpad_fp\n#define __kpad_fp\n#include <cutlass/platform/platform.h>\n#undef "
                        "FP_NAN\n#undef FP_INFINITE\n#undef FP_ZERO\n"
                        "#undef FP_SUBNORMAL\n#undef FP_NORMAL\n#line 1 {:?}\n{}\n#endif\n",
                        path.string(), readTextFile(path).text);
    return headers;
}

} // namespace kpad
