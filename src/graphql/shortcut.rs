//! Writes the commonest fields straight into their parent's JSON, when their resolvers are ready.
//!
//! A shortcut calls the same resolver as async-graphql would, and skips only the futures and values
//! around it. Where it has no answer at once, or an error, the field takes the ordinary way.

use async_graphql::parser::types::Selection;
use async_graphql::{Context, ID, OutputType};

use super::json::Json;

pub(super) trait Shortcuts: OutputType {
    /// None if the field that `ctx` names has to take the ordinary way. The caller then discards
    /// what was written.
    fn write_field(&self, _: &Context<'_>, _: &mut Json) -> Option<()> {
        None
    }
}

/// Names the fields that have a shortcut. Each must take no arguments, and be harmless to repeat.
macro_rules! shortcuts {
    ($object:ty { $($name:literal => $resolver:ident),* $(,)? }) => {
        impl $crate::graphql::shortcut::Shortcuts for $object {
            fn write_field(
                &self,
                ctx: &async_graphql::Context<'_>,
                json: &mut $crate::graphql::json::Json,
            ) -> Option<()> {
                use futures_util::FutureExt;
                use $crate::graphql::shortcut::Write;
                match ctx.item.node.name.node.as_str() {
                    $($name => self.$resolver(ctx).now_or_never()?.write(ctx, json),)*
                    _ => None,
                }
            }
        }

        impl $crate::graphql::shortcut::Write for $object {
            fn write(
                &self,
                ctx: &async_graphql::Context<'_>,
                json: &mut $crate::graphql::json::Json,
            ) -> Option<()> {
                $crate::graphql::shortcut::write_object(self, ctx, json)
            }
        }
    };
}

pub(super) use shortcuts;

/// What a resolver with a shortcut may return.
pub(super) trait Write {
    fn write(&self, ctx: &Context<'_>, json: &mut Json) -> Option<()>;
}

/// Writes the field's key, and its value if that is ready.
pub(super) fn write_member<T: Shortcuts>(object: &T, ctx: &Context<'_>, json: &mut Json) -> bool {
    json.key(&ctx.item.node.response_key().node);
    if ctx.item.node.name.node == "__typename" {
        json.string(&T::type_name());
        return true;
    }
    json.attempt(|json| object.write_field(ctx, json))
}

pub(super) fn write_object(
    object: &impl Shortcuts,
    ctx: &Context<'_>,
    json: &mut Json,
) -> Option<()> {
    json.raw("{");
    for selection in &ctx.item.node.selection_set.node.items {
        let Selection::Field(field) = &selection.node else { return None };
        write_member(object, &ctx.with_field(field), json).then_some(())?;
    }
    json.raw("}");
    Some(())
}

impl<T: Write> Write for Vec<T> {
    fn write(&self, ctx: &Context<'_>, json: &mut Json) -> Option<()> {
        json.raw("[");
        for item in self {
            json.separate();
            item.write(ctx, json)?;
        }
        json.raw("]");
        Some(())
    }
}

impl<T: Write> Write for Option<T> {
    fn write(&self, ctx: &Context<'_>, json: &mut Json) -> Option<()> {
        let Some(value) = self else {
            json.raw("null");
            return Some(());
        };
        value.write(ctx, json)
    }
}

impl<T: Write, E> Write for Result<T, E> {
    fn write(&self, ctx: &Context<'_>, json: &mut Json) -> Option<()> {
        self.as_ref().ok()?.write(ctx, json)
    }
}

impl<T: Write + ?Sized> Write for &T {
    fn write(&self, ctx: &Context<'_>, json: &mut Json) -> Option<()> {
        T::write(self, ctx, json)
    }
}

macro_rules! scalars {
    ($($scalar:ty => $method:ident),*) => {$(
        impl Write for $scalar {
            fn write(&self, _: &Context<'_>, json: &mut Json) -> Option<()> {
                json.$method(self);
                Some(())
            }
        }
    )*};
}

scalars!(str => string, String => string, ID => string, i32 => serialize, bool => serialize);
