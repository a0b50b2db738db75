#include "core/data/array_file.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& dictionary, const std::string& data) {
    return "\x93NUMPY\x01\x00"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + data;
}

std::vector<std::int32_t> readAsRows(const fs::path& path) {
    std::vector<std::int32_t> values(6);
    readArray(DataFile(path), {}, {ElementType::I32, {2, 3}}, std::as_writable_bytes(std::span(values)));
    return values;
}

} // namespace

TEST_CASE("a .npy reads the same in either order and either endianness", "[npy]") {
    const auto stored =
        GENERATE(npy("{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }", "\1\2\3\4\5\6"),
                 npy("{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }", "\1\4\2\5\3\6"),
                 npy(R"({"shape":(2L,3L),"fortran_order":False,"descr":">i2"})", "\0\1\0\2\0\3\0\4\0\5\0\6"s),
                 npy("{'descr': '<u2', 'fortran_order': False, 'shape': (6,), }\n", "\1\0\2\0\3\0\4\0\5\0\6\0"s));
    CHECK(readAsRows(Sandbox().write("a.npy", stored)) == std::vector{1, 2, 3, 4, 5, 6});
}

TEST_CASE("a written .npy has the header that NumPy writes", "[npy]") {
    const Sandbox sandbox;
    const std::vector<float> values{1, 2, 3};
    writeArray(sandbox.path("a.npy"), "a", {ElementType::F32, {3}}, std::as_bytes(std::span(values)));
    const std::string stored = sandbox.read("a.npy");
    CHECK(stored.starts_with("\x93NUMPY\x01\x00\x76\x00{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }  "s));
    CHECK(stored.substr(127) == "\n\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40"s);
}

TEST_CASE("a damaged .npy is refused with its cause", "[npy]") {
    const auto [stored, cause] = GENERATE(table<std::string, std::string>(
        {{"", "does not start as a .npy"},
         {"PK\3\4 and some more", ".npz archive"},
         {npy("{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000,), }", "abcd"), "cut short"},
         {npy("{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296), }", ""),
          "larger than the limit"},
         {npy("{'descr': '<c8', 'fortran_order': False, 'shape': (1,), }", "12345678"), "<c8"},
         {npy("{'descr': '<f4', 'fortran_order': False, 'shape': (-1,), }", ""), "shape is damaged"},
         {npy("{'descr': '<f4', 'shape': (1,), }", "1234"), "no fortran_order"}}));
    CHECK_THROWS_WITH(readArrayForm(DataFile(Sandbox().write("bad.npy", stored))), says(cause) && says("bad.npy"));
}

} // namespace kpad::test
