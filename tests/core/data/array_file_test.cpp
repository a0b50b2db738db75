#include "core/data/array_file.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <cmath>

// The files in tests/data/arrays come from NumPy, safetensors and Pillow, by scripts/make-example-data.

namespace kpad::test {
namespace {

using namespace std::string_literals;
using Values = std::vector<double>;

Values valuesIn(const fs::path& reference, const ArraySpec& spec = {}) {
    const DataFile file(reference);
    const ArrayForm form{ElementType::F64, readArrayForm(file, spec).shape};
    Values values(form.count());
    readArray(file, spec, form, std::as_writable_bytes(std::span(values)));
    return values;
}

fs::path sample(const std::string& name) {
    return sourceFolder() / "tests/data/arrays" / name;
}

} // namespace

TEST_CASE("archives and pictures from other programs are read", "[files]") {
    CHECK(valuesIn(sample("pair.npz:columns")) == Values{1, 2, 3, 4, 5, 6});
    CHECK(valuesIn(sample("pair.npz"), {"halves"}) == Values{0.5, -1.5});
    CHECK(valuesIn(sample("pair.safetensors:layer.weight")) == Values{1, 2, 3, 4, 5, 6});
    CHECK(readArrayForm(DataFile(sample("pair.safetensors:bias"))).text() == "f16[2]");
    CHECK(valuesIn(sample("colours.png")) == Values{255, 0, 0, 0, 51, 255});
    CHECK(valuesIn(sample("colours.png"), {.type = ElementType::F64, .scalarsPerElement = 4}) ==
          Values{1, 0, 0, 1, 0, 0.2, 1, 1});
    CHECK(readArrayForm(DataFile(sample("colours.png")), {.shape = {1, 2}}).text() == "u8[1, 2]");
    CHECK(valuesIn(sample("deep.png")) == Values{1000, 65535});
    CHECK(valuesIn(sample("grey.jpg")) == Values(64, 128));
    CHECK_THROWS_WITH(valuesIn(sample("pair.npz")), says("columns, halves") && says("pair.npz:columns"));
    CHECK_THROWS_WITH(valuesIn(sample("pair.npz:halvs")), says("Did you mean 'halves'?"));
}

TEST_CASE("a file that is cut short is refused, wherever it is cut", "[files]") {
    const std::string name = GENERATE("pair.npz:halves", "pair.safetensors:bias", "colours.png", "grey.jpg");
    const DataFile original(sample(name));
    const std::string bytes = readFile(original.path, 1 << 20);
    const Sandbox sandbox;
    for (std::size_t length = 0; length + 4 < bytes.size(); length += 7) {
        CAPTURE(name, length);
        sandbox.write(original.path.filename(), bytes.substr(0, length));
        CHECK_THROWS_WITH(valuesIn(sandbox.path(name)), says("Could not read"));
    }
}

TEST_CASE("a header that claims more than its file holds is refused", "[files]") {
    const std::string header = R"({"a":{"dtype":"F32","shape":[1000000000],"data_offsets":[0,4000000000]}})";
    CHECK_THROWS_WITH(
        valuesIn(Sandbox().write("a.safetensors", static_cast<char>(header.size()) + std::string(7, '\0') + header)),
        says("cut short"));
    std::string picture = readFile(sample("colours.png"), 1 << 20);
    picture.replace(16, 8, "\0\0\x40\0\0\0\x40\0"s);
    CHECK_THROWS_WITH(valuesIn(Sandbox().write("a.png", picture)), says("claims 16384×16384 pixels"));
}

TEST_CASE("a table reads the same however a spreadsheet saves it", "[files]") {
    const std::string text = GENERATE(
        as<std::string>(), "1.5,-2\n1250,4\n", "\xef\xbb\xbfx,y\r\n1.5,-2\r\n1250,4",
        "Results, 3rd try\n\nx,y\n1.5,-2\n\n1250,4\n\n", "Messwerte;\n;\nx;y\n1,5;-2\n1.250,0;4\n",
        "1.5,-2\r\r\n1250,4\r\r\n",
        "Gr\xf6\xdf"
        "e,PM2.5\n1.5,-2\n1250,4",
        "2024 results\n1.5,-2\n1250,4", "sep=|\n1.5|-2\n1250|4\n", "\"x\",\"y\nin m\"\n\"1,5\",\"-2\"\n1250,4\n",
        "1.5,\u22122\n\"1,250\",4\n", "a\tb\t\n1,5\t-2\t\n1 250\t4\t\n", ",0,1\n0,1.5,-2\n1,1250,4\n",
        ",,\n,1.5,-2\n,1250,4\n", "# x y\n1.5e+00 -2.0e+00\n1.25e+03  4\n", "1.5, -2\r1250, 4\r",
        "\xff\xfe"
        "1\0.\0"
        "5\0\t\0-\0"
        "2\0\n\0"
        "1\0"
        "2\0"
        "5\0"
        "0\0\t\0"
        "4\0"s);
    CAPTURE(text);
    const Sandbox sandbox;
    CHECK(readArrayForm(DataFile(sandbox.write("a.csv", text))).text() == "f64[2, 2]");
    CHECK(valuesIn(sandbox.path("a.csv")) == Values{1.5, -2, 1250, 4});
}

TEST_CASE("a table that is damaged or ambiguous is refused with its cause", "[files]") {
    const auto [text, cause] =
        GENERATE(table<std::string, std::string>({{"x,y\n", "no row of numbers"},
                                                  {"1.5,2,3\n4,5\n", "line 2 has 2 values"},
                                                  {"1,,3\n4,5,6\n", "line 1, column 2 is empty"},
                                                  {"#N/A\n2\n", "'#N/A'"},
                                                  {"1.2.3\n2\n", "'1.2.3'"},
                                                  {"name,price\ntea,2\n", "a.csv:price"},
                                                  {"1,5\n2,25\n", "[2, 2] or [2]"},
                                                  {"\"1,250\",3\n\"2,500\",4\n", "decimals or thousands"},
                                                  {"1.5;2,5\n", "another decimal mark"},
                                                  {"1,\"2\n", "never ends"},
                                                  {"x;y\n1.000;2020\n25.000;2021\n", "line 2, the point in 1.000"},
                                                  {"x\n1.5\n\"\"\n3.5\n", "line 3 is empty"},
                                                  {"x\n1.5\n\n3.5\n", "line 3 is empty"},
                                                  {"a,b\n1,2\n,\n5,6\n", "line 3 is empty"},
                                                  {"a,b\n,\n1,2\n", "line 2 is empty"},
                                                  {"a\tb\n1\t2\n\t\n", "line 3 is empty"},
                                                  {"a,b\n,1\n,2\n", "line 2, column 1 is empty"},
                                                  {"a,b\n1,\n2,\n", "header names 2 columns"},
                                                  {"\u20131.5,\u20132.5\n3.5,4.5\n", "line 1, column 1"},
                                                  {"\x96"
                                                   "1.5\n3.5\n",
                                                   "line 1, column 1"},
                                                  {"$1.50,$2.50\n\n3.5,4.5\n", "line 1, column 1"},
                                                  {"0x10,0x20\n3.5,4.5\n", "line 1, column 1"},
                                                  {"O.5\n3.5\n", "line 1, column 1"},
                                                  {"a,b\nlost,lost\n3.5,4.5\n", "line 2, column 1"},
                                                  {"a,b\n?,\u2014\n3.5,4.5\n", "line 2, column 1"},
                                                  {"a,b\nerror,timeout\n3.5,4.5\n", "line 2, column 1"},
                                                  {"a,b\nNA\n3.5,4.5\n", "line 2, column 1"},
                                                  {"x\nerr\n3.5\n", "line 2, column 1"},
                                                  {"x\n\n3.5\n", "line 2 is empty"},
                                                  {"x\n12 kWh\n3\n", "'12 kWh'"},
                                                  {"x\n#NV\n3\n", "'#NV'"},
                                                  {"x\nabout 1.5\n3\n", "'about 1.5'"},
                                                  {"x,y\r\n,1\r\n2,3\r\n", "line 2, column 1 is empty"},
                                                  {"x,y\n1,1,250.5\n2,2,500.5\n3,4\n", "header names 2 columns"},
                                                  {"0,1,2\n0.5,1.5,2.5\n", "[1, 3] or [2, 3]"},
                                                  {"1e40\n", "does not fit in f32"}}));
    CHECK_THROWS_WITH(valuesIn(Sandbox().write("a.csv", text), {.type = ElementType::F32}), says(cause));
}

TEST_CASE("a shape or a column's name settles what a table means", "[files]") {
    const Sandbox sandbox;
    CHECK(valuesIn(sandbox.write("a.csv", "1,5\n2\n"), {.shape = {2}}) == Values{1.5, 2});
    CHECK(valuesIn(sandbox.write("a.csv", "1,5\n2,25\n"), {.shape = {2, 2}}) == Values{1, 5, 2, 25});
    CHECK(valuesIn(sandbox.write("a.csv", "name,price\ntea,2\nrice,3.5\n").string() + ":price") == Values{2, 3.5});
    CHECK(valuesIn(sandbox.write("a.txt", "# x y\n1 2\n3 4\n").string() + ":x") == Values{1, 3});
    CHECK(valuesIn(sandbox.write("a.tsv", "a\tb\n1\t5\t6\n2\t7\t8\n").string() + ":b") == Values{6, 8});
    CHECK(valuesIn(sandbox.write("a.csv", "value\n1 250,5\n2 500,25\n")) == Values{1250.5, 2500.25});
    CHECK(valuesIn(sandbox.write("a.csv", "x,y\n1,2\n,\n3,4\n,\n"), {.shape = {2, 2}}) == Values{1, 2, 3, 4});
    CHECK(valuesIn(sandbox.write("a.csv", "sep=;\nprice\n1,5\n3\n")) == Values{1.5, 3});
    CHECK(valuesIn(sandbox.write("a.csv", "t,v\n# s,m/s\n1,2\n3,4\n")) == Values{1, 2, 3, 4});
    CHECK(valuesIn(sandbox.write("a.csv", "2019,2020\n1.5,2.5\n").string() + ":2020") == Values{2.5});
    CHECK(valuesIn(sandbox.write("a.csv", "18446744073709551615\n1\n")) == Values{0x1p64, 1});
    CHECK(readArrayForm(DataFile(sandbox.write("a.csv", "1,2\n3,4\n5,6\n7,8")), {.shape = {2, 2, 2}}).shape.size() ==
          3);
    CHECK(valuesIn(sandbox.write("a.csv", "0,1\n0.5,1.5\n"), {.shape = {1, 2}}) == Values{0.5, 1.5});
}

TEST_CASE("a file in the other order is reshaped by rows, as NumPy would", "[files]") {
    const auto read = [](const Shape& shape, bool columnMajor, const fs::path& reference) {
        Values values(6);
        readArray(DataFile(reference), {}, {ElementType::F64, shape, columnMajor},
                  std::as_writable_bytes(std::span(values)));
        return values;
    };
    const Sandbox sandbox;
    CHECK(read({6}, false, sample("pair.npz:columns")) == Values{1, 2, 3, 4, 5, 6});
    CHECK(read({3, 2}, true, sandbox.write("a.csv", "1,2,3\n4,5,6\n")) == Values{1, 3, 5, 2, 4, 6});
    CHECK(read({6}, true, sandbox.path("a.csv")) == Values{1, 4, 2, 5, 3, 6});
}

TEST_CASE("what is saved in each format reads back", "[files]") {
    const std::string ending = GENERATE(".npy", ".npz", ".safetensors", ".csv", ".tsv", ".png");
    const Sandbox sandbox;
    const std::array<std::uint8_t, 6> byColumns{1, 4, 2, 5, 3, 6};
    writeArray(sandbox.path("a" + ending), "a", {ElementType::U8, {2, 3}, true}, std::as_bytes(std::span(byColumns)));
    CHECK(valuesIn(sandbox.path("a" + ending)) == Values{1, 2, 3, 4, 5, 6});
}

TEST_CASE("a picture is read as viewers show it", "[files]") {
    // Stored as 1 2 3 over 4 5 6. The rows below follow the EXIF standard's table of orientations.
    const auto [code, height, shown] = GENERATE(table<char, std::uint64_t, Values>({{1, 2, {1, 2, 3, 4, 5, 6}},
                                                                                    {2, 2, {3, 2, 1, 6, 5, 4}},
                                                                                    {3, 2, {6, 5, 4, 3, 2, 1}},
                                                                                    {4, 2, {4, 5, 6, 1, 2, 3}},
                                                                                    {5, 3, {1, 4, 2, 5, 3, 6}},
                                                                                    {6, 3, {4, 1, 5, 2, 6, 3}},
                                                                                    {7, 3, {6, 3, 5, 2, 4, 1}},
                                                                                    {8, 3, {3, 6, 2, 5, 1, 4}}}));
    const Sandbox sandbox;
    const std::array<std::uint8_t, 6> levels{40, 80, 120, 160, 200, 240};
    writeArray(sandbox.path("a.jpg"), "a", {ElementType::U8, {2, 3}}, std::as_bytes(std::span(levels)));
    const std::string exif = "\xff\xe1\0\x22"
                             "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s +
                             code + std::string(6, '\0');
    const fs::path file = sandbox.write("a.jpg", sandbox.read("a.jpg").insert(2, exif));
    const ArraySpec grey{.shape = {height, 6 / height}};
    CHECK(readArrayForm(DataFile(file), grey).shape == grey.shape);
    Values values = valuesIn(file, grey);
    std::ranges::for_each(values, [](double& value) { value = std::round(value / 40); });
    CHECK(values == shown);
}

TEST_CASE("a saved picture's values keep their meaning, or it is refused", "[files]") {
    using enum ElementType;
    const Sandbox sandbox;
    const auto saved = [&](ElementType type, const Values& values, const std::string& name, bool stretches = false) {
        const ArrayForm form{type, {1, values.size()}};
        Bytes elements(form.bytes());
        convertArray({F64, form.shape}, std::as_bytes(std::span(values)).data(), form, elements.data());
        writeArray(sandbox.path(name), "a", form, elements, {}, stretches);
        return valuesIn(sandbox.path(name));
    };
    CHECK(saved(F32, {-0.5, 0.2, 0.4, 1.5}, "a.png") == Values{0, 51, 102, 255});
    CHECK(saved(I32, {3, 200}, "a.png") == Values{3, 200});
    CHECK(readArrayForm(DataFile(sandbox.path("a.png"))).type == U8);
    CHECK(saved(I32, {3, 256, 65535}, "a.png") == Values{3, 256, 65535});
    CHECK(saved(I32, {-10, -8, 0}, "a.png", true) == Values{0, 51, 255});
    CHECK_THROWS_WITH(saved(I32, {-1, 3}, "b.png"), says("from -1 to 3"));
    CHECK_THROWS_WITH(saved(I32, {0, 65536}, "b.png"), says("65535"));
    CHECK_THROWS_WITH(saved(I32, {0, 256}, "b.jpg"), says("JPEG"));
    CHECK_THROWS_WITH(saved(F32, {0, NAN}, "b.png"), says("NaN"));
    CHECK_FALSE(fs::exists(sandbox.path("b.png")));
}

TEST_CASE("raw bytes take the buffer's type, and must be whole elements", "[files]") {
    const Sandbox sandbox;
    CHECK(valuesIn(sandbox.write("a.bin", "\1\0\0\1"s), {.type = ElementType::U16}) == Values{1, 256});
    CHECK_THROWS_WITH(valuesIn(sandbox.write("a.bin", "12345"), {.type = ElementType::F32}), says("5 bytes"));
    CHECK_THROWS_WITH(valuesIn(sandbox.path("a.bin")), says("no type"));
}

} // namespace kpad::test
