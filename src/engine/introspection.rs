//! Introspection, as objects like any others, so that it is written and bounded as they are.

use std::sync::Arc;

use apollo_compiler::ast::{
    self, DirectiveDefinition, DirectiveList, EnumValueDefinition, FieldDefinition,
    InputValueDefinition,
};
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::{Name, Node};
use async_graphql::Object;

use super::admission::Types;

pub(super) struct Introspection(pub Arc<Types>);

#[Object(name = "Query", crate = "crate::engine::bridge")]
impl Introspection {
    #[graphql(name = "__schema")]
    fn schema(&self) -> Schema<'_> {
        Schema(&self.0)
    }

    #[graphql(name = "__type")]
    fn named(&self, name: String) -> Option<Type<'_>> {
        Type::named(&self.0, &name)
    }
}

struct Schema<'a>(&'a Types);

impl<'a> Schema<'a> {
    fn root(&self, kind: ast::OperationType) -> Option<Type<'a>> {
        Type::named(self.0, self.0.schema.root_operation(kind)?)
    }
}

#[Object(name = "__Schema", crate = "crate::engine::bridge")]
impl Schema<'_> {
    fn description(&self) -> Option<&str> {
        self.0.schema.schema_definition.description.as_deref()
    }

    fn types(&self) -> Vec<Type<'_>> {
        Type::all(self.0, self.0.schema.types.keys())
    }

    fn query_type(&self) -> Option<Type<'_>> {
        self.root(ast::OperationType::Query)
    }

    fn mutation_type(&self) -> Option<Type<'_>> {
        self.root(ast::OperationType::Mutation)
    }

    fn subscription_type(&self) -> Option<Type<'_>> {
        self.root(ast::OperationType::Subscription)
    }

    fn directives(&self, include_deprecated: Option<bool>) -> Vec<Directive<'_>> {
        let all = self.0.schema.directive_definitions.values();
        let wanted = all.filter(|it| is_wanted(&it.directives, include_deprecated));
        wanted.map(|it| Directive(self.0, it)).collect()
    }
}

struct Type<'a>(&'a Types, ast::Type);

impl<'a> Type<'a> {
    fn named(types: &'a Types, name: &str) -> Option<Self> {
        let (name, _) = types.schema.types.get_key_value(name)?;
        Some(Self(types, ast::Type::Named(name.clone())))
    }

    fn all<'n>(types: &'a Types, names: impl Iterator<Item = &'n Name>) -> Vec<Self> {
        names.filter_map(|name| Self::named(types, name)).collect()
    }

    /// None for a list or a non-null type.
    fn definition(&self) -> Option<&'a ExtendedType> {
        let ast::Type::Named(name) = &self.1 else { return None };
        self.0.schema.types.get(name)
    }
}

#[Object(name = "__Type", crate = "crate::engine::bridge")]
impl Type<'_> {
    fn kind(&self) -> &str {
        match self.definition() {
            None if self.1.is_non_null() => "NON_NULL",
            None => "LIST",
            Some(ExtendedType::Scalar(_)) => "SCALAR",
            Some(ExtendedType::Object(_)) => "OBJECT",
            Some(ExtendedType::Interface(_)) => "INTERFACE",
            Some(ExtendedType::Union(_)) => "UNION",
            Some(ExtendedType::Enum(_)) => "ENUM",
            Some(ExtendedType::InputObject(_)) => "INPUT_OBJECT",
        }
    }

    fn name(&self) -> Option<&str> {
        Some(self.definition()?.name().as_str())
    }

    fn description(&self) -> Option<&str> {
        self.definition()?.description().map(Node::as_str)
    }

    fn fields(&self, include_deprecated: Option<bool>) -> Option<Vec<Field<'_>>> {
        let fields = match self.definition()? {
            ExtendedType::Object(object) => &object.fields,
            ExtendedType::Interface(interface) => &interface.fields,
            _ => return None,
        };
        let wanted = fields.values().filter(|it| is_wanted(&it.directives, include_deprecated));
        Some(wanted.map(|it| Field(self.0, it)).collect())
    }

    fn interfaces(&self) -> Option<Vec<Type<'_>>> {
        let names = match self.definition()? {
            ExtendedType::Object(object) => &object.implements_interfaces,
            ExtendedType::Interface(interface) => &interface.implements_interfaces,
            _ => return None,
        };
        Some(Type::all(self.0, names.iter().map(|name| &**name)))
    }

    fn possible_types(&self) -> Option<Vec<Type<'_>>> {
        Some(Type::all(self.0, self.0.possible(self.definition()?.name())?.iter()))
    }

    fn enum_values(&self, include_deprecated: Option<bool>) -> Option<Vec<EnumValue<'_>>> {
        let values = self.definition()?.as_enum()?.values.values();
        let wanted = values.filter(|it| is_wanted(&it.directives, include_deprecated));
        Some(wanted.map(|it| EnumValue(it)).collect())
    }

    fn input_fields(&self, include_deprecated: Option<bool>) -> Option<Vec<InputValue<'_>>> {
        let fields = self.definition()?.as_input_object()?.fields.values();
        Some(InputValue::all(self.0, fields, include_deprecated))
    }

    fn of_type(&self) -> Option<Type<'_>> {
        match &self.1 {
            ast::Type::Named(_) => None,
            ast::Type::List(item) => Some(Type(self.0, (**item).clone())),
            non_null => Some(Type(self.0, non_null.clone().nullable())),
        }
    }

    #[graphql(name = "specifiedByURL")]
    fn specified_by_url(&self) -> Option<&str> {
        text_argument(self.definition()?.directives(), "specifiedBy", "url")
    }

    fn is_one_of(&self) -> Option<bool> {
        Some(self.definition()?.as_input_object()?.directives.has("oneOf"))
    }
}

