//! Coerces variables before anything runs, and fills in their defaults. apollo-compiler could, but
//! its messages repeat the value, which may be a password.

use std::cell::LazyCell;
use std::collections::HashMap;

use apollo_compiler::Schema;
use apollo_compiler::executable::{Operation, Type};
use apollo_compiler::schema::ExtendedType;
use async_graphql::{Name, Number, Value, Variables};
use serde_json::value::RawValue;

use super::params::Given;
use super::plan;
use super::types::VERBATIM;
use crate::engine::error::Refusal;
use crate::model::quote;

pub(super) fn coerce(
    schema: &Schema,
    operation: &Operation,
    Given { values: mut given, text }: Given,
) -> Result<Variables, Refusal> {
    let (mut coerced, texts) = (Variables::default(), LazyCell::new(|| members(&text)));
    for definition in &operation.variables {
        let default = || {
            plan::value(
                schema,
                definition.ty.inner_named_type(),
                definition.default_value.as_ref()?,
            )
            .into_const()
        };
        let name = definition.name.as_str();
        let mut entry = given.remove_entry(name).or_else(|| Some((Name::new(name), default()?)));
        coerce_value(schema, &definition.ty, entry.as_mut().map(|(_, value)| value), &|| {
            texts.get(name).copied()
        })
        .map_err(|problem| Refusal::invalid(format!("variable ${name:.60}{problem}")))?;
        coerced.extend(entry);
    }
    Ok(coerced)
}

fn members(object: &RawValue) -> HashMap<String, &RawValue> {
    serde_json::from_str(object.get()).unwrap_or_default()
}

/// `text` finds the value as it was sent. A problem continues a sentence that ends in its path.
fn coerce_value<'t>(
    schema: &Schema,
    expected: &Type,
    value: Option<&mut Value>,
    text: &dyn Fn() -> Option<&'t RawValue>,
) -> Result<(), String> {
    let Some(value) = value.filter(|value| !matches!(value, Value::Null)) else {
        let problem = || format!(" of type {expected} is required");
        return if expected.is_non_null() { Err(problem()) } else { Ok(()) };
    };
    if expected.is_list() {
        let items =
            if let Value::List(items) = value { items } else { std::slice::from_mut(value) };
        return items.iter_mut().enumerate().try_for_each(|(index, item)| {
            let coerced = coerce_value(schema, expected.item_type(), Some(item), &|| None);
            coerced.map_err(|problem| format!("[{index}]{problem}"))
        });
    }
    let name = expected.inner_named_type().as_str();
    let fits = match (name, schema.types.get(name), &mut *value) {
        ("Int", _, Value::Number(number)) => match whole(number).map(i32::try_from) {
            Some(Ok(int)) => {
                *number = int.into();
                true
            }
            _ => false,
        },
        ("ID", _, Value::Number(number)) if let Some(whole) = whole(number) => {
            *value = Value::String(whole.to_string());
            true
        }
        ("ID" | "String", _, Value::String(_))
        | ("Boolean", _, Value::Boolean(_))
        | ("Float", _, Value::Number(_)) => true,
        (VERBATIM, ..) if let Some(text) = text() => {
            *value = Value::Binary(text.get().to_owned().into());
            true
        }
        // A custom scalar is parsed by the field that takes it.
        (_, Some(ExtendedType::Scalar(scalar)), _) => !scalar.is_built_in(),
        (_, Some(ExtendedType::Enum(members)), Value::String(member)) => {
            members.values.contains_key(member.as_str())
        }
        // Only a default, which has been validated, is written so.
        (_, Some(ExtendedType::Enum(_)), Value::Enum(_)) => true,
        (_, Some(ExtendedType::InputObject(input)), Value::Object(fields)) => {
            if let Some(unknown) = fields.keys().find(|it| !input.fields.contains_key(it.as_str()))
            {
                return Err(format!(
                    " has the field {}, but {name} has no such field",
                    quote(unknown)
                ));
            }
            for field in input.fields.values() {
                let value = fields.get_mut(field.name.as_str());
                if value.is_some() || field.default_value.is_none() {
                    coerce_value(schema, &field.ty, value, &|| {
                        members(text()?).remove(field.name.as_str())
                    })
                    .map_err(|problem| format!(".{}{problem}", field.name))?;
                }
            }
            true
        }
        _ => false,
    };
    let hint = if name == "Int" { ", a whole number of 32 bits" } else { "" };
    if fits { Ok(()) } else { Err(format!(" must be of type {expected}{hint}")) }
}

/// JSON has one kind of number, so `1.0` is an integer.
fn whole(number: &Number) -> Option<i128> {
    number.as_i128().or_else(|| number.as_f64().filter(|it| it.fract() == 0.0).map(|it| it as i128))
}
