//! Where async-graphql's objects meet this engine.
//!
//! Its own executor boxes a future for each field, builds a tree of maps that nothing measures,
//! cuts error paths short, and nulls a parent for its field's error. But its macros can be pointed
//! at another crate. This module is async-graphql with the three functions replaced that turn a
//! resolver's result into a value: they write it to the answer instead. Each output type says
//! `crate = "crate::engine::bridge"`, and a resolver that returns one which does not is a compile
//! error. None of this is stable API, which is why the version is pinned.

use std::borrow::Cow;
use std::future::{Ready, poll_fn, ready};
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use async_graphql::parser::types::{Field, OperationDefinition, Selection, SelectionSet};
pub use async_graphql::*;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;

use super::execution::{Json, Leaf, Members, Outcome, Output, Selected, write_sequence};

/// What the replaced functions return in the place of the value that they wrote.
const WRITTEN: Value = Value::Boolean(true);

#[expect(clippy::manual_async_fn, reason = "without `Send` here, proving it goes in circles")]
pub mod resolver_utils {
    pub use async_graphql::resolver_utils::*;

    use super::*;

    #[inline]
    pub fn resolve_field_async<T: Complete<K> + Send, K, E: Into<Error>>(
        ctx: &Context<'_>,
        resolver: impl Future<Output = Result<T, E>> + Send,
    ) -> impl Future<Output = ServerResult<Option<Value>>> + Send {
        async move {
            let value = resolver.await.map_err(|error| *field_error(ctx, error))?;
            written(value.complete(ctx).await)
        }
    }

    #[inline]
    pub fn resolve_simple_field_value<T: Complete<K>, K>(
        ctx: &Context<'_>,
        value: &T,
    ) -> impl Future<Output = ServerResult<Option<Value>>> + Send {
        async move { written(value.complete(ctx).await) }
    }

    #[inline(always)]
    fn written(outcome: Outcome) -> ServerResult<Option<Value>> {
        match outcome {
            Ok(()) => Ok(Some(WRITTEN)),
            Err(error) => Err(*error),
        }
    }

    /// Only a subscription's events come this way.
    pub fn resolve_container<T: Composite<K>, K>(
        ctx: &Selections<'_>,
        value: &T,
    ) -> impl Future<Output = ServerResult<Value>> + Send {
        async move { value.write(ctx.clone()).await.map(|()| WRITTEN).map_err(|error| *error) }
    }
}

/// The macros implement this for each object that is pointed here.
pub trait ObjectType: ContainerType {}

/// An interface says which object it holds.
pub trait Abstract: Sync {
    fn object(&self) -> &dyn AnyObject;
}

pub(super) type Selections<'a> = ContextSelectionSet<'a>;
pub(super) type Written<'a> = BoxFuture<'a, Outcome>;

pub trait AnyObject: Sync {
    fn name(&self) -> Cow<'static, str>;

    /// Boxed, or the type of one resolver's future would hold those of the whole schema.
    fn write_fields<'a>(&'a self, ctx: Selections<'a>) -> Written<'a>;
}

impl<T: ObjectType> AnyObject for T {
    fn name(&self) -> Cow<'static, str> {
        T::type_name()
    }

    fn write_fields<'a>(&'a self, ctx: Selections<'a>) -> Written<'a> {
        Box::pin(async move {
            let name = T::type_name();
            write_object(Selected::of(&name, ctx.item), |field| write_field(&ctx, self, field))
                .await
        })
    }
}

/// What has fields. Here and below, `K` only keeps the implementations from overlapping.
pub trait Composite<K>: Sync {
    fn write<'a>(&'a self, ctx: Selections<'a>) -> Written<'a>;
}

pub enum AsObject {}
pub enum AsInterface {}
pub enum AsLeaf {}
pub enum AsEnum {}

impl<T: ObjectType> Composite<AsObject> for T {
    fn write<'a>(&'a self, ctx: Selections<'a>) -> Written<'a> {
        self.write_fields(ctx)
    }
}

impl<T: Abstract> Composite<AsInterface> for T {
    /// A plan has one fragment for each type that an interface may hold.
    fn write<'a>(&'a self, ctx: Selections<'a>) -> Written<'a> {
        let own = ctx.item.node.items.iter().find_map(|selection| {
            let Selection::InlineFragment(fragment) = &selection.node else { return None };
            let on = &fragment.node.type_condition.as_ref()?.node.on.node;
            (on.as_str() == self.object().name()).then_some(&fragment.node.selection_set)
        });
        self.object().write_fields(ctx.with_selection_set(own.unwrap_or(ctx.item)))
    }
}

