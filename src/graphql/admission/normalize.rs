//! Collects fields as the specification says: conditions decided, fragments expanded, and each
//! response key once. Left to itself, async-graphql would run a repeated mutation twice, and could
//! mix two reads of one timeline.

use async_graphql::parser::types::{
    Directive, ExecutableDocument, Field, InlineFragment, OperationDefinition, OperationType,
    Selection, SelectionSet, TypeCondition,
};
use async_graphql::registry::{MetaType, MetaTypeName, Registry};
use async_graphql::{Name, Positioned};
use async_graphql_value::Value;

use super::cost;
use super::plan::{Measure, Measures, Plan};
use crate::graphql::Refusal;

pub(super) fn normalize(
    registry: &Registry,
    document: &ExecutableDocument,
    operation: &Positioned<OperationDefinition>,
    variables: &Measures,
) -> Result<Plan, Refusal> {
    let OperationDefinition { ty, variable_definitions, selection_set, .. } = &operation.node;
    let root = match ty {
        OperationType::Query => "Query",
        OperationType::Mutation => "Mutation",
        OperationType::Subscription => "Subscription",
    };
    let (items, cost) =
        Collector { registry, document, variables }.select(root, &[&selection_set.node], 1)?;
    let definition = OperationDefinition {
        ty: *ty,
        variable_definitions: variable_definitions.clone(),
        directives: Vec::new(),
        selection_set: Positioned::new(SelectionSet { items }, selection_set.pos),
    };
    Ok(Plan { definition: Positioned::new(definition, operation.pos), cost })
}

struct Collector<'a> {
    registry: &'a Registry,
    document: &'a ExecutableDocument,
    variables: &'a Measures,
}

type Selected = (Vec<Positioned<Selection>>, u64);

impl<'a> Collector<'a> {
    /// `page_size` is how many items this type's lists hold, if it is a connection.
    fn select(
        &self,
        type_name: &str,
        sets: &[&'a SelectionSet],
        page_size: u64,
    ) -> Result<Selected, Refusal> {
        let Some(parent) = self.registry.types.get(type_name) else { return Ok((Vec::new(), 0)) };
        let (mut items, mut total) = (Vec::new(), 0_u64);
        if let Some(possible_types) = parent.possible_types() {
            for possible in possible_types {
                let (selected, cost) = self.select(possible, sets, page_size)?;
                total = total.max(cost);
                items.push(fragment_on(possible, selected));
            }
            return Ok((items, total));
        }

        let mut fields = Vec::new();
        sets.iter().for_each(|set| self.collect(type_name, set, &mut fields));
        let mut keys = async_graphql::indexmap::IndexMap::<&Name, Vec<_>>::new();
        for field in fields {
            keys.entry(&field.node.response_key().node).or_default().push(field);
        }
        for same_key in keys.values() {
            let (field, cost) = self.merge(parent, same_key, page_size)?;
            total = total.saturating_add(cost);
            items.push(Positioned::new(Selection::Field(field), same_key[0].pos));
        }
        Ok((items, total))
    }

    fn collect(
        &self,
        type_name: &str,
        set: &'a SelectionSet,
        fields: &mut Vec<&'a Positioned<Field>>,
    ) {
        for selection in
            set.items.iter().filter(|selection| self.is_included(selection.node.directives()))
        {
            let (condition, inner) = match &selection.node {
                Selection::Field(field) => {
                    fields.push(field);
                    continue;
                }
                Selection::InlineFragment(inline) => {
                    (inline.node.type_condition.as_ref(), &inline.node.selection_set)
                }
                Selection::FragmentSpread(spread) => {
                    let Some(fragment) =
                        self.document.fragments.get(&spread.node.fragment_name.node)
                    else {
                        continue;
                    };
                    (Some(&fragment.node.type_condition), &fragment.node.selection_set)
                }
            };
            let applies = |on: &str| {
                self.registry.types.get(on).is_some_and(|on| on.is_possible_type(type_name))
            };
            if condition.is_none_or(|condition| applies(&condition.node.on.node)) {
                self.collect(type_name, &inner.node, fields);
            }
        }
    }

    fn is_included(&self, directives: &[Positioned<Directive>]) -> bool {
        directives.iter().all(|directive| {
            let condition = match directive.node.get_argument("if").map(|value| &value.node) {
                Some(Value::Variable(name)) => {
                    self.variables.get(name) == Some(Measure::Flag(true))
                }
                literal => literal == Some(&Value::Boolean(true)),
            };
            match directive.node.name.node.as_str() {
                "skip" => !condition,
                "include" => condition,
                _ => true,
            }
        })
    }

    fn merge(
        &self,
        parent: &MetaType,
        same_key: &[&'a Positioned<Field>],
        page_size: u64,
    ) -> Result<(Positioned<Field>, u64), Refusal> {
        let first = &same_key[0].node;
        if same_key[1..].iter().any(|other| !is_same_call(first, &other.node)) {
            let key = &first.response_key().node;
            return Err(Refusal::invalid(format!(
                "the fields named `{key}` conflict; give them different aliases"
            )));
        }
        let (mut items, mut cost) = (Vec::new(), 1);
        if let Some(meta) = parent.field_by_name(&first.name.node) {
            let price = cost::price(parent.name(), meta, first, self.variables, page_size);
            let mut inner_cost = 0;
            if !first.selection_set.node.items.is_empty() {
                let sets: Vec<_> =
                    same_key.iter().map(|field| &field.node.selection_set.node).collect();
                (items, inner_cost) =
                    self.select(MetaTypeName::concrete_typename(&meta.ty), &sets, price.page_size)?;
            }
            cost = price.own.saturating_add(price.items.saturating_mul(inner_cost));
        }
        let field = Field {
            alias: first.alias.clone(),
            name: first.name.clone(),
            arguments: first.arguments.clone(),
            directives: Vec::new(),
            selection_set: Positioned::new(SelectionSet { items }, first.selection_set.pos),
        };
        Ok((Positioned::new(field, same_key[0].pos), cost))
    }
}

fn is_same_call(a: &Field, b: &Field) -> bool {
    a.name == b.name
        && a.arguments.len() == b.arguments.len()
        && a.arguments.iter().all(|(name, value)| b.get_argument(&name.node) == Some(value))
}

fn fragment_on(type_name: &str, items: Vec<Positioned<Selection>>) -> Positioned<Selection> {
    fn nowhere<T>(node: T) -> Positioned<T> {
        Positioned::new(node, Default::default())
    }
    nowhere(Selection::InlineFragment(nowhere(InlineFragment {
        type_condition: Some(nowhere(TypeCondition { on: nowhere(Name::new(type_name)) })),
        directives: Vec::new(),
        selection_set: nowhere(SelectionSet { items }),
    })))
}
