//! What a resolver is told: its field, its place in the answer, and who is asking.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use async_graphql::{InputType, PathSegment, Pos, Positioned, ServerError, Value, Variables};
use async_graphql_value::Value as Literal;
use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, Stream, StreamExt, TryStreamExt};
use parking_lot::Mutex;

use super::{Json, Leaf, Outcome};
use crate::engine::admission::{Field, Plan};
use crate::engine::scope::Scope;
use crate::model;
use crate::service::Caller;

pub type Written<'a> = BoxFuture<'a, Outcome>;

/// An object, or an interface that holds one.
pub trait AnyObject: Send + Sync {
    /// Boxed, or the type of one resolver's future would hold those of the whole schema.
    fn write<'a>(&'a self, ctx: &'a Context) -> Written<'a>;
}

/// What a subscription's resolver returns, once it has handed its events to `Context::stream`.
pub struct Subscribed<T>(PhantomData<T>);

impl<T: Sync> Leaf for Subscribed<T> {
    fn write(&self, _: &mut Json) {}
}

/// What all the fields of one operation share.
pub struct Run {
    scope: Arc<Scope>,
    variables: Variables,
    is_habitual: bool,
    /// How often a resolver has asked for the scope or an argument, or has failed.
    questions: AtomicUsize,
    /// Where a subscription's resolver leaves its events.
    events: Mutex<Option<Events>>,
}

type Events = BoxStream<'static, model::Result<Box<dyn AnyObject>>>;

impl Run {
    pub fn new(plan: &Plan, scope: Arc<Scope>, variables: Variables) -> Self {
        let is_habitual = plan.is_habitual();
        Self { scope, variables, is_habitual, questions: 0.into(), events: Mutex::default() }
    }

    pub fn take_events(&self) -> Option<Events> {
        self.events.lock().take()
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The macros know it by this name.
    pub item: &'a Positioned<Field>,
    /// Set on an item of that field's list.
    index: Option<usize>,
    parent: Option<&'a Context<'a>>,
    run: &'a Run,
}

pub fn caller<'a>(ctx: &Context<'a>) -> &'a Caller {
    &ctx.scope().caller
}

impl<'a> Context<'a> {
    pub fn root(run: &'a Run, item: &'a Positioned<Field>) -> Self {
        Self { item, index: None, parent: None, run }
    }

    pub(super) fn with_field(&'a self, item: &'a Positioned<Field>) -> Self {
        Self { item, index: None, parent: Some(self), ..*self }
    }

    pub(super) fn with_index(&'a self, index: usize) -> Self {
        Self { index: Some(index), parent: Some(self), ..*self }
    }

    pub fn scope(&self) -> &'a Arc<Scope> {
        &self.ask().scope
    }

    /// If it is at hand. Once a mark has an emoji it keeps it, so asking leaves no hole in a rendering.
    pub fn known_emoji(&self, mark: model::Mark) -> Option<Arc<str>> {
        self.run.scope.caller.known_emoji(mark)
    }

    pub(super) fn is_habitual(&self) -> bool {
        self.run.is_habitual
    }

    pub(super) fn questions(&self) -> usize {
        self.run.questions.load(Relaxed)
    }

    /// The one way to what differs between requests, so that `keeping.rs` knows who went there.
    fn ask(&self) -> &'a Run {
        // One task runs all of an operation's fields.
        self.run.questions.store(self.questions().wrapping_add(1), Relaxed);
        self.run
    }

    pub fn stream<T: AnyObject + 'static>(
        &self,
        events: impl Stream<Item = model::Result<T>> + Send + 'static,
    ) -> Subscribed<T> {
        let events = events.map_ok(|event| Box::new(event) as Box<dyn AnyObject>);
        *self.run.events.lock() = Some(events.boxed());
        Subscribed(PhantomData)
    }

    /// The macros read each argument with this.
    pub fn param_value<T: InputType>(
        &self,
        name: &str,
        default: Option<fn() -> T>,
    ) -> Result<(Pos, T), ServerError> {
        self.ask();
        let given = self.item.node.arguments.iter().find(|(it, _)| it == name).map(|it| &it.1);
        let at = given.map_or_else(Pos::default, |value| value.pos);
        let value = match (given, default) {
            (None, Some(default)) => Ok(default()),
            _ => T::parse(given.and_then(|value| self.substitute(&value.node))),
        };
        value.map(|value| (at, value)).map_err(|error| error.into_server_error(at))
    }

    /// None for a variable that was left out.
    fn substitute(&self, literal: &Literal) -> Option<Value> {
        match literal {
            Literal::Variable(name) => self.run.variables.get(name).cloned(),
            Literal::List(items) => {
                Some(items.iter().map(|item| self.substitute(item).unwrap_or_default()).collect())
            }
            Literal::Object(fields) => {
                let given = |(name, field): (&async_graphql::Name, _)| {
                    Some((name.clone(), self.substitute(field)?))
                };
                Some(Value::Object(fields.iter().filter_map(given).collect()))
            }
            scalar => scalar.clone().into_const(),
        }
    }

    #[cold]
    pub fn failure(&self, error: impl Into<async_graphql::Error>) -> Box<ServerError> {
        self.set_error_path(error.into().into_server_error(self.item.pos))
    }

    #[cold]
    pub fn set_error_path(&self, mut error: ServerError) -> Box<ServerError> {
        self.ask();
        let segment = |ctx: &Context| match ctx.index {
            Some(index) => PathSegment::Index(index),
            None => PathSegment::Field(ctx.item.node.key.to_string()),
        };
        error.path = std::iter::successors(Some(self), |ctx| ctx.parent).map(segment).collect();
        error.path.reverse();
        error.into()
    }
}
