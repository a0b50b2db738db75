#include "app/gui/editor/lexers.h"

#include <Qsci/qsciabstractapis.h>
#include <Qsci/qscilexercpp.h>

namespace kpad::gui {
namespace {

constexpr const char* kKeywords =
    "alignas alignof asm auto bool break case catch char class concept const const_cast consteval constexpr constinit "
    "continue decltype default delete do double else enum explicit extern false final float for friend goto if inline "
    "int long mutable namespace new noexcept nullptr operator override private protected public reinterpret_cast "
    "requires return short signed sizeof static static_assert static_cast struct switch template this true typedef "
    "typename union unsigned using virtual void volatile while size_t "
    "__global__ __device__ __host__ __shared__ __constant__ __managed__ __restrict__ __forceinline__ __noinline__ "
    "__launch_bounds__ __grid_constant__ __cluster_dims__ __align__";

constexpr const char* kBuiltIns =
    "threadIdx blockIdx blockDim gridDim warpSize dim3 half half2 __half __half2 __nv_bfloat16 "
    "__syncthreads __syncthreads_count __syncthreads_and __syncthreads_or __syncwarp __threadfence __threadfence_block "
    "__threadfence_system __activemask __ballot_sync __all_sync __any_sync __match_any_sync __match_all_sync "
    "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __reduce_add_sync __reduce_min_sync __reduce_max_sync "
    "atomicAdd atomicSub atomicExch atomicMin atomicMax atomicInc atomicDec atomicCAS atomicAnd atomicOr atomicXor "
    "__ldg __popc __popcll __clz __clzll __ffs __brev __byte_perm __mul24 __mulhi __umulhi __dp4a __funnelshift_l "
    "__funnelshift_r __expf __logf __log2f __sinf __cosf __powf __fdividef __saturatef __fmaf_rn __fadd_rn __fmul_rn "
    "__float_as_int __float_as_uint __int_as_float __uint_as_float __float2int_rn __float2half __half2float "
    "__float2bfloat16 __bfloat162float __hadd __hmul __hfma __hadd2 __hmul2 __hfma2 __nanosleep __trap clock64 "
    "sqrtf rsqrtf cbrtf expf exp2f logf log2f log10f powf sinf cosf tanf sincosf asinf acosf atanf atan2f tanhf erff "
    "fabsf fminf fmaxf fmaf fmodf floorf ceilf roundf rintf truncf hypotf copysignf isnan isinf min max abs "
    "printf assert malloc free memcpy memset";

const QByteArray& builtIns() {
    static const QByteArray words = [] {
        QByteArray all = kBuiltIns;
        for (const char* scalar :
             {"char", "uchar", "short", "ushort", "int", "uint", "longlong", "ulonglong", "float", "double"})
            for (const char width : {'2', '3', '4'})
                all += QByteArray(" ") + scalar + width + " make_" + scalar + width;
        return all;
    }();
    return words;
}

class CudaCompletions : public QsciAbstractAPIs {
public:
    using QsciAbstractAPIs::QsciAbstractAPIs;

    void updateAutoCompletionList(const QStringList& context, QStringList& list) override {
        static const QStringList words = QString(builtIns() + ' ' + kKeywords).split(' ');
        static const QStringList vectors{"threadIdx", "blockIdx", "blockDim", "gridDim"};
        if (context.isEmpty())
            return;
        const bool isMember = context.size() > 1;
        if (isMember && !vectors.contains(context[context.size() - 2]))
            return;
        for (const QString& word : isMember ? QStringList{"x", "y", "z"} : words)
            if (word.startsWith(context.last()))
                list << word;
    }

    QStringList callTips(const QStringList& /*context*/, int /*commas*/, QsciScintilla::CallTipsStyle /*style*/,
                         QList<int>& /*shifts*/) override {
        return {};
    }
};

class CudaLexer : public QsciLexerCPP {
public:
    explicit CudaLexer(QObject* parent) : QsciLexerCPP(parent) { new CudaCompletions(this); }

    const char* keywords(int set) const override {
        return set == 1 ? kKeywords : set == 2 ? builtIns().constData() : nullptr;
    }

    void refreshProperties() override {
        QsciLexerCPP::refreshProperties();
        // The lexer knows neither the launch file's defines nor NVRTC's, so it would grey out the wrong branches.
        emit propertyChanged("lexer.cpp.track.preprocessor", "0");
    }
};

} // namespace

QsciLexer* makeCudaLexer(QObject* parent) {
    return new CudaLexer(parent);
}

void colourCuda(QsciLexer& lexer, const Theme& colours) {
    using Cpp = QsciLexerCPP;
    for (const int style : {Cpp::Comment, Cpp::CommentLine, Cpp::CommentDoc, Cpp::CommentLineDoc,
                            Cpp::CommentDocKeyword, Cpp::CommentDocKeywordError, Cpp::PreProcessorComment})
        lexer.setColor(colours.faint, style);
    for (const int style : {Cpp::DoubleQuotedString, Cpp::SingleQuotedString, Cpp::RawString, Cpp::UnclosedString})
        lexer.setColor(colours.string, style);
    lexer.setColor(colours.keyword, Cpp::Keyword);
    lexer.setColor(colours.builtIn, Cpp::KeywordSet2);
    lexer.setColor(colours.number, Cpp::Number);
    lexer.setColor(colours.warning, Cpp::PreProcessor);
}

} // namespace kpad::gui
