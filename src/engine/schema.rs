//! A schema as the engine holds it: its types for admission, and its root resolvers.

use std::sync::Arc;

use async_graphql::parser::types::Field;
use async_graphql::{ContainerType, Data, ObjectType, Positioned, SubscriptionType};
use futures_util::FutureExt;
use futures_util::stream::BoxStream;

use super::admission::{Duty, Operation, OperationType, Types};
use super::bridge::{
    self, Environment, Selections, Written, fail_field, write_field, write_object,
};
use super::execution::{Outcome, Selected};
use super::introspection::Introspection;
use super::scope::Scope;

#[derive(Clone)]
pub struct Schema {
    pub types: Arc<Types>,
    pub sdl: Arc<str>,
    roots: Arc<dyn AnyRoots>,
    meta: Arc<Meta>,
    environment: Environment,
}

impl Schema {
    /// `duty` is given the name of a type and of one of its fields.
    pub fn new<Q, M, S>(duty: fn(&str, &str) -> Duty) -> Self
    where
        Q: ObjectType + Default + 'static,
        M: ObjectType + Default + 'static,
        S: SubscriptionType + Default + 'static,
    {
        let build = || async_graphql::Schema::build(Q::default(), M::default(), S::default());
        let sdl = build().finish().sdl();
        let types = Arc::new(Types::new(&sdl, duty));
        let (query, mutation, subscription) = <(Q, M, S)>::default();
        let roots = Arc::new(Roots { query, mutation, subscription });
        let meta = Meta { introspection: Introspection(types.clone()), extra: None };
        let environment = Environment::of(build());
        Self { types, sdl: sdl.into(), roots, meta: meta.into(), environment }
    }

    /// The same resolvers under `sdl`, with `extra` for the query's fields that begin with one `_`.
    pub fn extended(&self, sdl: &str, extra: impl ContainerType + Send + 'static) -> Self {
        let types = Arc::new(Types::new(sdl, self.types.duty));
        let meta =
            Meta { introspection: Introspection(types.clone()), extra: Some(Box::new(extra)) };
        Self { types, sdl: sdl.into(), meta: meta.into(), ..self.clone() }
    }

    /// Writes the `data` of a query or a mutation.
    pub(super) async fn execute(&self, operation: Operation, scope: &Arc<Scope>) -> Outcome {
        let Operation { plan, variables } = operation;
        let environment = self.environment.enter(plan.signature.clone(), variables, data(scope));
        let ctx = environment.context(&plan.roots);
        match plan.kind {
            OperationType::Mutation => self.roots.mutate(&ctx, scope).await,
            _ => self.roots.query(&ctx, &self.meta).await,
        }
    }

    /// Each item is given once its `data` has been written.
    pub(super) fn subscribe(
        &self,
        Operation { plan, variables }: Operation,
        scope: &Arc<Scope>,
    ) -> BoxStream<'static, Outcome> {
        let environment = self.environment.enter(plan.signature.clone(), variables, data(scope));
        let roots = self.roots.clone();
        Box::pin(async_stream::stream! {
            let ctx = environment.context(&plan.roots);
            for await event in roots.subscribe(&ctx) {
                yield event;
            }
        })
    }
}

fn data(scope: &Arc<Scope>) -> Data {
    let mut data = Data::default();
    data.insert(scope.clone());
    data
}

struct Roots<Q, M, S> {
    query: Q,
    mutation: M,
    subscription: S,
}

/// What answers the fields of a query that begin with `_`.
struct Meta {
    introspection: Introspection,
    extra: Option<Box<dyn AnyRoot>>,
}

trait AnyRoot: Send + Sync {
    fn write<'a>(&'a self, ctx: &'a Selections<'a>, field: &'a Positioned<Field>) -> Written<'a>;
}

impl<T: ContainerType + Send> AnyRoot for T {
    fn write<'a>(&'a self, ctx: &'a Selections<'a>, field: &'a Positioned<Field>) -> Written<'a> {
        Box::pin(write_field(ctx, self, field))
    }
}

trait AnyRoots: Send + Sync {
    fn query<'a>(&'a self, ctx: &'a Selections<'a>, meta: &'a Meta) -> Written<'a>;
    fn mutate<'a>(&'a self, ctx: &'a Selections<'a>, scope: &'a Scope) -> Written<'a>;
    fn subscribe<'a>(&'a self, ctx: &'a Selections<'a>) -> BoxStream<'a, Outcome>;
}

impl<Q: ObjectType, M: ObjectType, S: SubscriptionType> AnyRoots for Roots<Q, M, S> {
    fn query<'a>(&'a self, ctx: &'a Selections<'a>, meta: &'a Meta) -> Written<'a> {
        Box::pin(write_object(Selected::of("Query", ctx.item), move |field| {
            match (field.node.name.node.as_bytes(), &meta.extra) {
                ([b'_', b'_', ..], _) => meta.introspection.write(ctx, field).left_future(),
                ([b'_', ..], Some(extra)) => extra.write(ctx, field).left_future(),
                _ => write_field(ctx, &self.query, field).right_future(),
            }
        }))
    }

    fn mutate<'a>(&'a self, ctx: &'a Selections<'a>, scope: &'a Scope) -> Written<'a> {
        Box::pin(write_object(
            Selected::of("Mutation", ctx.item).in_turn(),
            move |field| async move {
                match scope.pay_for_write() {
                    Ok(()) => write_field(ctx, &self.mutation, field).await,
                    Err(error) => fail_field::<M>(ctx, field, error),
                }
            },
        ))
    }

    fn subscribe<'a>(&'a self, ctx: &'a Selections<'a>) -> BoxStream<'a, Outcome> {
        bridge::events(ctx, &self.subscription)
    }
}
