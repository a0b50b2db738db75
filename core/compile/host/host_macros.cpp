#include "core/compile/host/host_macros.h"

#include "core/base/text.h"

namespace kpad::host {
namespace {

constexpr std::pair<const char*, const char*> kByHeader[] = {
    {"", "__NVCC__ __GNUC__=12 __GNUC_MINOR__=2 __GNUG__=12 __x86_64__ __BYTE_ORDER__=1234 __WORDSIZE=64 "
         "__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __SIZEOF_POINTER__=8 __SIZEOF_LONG__=8 CHAR_BIT=8 "
         "CHAR_MIN=-128 CHAR_MAX=127 SCHAR_MIN=-128 SCHAR_MAX=127 UCHAR_MAX=255 SHRT_MIN=-32768 SHRT_MAX=32767 "
         "USHRT_MAX=65535 INT_MIN=-2147483648 INT_MAX=2147483647 UINT_MAX=4294967295U INT32_MAX=2147483647 "
         "UINT32_MAX=4294967295U LONG_MAX=9223372036854775807L LLONG_MAX=9223372036854775807L "
         "INT64_MAX=9223372036854775807L INTPTR_MAX=9223372036854775807L ULONG_MAX=18446744073709551615UL "
         "ULLONG_MAX=18446744073709551615UL UINT64_MAX=18446744073709551615UL UINTPTR_MAX=18446744073709551615UL "
         "SIZE_MAX=18446744073709551615UL INT32_C INT64_C UINT32_C UINT64_C RAND_MAX=2147483647 EXIT_SUCCESS=0 "
         "EXIT_FAILURE CLOCKS_PER_SEC=1000000 offsetof INFINITY NAN HUGE_VAL HUGE_VALF MAXFLOAT M_PI M_PI_2 M_PI_4 "
         "M_1_PI M_2_PI M_2_SQRTPI M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_SQRT2 M_SQRT1_2"},
    {"float", "FLT_MAX FLT_MIN FLT_EPSILON FLT_TRUE_MIN FLT_MANT_DIG=24 FLT_DIG=6 FLT_RADIX=2 FLT_MAX_EXP=128 "
              "FLT_MIN_EXP=-125 DBL_MAX DBL_MIN DBL_EPSILON DBL_TRUE_MIN DBL_MANT_DIG=53 DBL_DIG=15 DBL_MAX_EXP=1024 "
              "DBL_MIN_EXP=-1021"},
    {"inttypes", "PRId32 PRIi32 PRIu32 PRIx32 PRIX32 PRId64 PRIi64 PRIu64 PRIx64 PRIX64 PRIdPTR PRIuPTR PRIxPTR"}};

} // namespace

const std::map<std::string, HostMacro, std::less<>>& hostMacroTable() {
    static const auto table = [] {
        std::map<std::string, HostMacro, std::less<>> macros;
        for (const auto& [header, definitions] : kByHeader)
            for (const std::string_view definition : split(definitions, ' ')) {
                const auto parts = split(definition, '=');
                macros[std::string(parts[0])] = {std::string(parts.size() > 1 ? parts[1] : "1"), header};
            }
        return macros;
    }();
    return table;
}

} // namespace kpad::host
