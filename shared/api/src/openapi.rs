//! What every operation in the OpenAPI document shares.

use crawler_contract::ApiError;
use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema, openapi::OpenApi};

pub(crate) fn complete(document: OpenApi) -> Value {
    let mut document = json!(document);
    document["info"] = json!({"title": "MUSTIT seller crawler", "version": "1", "license": {"name": "MIT"}});
    document["components"]["securitySchemes"] = json!({"key": {"type": "http", "scheme": "bearer"}});
    let mut schemas = vec![(ApiError::name().into(), ApiError::schema())];
    ApiError::schemas(&mut schemas);
    for (name, schema) in schemas {
        document["components"]["schemas"][name] = json!(schema);
    }
    let paths = document["paths"].as_object_mut().into_iter().flatten().filter(|(path, _)| path.starts_with("/v1"));
    for (_, operation) in paths.filter_map(|(_, methods)| methods.as_object_mut()).flatten() {
        operation["security"] = json!([{"key": []}]);
        if let Some(body) = operation.get_mut("requestBody") {
            leave_out_null(body);
        }
        operation["responses"]["default"] = json!({
            "description": "400 or 422 for bad input, 401 without a key, 403 beyond its role, 404, 409 for a duplicate or an illegal \
                transition, 413, or 503 when the database does not answer",
            "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/ApiError"}}},
        });
    }
    document
}

/// An optional body may be left out, but it may not be `null`.
fn leave_out_null(body: &mut Value) {
    let schema = &mut body["content"]["application/json"]["schema"];
    if let Some(object) =
        schema["oneOf"].as_array().and_then(|choices| choices.iter().find(|choice| choice["type"] != "null"))
    {
        *schema = object.clone();
    }
}
