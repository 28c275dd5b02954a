//! Hands admitted operations to the resolvers.

use std::sync::{Arc, OnceLock};

use async_graphql::extensions::Extensions;
use async_graphql::parser::types::OperationType;
use async_graphql::resolver_utils::resolve_container_serial;
use async_graphql::{
    Context, Data, EmptyMutation, EmptySubscription, Object, QueryEnv, QueryEnvInner, Response,
    SchemaEnv, ValidationMode,
};
use futures_util::FutureExt;
use futures_util::stream::{BoxStream, StreamExt};

use super::direct::resolver_utils::resolve_container;
use super::scope::Scope;
use super::{Mutation, Operation, Query, Schema, schema};

pub(super) struct Executor {
    schema: Schema,
    environment: SchemaEnv,
    no_extensions: Extensions,
}

impl Executor {
    pub fn new(environment: SchemaEnv) -> Self {
        // Admission has validated strictly already.
        let schema = schema().validation_mode(ValidationMode::Fast).finish();
        Self { schema, environment, no_extensions: no_extensions() }
    }

    /// `Schema::execute` takes a document of its own and validates it again for every
    /// request. So this starts the root resolvers as it would, on the shared plan.
    pub async fn execute(&self, operation: Operation, scope: Arc<Scope>) -> Response {
        if operation.root_fields().any(|name| name.starts_with("__")) {
            // Only the schema can reach the resolvers of introspection.
            return Box::pin(self.schema.execute(operation.into_request().data(scope))).await;
        }
        let mut data = Data::default();
        data.insert(scope);
        let data = Arc::new(data);
        let query = QueryEnv::new(QueryEnvInner {
            extensions: self.no_extensions.clone(),
            operation: operation.plan.signature(),
            variables: operation.variables,
            operation_name: None,
            fragments: Default::default(),
            uploads: Vec::new(),
            session_data: data.clone(),
            query_data: data,
            http_headers: Default::default(),
            introspection_mode: Default::default(),
            errors: Default::default(),
        });
        let roots = &operation.plan.definition.node.selection_set;
        let ctx = query.create_context(&self.environment, None, roots, None);
        let resolved = match operation.kind {
            OperationType::Mutation => resolve_container_serial(&ctx, &Mutation::default()).await,
            _ => resolve_container(&ctx, &Query).await,
        };
        let mut response =
            resolved.map_or_else(|error| Response::from_errors(vec![error]), Response::new);
        if let Ok(mut nulled) = query.errors.lock() {
            response.errors.append(&mut nulled);
        }
        response
    }

    pub fn stream(&self, operation: Operation, scope: Arc<Scope>) -> BoxStream<'static, Response> {
        self.schema.execute_stream(operation.into_request().data(scope)).boxed()
    }
}

/// The type has no public constructor, but any resolver can see one.
fn no_extensions() -> Extensions {
    struct Probe(Arc<OnceLock<Extensions>>);

    #[Object]
    impl Probe {
        async fn look(&self, ctx: &Context<'_>) -> bool {
            self.0.set(ctx.query_env.extensions.clone()).is_ok()
        }
    }

    let seen = Arc::new(OnceLock::new());
    let schema = async_graphql::Schema::new(Probe(seen.clone()), EmptyMutation, EmptySubscription);
    schema.execute("{ look }").now_or_never();
    seen.get().expect("the probe does not wait").clone()
}
