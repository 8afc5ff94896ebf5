//! Input schemas in the plain form that every client accepts: no references, unions, null types or formats.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

/// Other spellings of an enum's values, as `#[schemars(extend("x-aliases" = {"W": "WARNING"}))]`. Clients never see it.
pub const ALIASES: &str = "x-aliases";

/// Marks text that holds JSON, and so may arrive as an object too: Gemini refuses an object with no listed properties.
pub const JSON_TEXT: &str = "x-json";

pub fn flat(describe: fn(&mut SchemaGenerator) -> Schema) -> JsonObject {
    let mut generator =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = std::mem::take(describe(&mut generator).ensure_object());
    visit(&mut schema, simplify);
    schema.shift_remove("description");
    schema.entry("properties").or_insert(json!({}));
    schema
}

pub fn published(schema: &JsonObject) -> JsonObject {
    let mut schema = schema.clone();
    visit(&mut schema, |schema| schema.retain(|key, _| key != ALIASES && key != JSON_TEXT));
    schema
}

fn visit(schema: &mut JsonObject, change: fn(&mut JsonObject)) {
    change(schema);
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        visit(items, change);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().filter_map(Value::as_object_mut).for_each(|property| visit(property, change));
    }
}

fn simplify(schema: &mut JsonObject) {
    // An `Option` is only an argument that is not required.
    if let Some(Value::Array(choices)) = schema.shift_remove("anyOf") {
        let present = choices.into_iter().find(|choice| choice["type"] != "null");
        for (key, value) in present.iter().filter_map(Value::as_object).flatten() {
            schema.entry(key).or_insert_with(|| value.clone());
        }
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        schema["type"] = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
    }
    // An enum whose variants have comments.
    if let Some(Value::Array(choices)) = schema.shift_remove("oneOf") {
        let values =
            |choice: &Value| choice["enum"].as_array().cloned().unwrap_or_else(|| vec![choice["const"].clone()]);
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), choices.iter().flat_map(values).collect());
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // What only costs tokens: the bounds of Rust's own types, and defaults that go without saying.
    schema.retain(|key, value| match key.as_str() {
        "title" | "format" | "additionalProperties" => false,
        "minimum" => *value != 0,
        "maximum" => *value != u16::MAX,
        "default" => ![json!(null), json!(false), json!(""), json!(0), json!([])].contains(value),
        _ => true,
    });
}
