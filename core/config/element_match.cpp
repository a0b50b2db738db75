#include "core/config/element_match.h"

#include "core/base/error.h"

namespace kpad {
namespace {

using Kind = Field::Kind;

const Field& innermost(const Field& field) {
    const Field* inner = &field;
    while (inner->kind == Kind::Array)
        inner = &inner->target();
    return *inner;
}

/// PTX's types say how wide a thing is, and little else.
bool hasKnownType(const Field& element) {
    return element.size != 0 && !element.typeName.starts_with('.') &&
           (element.kind == Kind::Pointer || (element.kind != Kind::Union && element.uniformScalar()));
}

bool isPlainStruct(const Field& element) {
    return element.kind == Kind::Struct && !element.isVector;
}

} // namespace

ElementType storageTypeOf(const Field& element) {
    return innermost(element).kind == Kind::Pointer ? ElementType::U64
                                                    : element.uniformScalar().value_or(ElementType::U8);
}

ElementType typeForFile(const Field& element, const ArrayForm& stored) {
    const Field& inner = innermost(element);
    const ElementType wanted = storageTypeOf(element);
    if (!hasKnownType(inner) || (inner.kind == Kind::Struct && stored.type == ElementType::U8))
        return stored.type;
    // A struct whose fields have one type takes floats by value, and integers too where each stands for one field.
    const bool areFields = sizeOf(stored.type) != sizeOf(wanted) && stored.shape.size() > 1 &&
                           stored.shape.back() == inner.size / sizeOf(wanted);
    const bool areFloats = isFloating(stored.type) && isFloating(wanted);
    return isPlainStruct(inner) && !areFloats && !areFields ? stored.type : wanted;
}

void requireMatch(const PlannedBuffer& buffer, const Field& element, const std::string& typeName) {
    const Field& inner = innermost(element);
    const ElementType own = buffer.form.type;
    const ElementType wanted = storageTypeOf(element);
    if (buffer.passesAsBits || !hasKnownType(inner) || own == wanted)
        return;
    const bool areAlike = !isFloating(own) && !isFloating(wanted) && sizeOf(own) == sizeOf(wanted);
    const bool meansBits =
        isPlainStruct(inner) ? !isFloating(own) || !isFloating(wanted) : inner.isVector && own == ElementType::U8;
    if (!areAlike && !meansBits)
        throw badInput("The buffer {} holds {}, which does not suit {}. Change the buffer's type to {}, or give it "
                       "bits = true to pass its bytes as they are.",
                       buffer.name, traitsOf(own).name, typeName, traitsOf(wanted).name);
}

} // namespace kpad
