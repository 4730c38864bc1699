//! Schemas that utoipa's attributes cannot express.

use utoipa::openapi::{ArrayBuilder, ObjectBuilder, Type, schema::SchemaType};

pub(crate) fn nullable_list(item: ObjectBuilder) -> ArrayBuilder {
    ArrayBuilder::new().schema_type(SchemaType::from_iter([Type::Array, Type::Null])).items(item)
}

pub(crate) fn text_like(pattern: &str) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(Type::String).pattern(Some(pattern))
}

pub(crate) fn seller_id() -> ObjectBuilder {
    text_like("^[A-Za-z0-9._-]{1,49}$")
}