/// What a resolver may return: the specification's `CompleteValue`.
pub trait Complete<K>: Sync {
    /// Await it at once: a leaf is written by the call itself.
    fn complete(&self, ctx: &Context<'_>) -> impl Future<Output = Outcome> + Send;
}

#[inline]
fn leaf(write: impl FnOnce(&mut Json)) -> Ready<Outcome> {
    Output::with(|output| write(&mut output.json));
    ready(Ok(()))
}

fn null() -> Outcome {
    leaf(|json| json.raw("null")).into_inner()
}

impl<T: Composite<K>, K> Complete<(K,)> for T {
    async fn complete(&self, ctx: &Context<'_>) -> Outcome {
        self.write(ctx.with_selection_set(&ctx.item.node.selection_set)).await
    }
}

impl<T: Leaf + ?Sized> Complete<AsLeaf> for T {
    #[inline]
    fn complete(&self, _: &Context<'_>) -> impl Future<Output = Outcome> + Send {
        leaf(|json| self.write(json))
    }
}

impl<T: resolver_utils::EnumType + Sync> Complete<AsEnum> for T {
    #[inline]
    fn complete(&self, _: &Context<'_>) -> impl Future<Output = Outcome> + Send {
        let item = T::items().iter().find(|item| item.value == *self);
        leaf(|json| json.plain(item.map_or("", |item| item.name)))
    }
}

impl<T: Complete<K> + ?Sized, K> Complete<Box<K>> for &T {
    #[inline]
    fn complete(&self, ctx: &Context<'_>) -> impl Future<Output = Outcome> + Send {
        T::complete(self, ctx)
    }
}

impl<T: Complete<K>, K> Complete<Option<K>> for Option<T> {
    async fn complete(&self, ctx: &Context<'_>) -> Outcome {
        let Some(value) = self else { return null() };
        value.complete(ctx).await.or_else(Output::null_for)
    }
}

impl<T: Complete<K>, K, E: Into<Error> + Clone + Sync> Complete<Result<K>> for Result<T, E> {
    async fn complete(&self, ctx: &Context<'_>) -> Outcome {
        self.as_ref().map_err(|error| field_error(ctx, error.clone()))?.complete(ctx).await
    }
}

impl<T: Complete<K>, K> Complete<Vec<K>> for Vec<T> {
    fn complete(&self, ctx: &Context<'_>) -> impl Future<Output = Outcome> + Send {
        let item = move |index| async move {
            let item: &T = &self[index];
            item.complete(&ctx.with_index(index)).await
        };
        write_sequence(Members::Items(self.len()), item)
    }
}

pub(super) fn write_object<'a, F: Future<Output = Outcome> + Send>(
    object: Selected<'a>,
    write_field: impl Fn(&'a Positioned<Field>) -> F + Send + Sync,
) -> impl Future<Output = Outcome> + Send {
    write_sequence(Members::Fields(object), move |index| write_field(object.get(index)))
}

pub(super) async fn write_field<T: ContainerType>(
    parent: &Selections<'_>,
    object: &T,
    field: &Positioned<Field>,
) -> Outcome {
    let ctx = parent.with_field(field);
    let mut resolver = pin!(object.resolve_field(&ctx));
    // The result is large, and moving or dropping it would cost more than most resolvers do.
    poll_fn(|cx| {
        let polled = resolver.as_mut().poll(cx);
        if matches!(polled, Poll::Ready(Ok(Some(Value::Boolean(true))))) {
            std::mem::forget(polled);
            return Poll::Ready(Ok(()));
        }
        polled.map(|failure| {
            let error = failure.err().map_or_else(|| field_error(&ctx, not_bridged()), Box::new);
            null_if_nullable(&T::type_name(), &ctx, error)
        })
    })
    .await
}

/// Fails a field without running it.
pub(super) fn fail_field<T: OutputType>(
    parent: &Selections<'_>,
    field: &Positioned<Field>,
    error: crate::model::Error,
) -> Outcome {
    let ctx = parent.with_field(field);
    null_if_nullable(&T::type_name(), &ctx, field_error(&ctx, error))
}

/// An argument or a resolver can fail before there is any `Option` to catch its error.
#[cold]
fn null_if_nullable(parent: &str, ctx: &Context<'_>, error: Box<ServerError>) -> Outcome {
    let parent = ctx.schema_env.registry.types.get(parent);
    match parent.and_then(|parent| parent.field_by_name(&ctx.item.node.name.node)) {
        Some(field) if !field.ty.ends_with('!') => Output::null_for(error),
        _ => Err(error),
    }
}

#[cold]
fn field_error(ctx: &Context<'_>, error: impl Into<Error>) -> Box<ServerError> {
    ctx.set_error_path(error.into().into_server_error(ctx.item.pos)).into()
}

fn not_bridged() -> crate::model::Error {
    crate::model::Error::internal("a root object does not name the bridge as its crate")
}

/// Opens a subscription. Each event writes its value while the stream is polled for it.
pub(super) fn events<'a>(
    parent: &'a Selections<'a>,
    root: &'a impl SubscriptionType,
) -> BoxStream<'a, Outcome> {
    Box::pin(async_stream::stream! {
        let first = parent.item.node.items.first().map(|selection| &selection.node);
        let Some(Selection::Field(field)) = first else { return };
        let ctx = parent.with_field(field);
        let Some(events) = root.create_field_stream(&ctx) else { return };
        for await mut event in events {
            yield match (event.errors.pop(), event.data) {
                (Some(error), _) => Err(error.into()),
                (None, Value::Object(data)) if data.values().eq([&WRITTEN]) => {
                    Output::with(|output| output.nest_under(&field.node.response_key().node));
                    Ok(())
                }
                _ => Err(field_error(&ctx, not_bridged())),
            };
        }
    })
}

