//! async-graphql's strict validation, once for each document. It has no way to validate without
//! executing, so this is a second schema whose execution does nothing.

use std::sync::{Arc, OnceLock};

use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextExecute};
use async_graphql::parser::types::ExecutableDocument;
use async_graphql::registry::{MetaTypeName, Registry};
use async_graphql::{Request, Response, SchemaEnv};
use futures_util::FutureExt;

use crate::graphql::{Refusal, Schema, schema};

const MAX_ERRORS: usize = 20;

pub(super) struct Validator {
    schema: Schema,
    environment: SchemaEnv,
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
        request.set_parsed_query(document.clone());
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
