//! Makes a plan by collecting fields as the specification says: conditions decided, fragments
//! expanded, and each response key once.

use std::mem::take;

use apollo_compiler::collections::IndexMap;
use apollo_compiler::executable::{
    DirectiveList, Field, Operation, Selection, SelectionSet, Value,
};
use apollo_compiler::{Name, Node};
use async_graphql::Positioned;

use super::cost;
use super::document::Document;
use super::measure::{Measure, Measures};
use super::plan::{self, Plan, Snippet};
use super::types::Types;
use crate::engine::error::Refusal;

pub(super) struct Collector<'a> {
    pub types: &'a Types,
    pub document: &'a Document,
    pub variables: &'a Measures,
}

type ByKey<'a> = IndexMap<&'a Name, Vec<&'a Node<Field>>>;

impl<'a> Collector<'a> {
    pub fn plan(&self, operation: &'a Operation) -> Plan {
        let (root, sets) = (operation.object_type(), [&operation.selection_set]);
        let (mut roots, cost) = self.select(root, &sets, 1);
        roots.is_serial = operation.is_mutation();
        let writes = roots.fields.iter().filter(|_| operation.is_mutation());
        let writes = writes.map(|field| (self.types.duty)(root, &field.node.name.node)).collect();
        let (kind, name) = (operation.operation_type, operation.name.clone());
        Plan { kind, name, roots, cost, writes, runs: 0.into(), latency: Default::default() }
    }

    pub fn check_subscription(&self, operation: &'a Operation) -> Result<(), Refusal> {
        let keys = || self.by_key(operation.object_type(), &[&operation.selection_set]).len();
        if operation.is_subscription() && keys() != 1 {
            return Err(Refusal::invalid("a subscription must select exactly one field"));
        }
        Ok(())
    }

    /// With its cost. `page_size` is how many items this type's lists hold, if it is a connection.
    fn select(
        &self,
        object: &Name,
        sets: &[&'a SelectionSet],
        page_size: u64,
    ) -> (plan::Selection, u64) {
        let (mut fields, mut total, mut text) = (Vec::new(), 0_u64, String::from("{"));
        for (index, (key, same_key)) in self.by_key(object, sets).into_iter().enumerate() {
            text.extend([if index > 0 { ",\"" } else { "\"" }, key.as_str(), "\":"]);
            if same_key[0].name == "__typename" {
                text.extend(["\"", object.as_str(), "\""]);
                total = total.saturating_add(1);
                continue;
            }
            let (field, cost) = self.merge(object, &same_key, take(&mut text).into(), page_size);
            total = total.saturating_add(cost);
            fields.push(field);
        }
        (plan::Selection::new(object.clone(), fields, (text + "}").into()), total)
    }

    fn by_key(&self, object: &str, sets: &[&'a SelectionSet]) -> ByKey<'a> {
        let mut fields = ByKey::default();
        sets.iter().for_each(|set| self.collect(object, set, &mut fields));
        fields
    }

    fn collect(&self, object: &str, set: &'a SelectionSet, fields: &mut ByKey<'a>) {
        for selection in set.selections.iter().filter(|it| self.is_included(it.directives())) {
            let inner = match selection {
                Selection::Field(field) => {
                    fields.entry(field.response_name()).or_default().push(field);
                    continue;
                }
                Selection::InlineFragment(inline) => &inline.selection_set,
                Selection::FragmentSpread(spread) => {
                    &self.document.valid.fragments[&spread.fragment_name].selection_set
                }
            };
            if inner.ty == object || self.types.schema.is_subtype(&inner.ty, object) {
                self.collect(object, inner, fields);
            }
        }
    }

    fn is_included(&self, directives: &DirectiveList) -> bool {
        directives.iter().all(|directive| {
            let condition = match directive.specified_argument_by_name("if").map(|it| &**it) {
                Some(Value::Variable(name)) => {
                    self.variables.get(name) == Some(Measure::Flag(true))
                }
                literal => literal == Some(&Value::Boolean(true)),
            };
            match directive.name.as_str() {
                "skip" => !condition,
                "include" => condition,
                _ => true,
            }
        })
    }

    /// Validation has shown that the fields are the same call.
    fn merge(
        &self,
        parent: &str,
        same_key: &[&'a Node<Field>],
        lead: Snippet,
        page_size: u64,
    ) -> (Positioned<plan::Field>, u64) {
        let first = same_key[0];
        let duty = (self.types.duty)(parent, &first.name);
        let price = cost::price(parent, first, duty, self.variables, page_size);
        let sets: Vec<_> = same_key.iter().filter_map(|it| it.selection_set.as_ref()).collect();
        let held = first.ty().inner_named_type();
        let objects = self.types.possible(held).unwrap_or(std::slice::from_ref(held));
        let objects = objects.iter().filter(|_| !sets.is_empty());
        let (selections, costs): (_, Vec<u64>) =
            objects.map(|object| self.select(object, &sets, price.page_size)).unzip();
        let inner_cost = costs.into_iter().max().unwrap_or(0);

        // An argument whose variable was left out is itself left out, so that its default applies.
        let is_given =
            |value: &Value| value.as_variable().is_none_or(|it| self.variables.get(it).is_some());
        let arguments = first.arguments.iter().filter(|it| is_given(&it.value)).map(|it| {
            let at = self.document.places.of(it.value.location());
            let declared = first.definition.argument_by_name(&it.name);
            let of = declared.map_or("", |argument| argument.ty.inner_named_type());
            let value = plan::value(&self.types.schema, of, &it.value);
            (async_graphql::Name::new(&it.name), Positioned::new(value, at))
        });
        let at = self.document.places.of(first.location());
        let field = plan::Field {
            lead,
            name: Positioned::new(first.name.to_string(), at),
            key: first.response_name().clone(),
            arguments: arguments.collect(),
            is_nullable: !first.ty().is_non_null(),
            selections,
        };
        (
            Positioned::new(field, at),
            price.own.saturating_add(price.items.saturating_mul(inner_cost)),
        )
    }
}
