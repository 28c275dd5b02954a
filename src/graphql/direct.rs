//! A way for objects to write their JSON as they resolve.
//!
//! async-graphql boxes a future for each field, builds a tree of maps, and then serialises it,
//! which together cost several times what the resolvers of a warm page do. Its macros can be
//! pointed at another crate: this module is async-graphql with one function replaced. A type opts
//! in with `crate = "crate::graphql::direct"` and `Shortcuts`, and mixes freely with those that do not.

pub use async_graphql::*;

pub mod resolver_utils {
    use std::task::Poll;

    use async_graphql::parser::types::{Field, Selection};
    pub use async_graphql::resolver_utils::*;
    use async_graphql::{ContextSelectionSet, Positioned, ServerResult, Value};
    use futures_util::future::try_join_all;
    use futures_util::poll;

    use crate::graphql::json::Json;
    use crate::graphql::shortcut::{Shortcuts, write_member};

    /// Admission has left an object's selections as plain fields, each key once.
    pub(in crate::graphql) async fn resolve_container<T: ContainerType + Shortcuts>(
        ctx: &ContextSelectionSet<'_>,
        object: &T,
    ) -> ServerResult<Value> {
        let mut json = Json::object();
        let (mut gaps, mut waiting) = (Vec::new(), Vec::new());
        // Most fields are ready at once, and pass their box on to the next.
        let mut spare = None;
        for selection in &ctx.item.node.items {
            let Selection::Field(field) = &selection.node else { continue };
            if write_member(object, &ctx.with_field(field), &mut json) {
                continue;
            }
            let mut resolving = match spare.take() {
                None => Box::pin(resolve_field(ctx, object, field)),
                Some(mut boxed) => {
                    std::pin::Pin::set(&mut boxed, resolve_field(ctx, object, field));
                    boxed
                }
            };
            match poll!(&mut resolving) {
                Poll::Ready(value) => {
                    json.value(&value?);
                    spare = Some(resolving);
                }
                Poll::Pending => {
                    gaps.push(json.gap());
                    waiting.push(resolving);
                }
            }
        }
        if !waiting.is_empty() {
            json = json.fill(gaps.into_iter().zip(try_join_all(waiting).await?));
        }
        Ok(json.into_object())
    }

    async fn resolve_field<T: ContainerType>(
        ctx: &ContextSelectionSet<'_>,
        object: &T,
        field: &Positioned<Field>,
    ) -> ServerResult<Value> {
        Ok(object.resolve_field(&ctx.with_field(field)).await?.unwrap_or_default())
    }
}
