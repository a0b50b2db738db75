#include "core/compile/file_hook.h"

#include "core/base/error.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace kpad {
namespace {

std::mutex turns;
std::atomic<FileHook*> current;

template <class Type>
Type* at(std::uintptr_t address) {
    return reinterpret_cast<Type*>(address); // NOLINT(performance-no-int-to-ptr): ELF's tables hold addresses.
}

} // namespace

// A library calls each import through a slot that the loader fills, and that its relocations name.
void FileHook::install(const fs::path& library) {
    link_map* loaded = nullptr;
    void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_NOLOAD);
    if (!handle || ::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0)
        throw unavailable("{} is not loaded.", library.string());
    const auto entry = [&](Elf64_Sxword tag) -> std::uintptr_t {
        for (const Elf64_Dyn* each = loaded->l_ld; each->d_tag != DT_NULL; ++each)
            if (each->d_tag == tag)
                return each->d_un.d_val;
        return 0;
    };
    const auto pageBytes = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
    bool isHooked = false;
    for (const Elf64_Rela& import :
         std::span(at<const Elf64_Rela>(entry(DT_JMPREL)), entry(DT_PLTRELSZ) / sizeof(Elf64_Rela))) {
        const Elf64_Sym& symbol = at<const Elf64_Sym>(entry(DT_SYMTAB))[ELF64_R_SYM(import.r_info)];
        const std::string_view name = at<const char>(entry(DT_STRTAB)) + symbol.st_name;
        if (name != "fopen" && name != "fopen64")
            continue;
        const std::uintptr_t slot = loaded->l_addr + import.r_offset;
        if (::mprotect(at<void>(slot - slot % pageBytes), pageBytes, PROT_READ | PROT_WRITE) != 0)
            throw systemError(Status::Unavailable, "follow the files that NVRTC opens");
        *at<decltype(&open)>(slot) = &open;
        isHooked = true;
    }
    if (!isHooked)
        throw unavailable("{} opens headers in a way that Kernelpad cannot follow. Use another version of NVRTC.",
                          library.string());
}

FileHook::FileHook(Handler handler) : m_turn(turns), m_handler(std::move(handler)) {
    current = this;
}

FileHook::~FileHook() {
    current = nullptr;
}

void FileHook::rethrow() const {
    if (m_failure)
        std::rethrow_exception(m_failure);
}

std::FILE* FileHook::open(const char* path, const char* mode) noexcept {
    FileHook* hook = current;
    try {
        return hook ? hook->m_handler(path, mode) : std::fopen(path, mode);
    } catch (...) {
        hook->m_failure = std::current_exception();
        errno = EIO;
        return nullptr;
    }
}

std::FILE* openText(std::string_view text) {
    const Descriptor file(::memfd_create("header", MFD_CLOEXEC));
    const bool isReady = file && file.write(std::as_bytes(std::span(text))) && ::lseek(file.number(), 0, SEEK_SET) == 0;
    std::FILE* stream = isReady ? ::fdopen(::dup(file.number()), "r") : nullptr;
    if (!stream)
        throw systemError(Status::Unavailable, "hand a header to NVRTC");
    return stream;
}

} // namespace kpad
