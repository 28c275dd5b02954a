//! Checks variables before anything runs, as the specification asks, and fills in their defaults.

use async_graphql::parser::types::{BaseType, OperationDefinition, Type};
use async_graphql::registry::{MetaType, Registry};
use async_graphql::{Value, Variables};

use crate::graphql::Refusal;
use crate::model::quote;

pub(super) fn coerce(
    registry: &Registry,
    operation: &OperationDefinition,
    mut given: Variables,
) -> Result<Variables, Refusal> {
    let mut coerced = Variables::default();
    for definition in operation.variable_definitions.iter().map(|definition| &definition.node) {
        let name = &definition.name.node;
        let value =
            given.remove(name).or_else(|| Some(definition.default_value.as_ref()?.node.clone()));
        check(registry, &definition.var_type.node, value.as_ref())
            .map_err(|problem| Refusal::invalid(format!("variable ${name}{problem}")))?;
        coerced.extend(value.map(|value| (name.clone(), value)));
    }
    Ok(coerced)
}

/// A problem continues a sentence that ends in the value's path. It never repeats the value,
/// which may be a password.
fn check(registry: &Registry, expected: &Type, value: Option<&Value>) -> Result<(), String> {
    let wrong_type = || format!(" must be of type {expected}");
    let Some(value) = value.filter(|value| !matches!(value, Value::Null)) else {
        return if expected.nullable {
            Ok(())
        } else {
            Err(format!(" of type {expected} is required"))
        };
    };
    let name = match (&expected.base, value) {
        (BaseType::List(item), Value::List(items)) => {
            return items.iter().try_for_each(|value| check(registry, item, Some(value)));
        }
        (BaseType::List(item), single) => return check(registry, item, Some(single)),
        (BaseType::Named(name), _) => name.as_str(),
    };
    let fits = match (registry.types.get(name), value) {
        (_, Value::Number(number)) if name == "Int" => {
            number.as_i64().is_some_and(|number| i32::try_from(number).is_ok())
        }
        (Some(MetaType::Scalar { is_valid, .. }), _) => {
            is_valid.as_ref().is_none_or(|is_valid| is_valid(value))
        }
        (Some(MetaType::Enum { enum_values, .. }), Value::String(member)) => {
            enum_values.contains_key(member)
        }
        (Some(MetaType::Enum { enum_values, .. }), Value::Enum(member)) => {
            enum_values.contains_key(member.as_str())
        }
        (Some(MetaType::InputObject { input_fields, .. }), Value::Object(fields)) => {
            if let Some(unknown) =
                fields.keys().find(|field| !input_fields.contains_key(field.as_str()))
            {
                return Err(format!(" has the field {}, which {name} does not", quote(unknown)));
            }
            for field in input_fields.values() {
                let value = fields.get(field.name.as_str());
                if let Some(expected) = Type::new(&field.ty)
                    .filter(|_| value.is_some() || field.default_value.is_none())
                {
                    check(registry, &expected, value)
                        .map_err(|problem| format!(".{}{problem}", field.name))?;
                }
            }
            true
        }
        _ => false,
    };
    if fits { Ok(()) } else { Err(wrong_type()) }
}