/// Declares a part of the schema that has a name and a description, and may be deprecated.
macro_rules! member {
    ($type:ident = $graphql:literal, $definition:tt . $name:ident { $($resolvers:tt)* }) => {
        #[Object(name = $graphql, crate = "crate::engine::bridge")]
        impl $type<'_> {
            fn name(&self) -> &str {
                self.$definition.$name.as_str()
            }

            fn description(&self) -> Option<&str> {
                self.$definition.description.as_deref()
            }

            fn is_deprecated(&self) -> bool {
                self.$definition.directives.has("deprecated")
            }

            fn deprecation_reason(&self) -> Option<&str> {
                let directives = &self.$definition.directives;
                let reason = text_argument(directives, "deprecated", "reason");
                directives.has("deprecated").then(|| reason.unwrap_or("No longer supported"))
            }

            $($resolvers)*
        }
    };
}

struct Field<'a>(&'a Types, &'a FieldDefinition);
struct InputValue<'a>(&'a Types, &'a InputValueDefinition);
struct EnumValue<'a>(&'a EnumValueDefinition);
struct Directive<'a>(&'a Types, &'a DirectiveDefinition);

member!(Field = "__Field", 1.name {
    async fn args(&self, include_deprecated: Option<bool>) -> Vec<InputValue<'_>> {
        InputValue::all(self.0, self.1.arguments.iter(), include_deprecated)
    }

    async fn r#type(&self) -> Type<'_> {
        Type(self.0, self.1.ty.clone())
    }
});

member!(InputValue = "__InputValue", 1.name {
    async fn r#type(&self) -> Type<'_> {
        Type(self.0, (*self.1.ty).clone())
    }

    async fn default_value(&self) -> Option<String> {
        Some(self.1.default_value.as_ref()?.serialize().no_indent().to_string())
    }
});

member!(EnumValue = "__EnumValue", 0.value {});

member!(Directive = "__Directive", 1.name {
    async fn locations(&self) -> Vec<&str> {
        self.1.locations.iter().map(|location| location.name()).collect()
    }

    async fn args(&self, include_deprecated: Option<bool>) -> Vec<InputValue<'_>> {
        InputValue::all(self.0, self.1.arguments.iter(), include_deprecated)
    }

    async fn is_repeatable(&self) -> bool {
        self.1.repeatable
    }
});

impl<'a> InputValue<'a> {
    fn all(
        types: &'a Types,
        definitions: impl Iterator<Item = &'a Node<InputValueDefinition>>,
        include_deprecated: Option<bool>,
    ) -> Vec<Self> {
        let wanted = definitions.filter(|it| is_wanted(&it.directives, include_deprecated));
        wanted.map(|it| Self(types, it)).collect()
    }
}

fn is_wanted(directives: &DirectiveList, include_deprecated: Option<bool>) -> bool {
    include_deprecated == Some(true) || !directives.has("deprecated")
}

fn text_argument<'a>(all: &'a DirectiveList, directive: &str, argument: &str) -> Option<&'a str> {
    all.get(directive)?.specified_argument_by_name(argument)?.as_str()
}
