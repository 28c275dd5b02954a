//! Where apollo-compiler and graphql-js disagree, as the differential test found. Each can go
//! when a later version passes that test without it.

use std::collections::HashSet;

use apollo_compiler::schema::ExtendedType;
use apollo_compiler::validation::DiagnosticData;
use apollo_compiler::{ExecutableDocument, Schema};

use super::lexical::{is_ignored, tokens};

/// Its parser does not look past a comma for the `:` of an alias or the name after `...`.
pub(super) fn without_commas(query: &str) -> String {
    let mut text = query.to_owned();
    for (offset, _) in tokens(query).filter(|(_, token)| token == b",") {
        text.replace_range(offset..=offset, " ");
    }
    text
}

/// It drops an argument or an input field that has no value, and accepts an input field twice.
/// Returns the offset of the first such name, and what is wrong with it.
pub(super) fn misnamed_value(query: &str) -> Option<(usize, &'static str)> {
    let mut tokens = tokens(query).filter(|(_, token)| !is_ignored(token)).peekable();
    // The brackets that are open from the first parenthesis on, with the names in each.
    let mut open: Vec<(u8, HashSet<&[u8]>)> = Vec::new();
    let mut previous = 0;
    while let Some((offset, token)) = tokens.next() {
        match (token[0], open.last_mut()) {
            (b'(', _) | (b'{' | b'[', Some(_)) => open.push((token[0], HashSet::new())),
            (b')' | b'}' | b']', _) => drop(open.pop()),
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', Some((b'(' | b'{', names)))
                if !b":$=@".contains(&previous) =>
            {
                if tokens.peek().is_none_or(|(_, next)| next != b":") {
                    return Some((offset, "this name needs a colon and a value"));
                }
                if !names.insert(token) {
                    return Some((offset, "this name is given a value twice"));
                }
            }
            _ => {}
        }
        previous = token[0];
    }
    None
}

/// It takes a default of null as proof that a variable is never null.
pub(super) fn without_null_defaults(mut document: ExecutableDocument) -> ExecutableDocument {
    let operations = &mut document.operations;
    for operation in operations.anonymous.iter_mut().chain(operations.named.values_mut()) {
        for variable in &mut operation.make_mut().variables {
            let may_be_null = !variable.ty.is_non_null();
            variable.make_mut().default_value.take_if(|value| may_be_null && value.is_null());
        }
    }
    document
}

/// It counts a subscription's selections, not its response keys, and allows them no condition.
/// The keys are counted once they have been collected.
pub(super) fn is_mistaken(error: &DiagnosticData) -> bool {
    matches!(
        error.unstable_error_name(),
        Some("SubscriptionUsesMultipleFields" | "SubscriptionUsesConditionalSelection")
    )
}

/// Before the specification of 2025, introspection's one option could be null.
pub(super) fn allow_null_include_deprecated(schema: &mut Schema) {
    for definition in schema.types.values_mut().filter(|it| it.is_built_in()) {
        let ExtendedType::Object(object) = definition else { continue };
        let fields = object.make_mut().fields.values_mut();
        for argument in fields.flat_map(|field| &mut field.make_mut().arguments) {
            let optional = (*argument.ty).clone().nullable();
            *argument.make_mut().ty.make_mut() = optional;
        }
    }
}

/// In the words of graphql-js where it has them, and with tokens as they are written.
pub(super) fn message(error: &DiagnosticData) -> String {
    let message = error.unstable_compat_message().unwrap_or_else(|| error.to_string());
    let tokens = [("R_CURLY", "}"), ("R_PAREN", ")"), ("R_BRACK", "]"), ("EOF", "the end")];
    match message.starts_with("syntax error") {
        true => tokens.iter().fold(message, |text, (name, token)| text.replace(name, token)),
        false => message,
    }
}
