//! The schema's lists, and queries for them.

use std::fmt;

use serde_json::Value;

use super::length;
use crate::support::Actor;

const TYPES: &str = "{ __schema { types { name kind fields(includeDeprecated: true) {
    name args { name } type { kind name ofType { kind name } }
} } } }";

/// A connection, a plain list, or a count of a list.
pub struct Field {
    pub parent: String,
    pub name: String,
    /// None for a plain list.
    type_name: Option<String>,
    arguments: Vec<String>,
}

pub async fn list_fields(actor: &Actor) -> Vec<Field> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut found = Vec::new();
    for parent in actor.query(TYPES).await["__schema"]["types"].as_array().unwrap() {
        if parent["kind"] != "OBJECT" || !can_be_many(&text(&parent["name"])) {
            continue;
        }
        for field in parent["fields"].as_array().unwrap() {
            let outer = &field["type"];
            let inner = if outer["kind"] == "NON_NULL" { &outer["ofType"] } else { outer };
            let type_name = inner["name"].as_str().map(str::to_owned);
            if type_name.as_ref().is_none_or(|it| it.ends_with("Connection") || it == "NewPosts") {
                let arguments = field["args"].as_array().unwrap().iter();
                found.push(Field {
                    parent: text(&parent["name"]),
                    name: text(&field["name"]),
                    type_name,
                    arguments: arguments.map(|argument| text(&argument["name"])).collect(),
                });
            }
        }
    }
    found
}

/// A root or a payload has no siblings, a connection's lists are those of its own field, and
/// evidence, revisions, submissions, polls and the log hold their lists in their own rows. A group of
/// notifications has no id to ask for it by, and loads its few actors as any user is loaded.
fn can_be_many(type_name: &str) -> bool {
    !([
        "Query",
        "Mutation",
        "Subscription",
        "Evidence",
        "Quotation",
        "ModerationAction",
        "Revision",
        "Submission",
        "NotificationGroup",
        "Instance",
        "Poll",
    ]
    .contains(&type_name)
        || type_name.starts_with("__")
        || type_name.ends_with("Payload")
        || type_name.ends_with("Connection"))
}

impl Field {
    pub fn takes(&self, argument: &str) -> bool {
        self.arguments.iter().any(|name| name == argument)
    }

    pub fn is_count(&self) -> bool {
        self.type_name.as_deref() == Some("NewPosts")
    }

    pub fn select(&self, paging: &str) -> String {
        let name = &self.name;
        // An entry of a log has no id.
        let mark = if name == "moderationLog" { "kind" } else { "id" };
        match self.type_name {
            None => format!("{name} {{ __typename }}"),
            Some(_) if self.is_count() => format!("{name} {{ count }}"),
            Some(_) => format!(
                "{name}({paging}) {{
                    edges {{ cursor node {{ {mark} }} }} pageInfo {{ endCursor hasNextPage hasPreviousPage }}
                }}"
            ),
        }
    }

    /// A query for `selection` under each of these global ids, as `p0`, `p1` and so on.
    pub fn under(&self, parents: &[String], selection: &str) -> String {
        let node = |(at, id)| format!(r#"p{at}: node(id: "{id}") {{ ...list }} "#);
        let nodes: String = parents.iter().enumerate().map(node).collect();
        format!("{{ {nodes} }} fragment list on {} {{ {selection} }}", self.parent)
    }

    pub fn has_items(&self, parent: &Value) -> bool {
        let list = &parent[&self.name];
        length(list) + length(&list["edges"]) > 0 || list["count"].as_u64() > Some(0)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.parent, self.name)
    }
}
