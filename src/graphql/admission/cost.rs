//! What one field costs. The unit is about one scalar in the response.

use async_graphql::parser::types::Field;
use async_graphql::registry::MetaField;
use async_graphql_value::{ConstValue, Value};

use super::plan::{Measure, Measures};
use crate::model::PageRequest;

const WRITE: u64 = 1_000;
/// A home timeline merges many lists.
const MERGE: u64 = 200;
const SEARCH: u64 = 5_000;
const LIST: u64 = 50;
/// For lists that take no page size. `Budget` covers the posts that have far more.
const TYPICAL_ITEMS: u64 = 6;

pub(super) struct Price {
    pub own: u64,
    /// How many times the field's selections are resolved.
    pub items: u64,
    /// How many items a connection was asked for.
    pub page_size: u64,
}

pub(super) fn price(
    parent: &str,
    meta: &MetaField,
    field: &Field,
    variables: &Measures,
    parent_page_size: u64,
) -> Price {
    let is_paged = meta.ty.trim_end_matches('!').ends_with("Connection");
    let own = match (parent, meta.name.as_str()) {
        ("Mutation", _) => WRITE,
        ("User", "timeline" | "newTimelinePosts") | ("Unread", "home") | ("Subscription", _) => {
            MERGE
        }
        ("Query", "searchPosts" | "searchUsers" | "searchTopics") => SEARCH,
        _ if is_paged || meta.ty == "NewPosts" || parent == "Unread" => LIST,
        _ => 1,
    };
    let items = match meta.ty.starts_with('[') {
        true if parent.ends_with("Connection") => parent_page_size,
        true if meta.args.contains_key("first") => page_size(field, variables),
        true => TYPICAL_ITEMS,
        false => 1,
    };
    let page_size = if is_paged { page_size(field, variables) } else { 1 };
    // An argument is copied each time that its field runs.
    let argument_bytes: usize =
        field.arguments.iter().map(|(_, value)| bytes(&value.node, variables)).sum();
    Price { own: own + argument_bytes as u64 / 64, items, page_size }
}

/// A size that is out of range is refused when the field runs, with a better message than ours.
fn page_size(field: &Field, variables: &Measures) -> u64 {
    let size = |argument| match &field.get_argument(argument)?.node {
        Value::Number(number) => number.as_u64(),
        Value::Variable(name) => match variables.get(name)? {
            Measure::Count(count) => Some(count),
            _ => None,
        },
        _ => None,
    };
    size("first")
        .max(size("last"))
        .unwrap_or(PageRequest::DEFAULT_SIZE as u64)
        .min(PageRequest::MAX_SIZE as u64)
}

pub(super) fn bytes(value: &Value, variables: &Measures) -> usize {
    match value {
        Value::Variable(name) if let Some(Measure::Bytes(bytes)) = variables.get(name) => bytes,
        Value::String(text) => text.len(),
        Value::List(items) => items.iter().map(|item| 8 + bytes(item, variables)).sum(),
        Value::Object(fields) => fields.values().map(|field| bytes(field, variables)).sum(),
        _ => 0,
    }
}

pub(super) fn constant_bytes(value: &ConstValue) -> usize {
    match value {
        ConstValue::String(text) => text.len(),
        ConstValue::List(items) => items.iter().map(|item| 8 + constant_bytes(item)).sum(),
        ConstValue::Object(fields) => fields.values().map(constant_bytes).sum(),
        _ => 0,
    }
}
