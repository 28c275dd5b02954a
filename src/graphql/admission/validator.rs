//! async-graphql's strict validation, once for each document. It has no way to validate without
//! executing, so this is a second schema whose execution does nothing.

use std::sync::{Arc, OnceLock};

use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextExecute};
use async_graphql::parser::types::{
    DocumentOperations, ExecutableDocument, InlineFragment, Selection, SelectionSet,
};
use async_graphql::registry::{MetaTypeName, Registry};
use async_graphql::{Positioned, Request, Response, SchemaEnv};
use futures_util::FutureExt;

use crate::graphql::{Refusal, Schema, schema};

const MAX_ERRORS: usize = 20;

pub(super) struct Validator {
    schema: Schema,
    pub environment: SchemaEnv,
}

impl Validator {
    pub fn new() -> Self {
        let dry_run = DryRun::default();
        let schema = schema().extension(dry_run.clone()).finish();
        schema.execute("{ __typename }").now_or_never();
        Self { schema, environment: dry_run.0.get().expect("a dry run does not wait").clone() }
    }

    pub fn registry(&self) -> &Registry {
        &self.environment.registry
    }

    pub fn check(&self, document: &ExecutableDocument) -> Result<(), Refusal> {
        // Validation panics on a list of an unknown type with a default.
        for variable in document
            .operations
            .iter()
            .flat_map(|(_, operation)| &operation.node.variable_definitions)
        {
            let written = variable.node.var_type.node.to_string();
            let name = MetaTypeName::concrete_typename(&written);
            if !self.registry().types.get(name).is_some_and(|known| known.is_input()) {
                return Err(Refusal::invalid(format!("`{name}` is not an input type")));
            }
        }
        let mut request = Request::new("");
        request.operation_name =
            document.operations.iter().find_map(|(name, _)| Some(name?.to_string()));
        request.set_parsed_query(with_typenames_exposed(document.clone())?);
        let mut errors = self
            .schema
            .execute(request)
            .now_or_never()
            .map(|response| response.errors)
            .unwrap_or_default();
        errors.truncate(MAX_ERRORS);
        if errors.is_empty() { Ok(()) } else { Err(Refusal::invalid_all(errors)) }
    }
}

/// Validation passes over `__typename` altogether, so it would call a variable unused that only
/// its directives use. This moves them to a fragment around it, where they are checked.
fn with_typenames_exposed(mut document: ExecutableDocument) -> Result<ExecutableDocument, Refusal> {
    let mut sets: Vec<_> = match &mut document.operations {
        DocumentOperations::Single(only) => vec![&mut only.node.selection_set],
        DocumentOperations::Multiple(named) => {
            named.values_mut().map(|operation| &mut operation.node.selection_set).collect()
        }
    };
    sets.extend(document.fragments.values_mut().map(|fragment| &mut fragment.node.selection_set));
    sets.into_iter().try_for_each(|set| expose_typenames(&mut set.node))?;
    Ok(document)
}

fn expose_typenames(set: &mut SelectionSet) -> Result<(), Refusal> {
    for selection in &mut set.items {
        match &mut selection.node {
            Selection::Field(field) if field.node.name.node == "__typename" => {
                if !field.node.arguments.is_empty()
                    || !field.node.selection_set.node.items.is_empty()
                {
                    return Err(Refusal::invalid("`__typename` has no arguments and no fields"));
                }
                let (at, directives) = (field.pos, std::mem::take(&mut field.node.directives));
                let selection_set =
                    Positioned::new(SelectionSet { items: vec![selection.clone()] }, at);
                let fragment = InlineFragment { type_condition: None, directives, selection_set };
                selection.node = Selection::InlineFragment(Positioned::new(fragment, at));
            }
            Selection::Field(field) => expose_typenames(&mut field.node.selection_set.node)?,
            Selection::InlineFragment(inline) => {
                expose_typenames(&mut inline.node.selection_set.node)?
            }
            Selection::FragmentSpread(_) => {}
        }
    }
    Ok(())
}

/// Also the only way to reach a schema's registry of types.
#[derive(Clone, Default)]
struct DryRun(Arc<OnceLock<SchemaEnv>>);

impl ExtensionFactory for DryRun {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(self.clone())
    }
}

#[async_trait::async_trait]
impl Extension for DryRun {
    async fn execute(
        &self,
        ctx: &ExtensionContext<'_>,
        _: Option<&str>,
        _: NextExecute<'_>,
    ) -> Response {
        self.0.get_or_init(|| ctx.schema_env.clone());
        Response::default()
    }
}