/// The one value in an operation's data. Asking `Context` for it would hash its type each time.
pub(super) fn only_data<'a, T: 'static>(ctx: &Context<'a>) -> &'a T {
    let only = ctx.query_env.query_data.values().next();
    only.and_then(|it| it.downcast_ref()).expect("an operation is entered with its data")
}

/// The parts of a resolver's `Context` that last as long as the schema.
#[derive(Clone)]
pub(super) struct Environment(SchemaEnv, extensions::Extensions);

/// The parts that belong to one operation.
pub(super) struct OperationEnvironment(SchemaEnv, QueryEnv);

impl Environment {
    /// Neither part has a public constructor, but a running schema hands them out.
    pub fn of<Q, M, S>(builder: SchemaBuilder<Q, M, S>) -> Self
    where
        Q: async_graphql::ObjectType + 'static,
        M: async_graphql::ObjectType + 'static,
        S: SubscriptionType + 'static,
    {
        let probe = Probe::default();
        builder.extension(probe.clone()).finish().execute("{ __typename }").now_or_never();
        Schema::new(probe.clone(), EmptyMutation, EmptySubscription)
            .execute("{ look }")
            .now_or_never();
        let (schema, extensions) = &*probe.0;
        let seen = schema.get().cloned().zip(extensions.get().cloned());
        seen.map(|(schema, extensions)| Self(schema, extensions)).expect("a probe does not wait")
    }

    /// `signature` names the variables, and `data` is for `Context::data`.
    pub fn enter(
        &self,
        signature: Positioned<OperationDefinition>,
        variables: Variables,
        data: Data,
    ) -> OperationEnvironment {
        let data = Arc::new(data);
        let operation = QueryEnv::new(QueryEnvInner {
            extensions: self.1.clone(),
            operation: signature,
            variables,
            operation_name: None,
            fragments: Default::default(),
            uploads: Vec::new(),
            session_data: data.clone(),
            query_data: data,
            http_headers: Default::default(),
            introspection_mode: Default::default(),
            errors: Default::default(),
        });
        OperationEnvironment(self.0.clone(), operation)
    }
}

impl OperationEnvironment {
    pub fn context<'a>(&'a self, roots: &'a Positioned<SelectionSet>) -> Selections<'a> {
        self.1.create_context(&self.0, None, roots, None)
    }
}

#[derive(Clone, Default)]
struct Probe(Arc<(OnceLock<SchemaEnv>, OnceLock<extensions::Extensions>)>);

#[Object]
impl Probe {
    async fn look(&self, ctx: &Context<'_>) -> bool {
        self.0.1.set(ctx.query_env.extensions.clone()).is_ok()
    }
}

impl extensions::ExtensionFactory for Probe {
    fn create(&self) -> Arc<dyn extensions::Extension> {
        Arc::new(self.clone())
    }
}

#[async_trait::async_trait]
impl extensions::Extension for Probe {
    async fn request(
        &self,
        ctx: &extensions::ExtensionContext<'_>,
        _: extensions::NextRequest<'_>,
    ) -> Response {
        self.0.0.get_or_init(|| ctx.schema_env.clone());
        Response::default()
    }
}
