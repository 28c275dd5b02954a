//! Makes a plan by collecting fields as the specification says: conditions decided, fragments
//! expanded, and each response key once.

use apollo_compiler::collections::IndexMap;
use apollo_compiler::executable::{
    DirectiveList, Field, Operation, Selection, SelectionSet, Value,
};
use apollo_compiler::{Name, Node};
use async_graphql::Positioned;
use async_graphql::parser::types as planned;

use super::cost;
use super::document::Document;
use super::measure::{Measure, Measures};
use super::plan::{self, Plan, nowhere};
use super::types::Types;
use crate::engine::error::Refusal;

pub(super) struct Collector<'a> {
    pub types: &'a Types,
    pub document: &'a Document,
    pub variables: &'a Measures,
}

/// With their cost.
type Selected = (Positioned<planned::SelectionSet>, u64);
type ByKey<'a> = IndexMap<&'a Name, Vec<&'a Node<Field>>>;

impl<'a> Collector<'a> {
    pub fn plan(&self, operation: &'a Operation) -> Plan {
        let (root, sets) = (operation.object_type(), [&operation.selection_set]);
        let (roots, cost) = self.select(root, &sets, 1);
        let fields = self.by_key(root, &sets).into_values().map(|same_key| &same_key[0].name);
        let writes = fields.filter(|&name| operation.is_mutation() && name != "__typename");
        Plan {
            kind: operation.operation_type,
            roots,
            signature: plan::signature(operation),
            cost,
            writes: writes.map(|name| (self.types.duty)(root, name)).collect(),
        }
    }

    pub fn check_subscription(&self, operation: &'a Operation) -> Result<(), Refusal> {
        let keys = || self.by_key(operation.object_type(), &[&operation.selection_set]).len();
        if operation.is_subscription() && keys() != 1 {
            return Err(Refusal::invalid("a subscription must select exactly one field"));
        }
        Ok(())
    }

    /// `page_size` is how many items this type's lists hold, if it is a connection.
    fn select(&self, type_name: &str, sets: &[&'a SelectionSet], page_size: u64) -> Selected {
        let (mut items, mut total) = (Vec::new(), 0_u64);
        if let Some(objects) = self.types.possible(type_name) {
            for object in objects {
                let (selected, cost) = self.select(object, sets, page_size);
                total = total.max(cost);
                items.push(fragment_on(object, selected));
            }
        } else {
            for same_key in self.by_key(type_name, sets).values() {
                let (field, cost) = self.merge(type_name, same_key, page_size);
                total = total.saturating_add(cost);
                items.push(nowhere(planned::Selection::Field(field)));
            }
        }
        (nowhere(planned::SelectionSet { items }), total)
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
        page_size: u64,
    ) -> (Positioned<planned::Field>, u64) {
        let first = same_key[0];
        let duty = (self.types.duty)(parent, &first.name);
        let price = cost::price(parent, first, duty, self.variables, page_size);
        let sets: Vec<_> = same_key.iter().filter_map(|it| it.selection_set.as_ref()).collect();
        let (selection_set, inner_cost) =
            self.select(first.ty().inner_named_type(), &sets, price.page_size);

        // An argument whose variable was left out is itself left out, so that its default applies.
        let is_given =
            |value: &Value| value.as_variable().is_none_or(|it| self.variables.get(it).is_some());
        let arguments = first.arguments.iter().filter(|it| is_given(&it.value)).map(|it| {
            let at = self.document.places.of(it.value.location());
            let declared = first.definition.argument_by_name(&it.name);
            let of = declared.map_or("", |argument| argument.ty.inner_named_type());
            (name(&it.name), Positioned::new(plan::value(&self.types.schema, of, &it.value), at))
        });
        let field = planned::Field {
            alias: first.alias.as_ref().map(name),
            name: name(&first.name),
            arguments: arguments.collect(),
            directives: Vec::new(),
            selection_set,
        };
        let cost = price.own.saturating_add(price.items.saturating_mul(inner_cost));
        (Positioned::new(field, self.document.places.of(first.location())), cost)
    }
}

fn name(name: &Name) -> Positioned<async_graphql::Name> {
    nowhere(async_graphql::Name::new(name))
}

fn fragment_on(
    object: &Name,
    selection_set: Positioned<planned::SelectionSet>,
) -> Positioned<planned::Selection> {
    nowhere(planned::Selection::InlineFragment(nowhere(planned::InlineFragment {
        type_condition: Some(nowhere(planned::TypeCondition { on: name(object) })),
        directives: Vec::new(),
        selection_set,
    })))
}
