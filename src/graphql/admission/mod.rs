//! The one step that every request passes before it runs, on every transport.
//!
//! async-graphql expands fragments while it validates, before it compares any limit and on a
//! thread that no timeout can interrupt. So the order here matters: each stage bounds the work of
//! the next.

mod cost;
mod lexical;
mod normalize;
mod plan;
mod shape;
#[cfg(test)]
mod tests;
mod validator;
mod variables;

use std::sync::Arc;

use async_graphql::parser::parse_query;
use async_graphql::parser::types::{
    DocumentOperations, ExecutableDocument, OperationDefinition, OperationType, Selection,
};
use async_graphql::{Pos, Positioned, Request, SchemaEnv, Variables};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::Refusal;
use crate::cache::Memo;
use crate::config::QueryLimits;
use plan::{Measures, Plan};
use validator::Validator;

const DOCUMENT_CACHE_BYTES: u64 = 16 << 20;
const PLAN_CACHE_BYTES: u64 = 8 << 20;
/// Roughly what one token takes once it is parsed.
const BYTES_PER_TOKEN: u64 = 160;

type Hash = [u8; 32];

/// A request as the client sent it.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub query: Option<String>,
    pub operation_name: Option<String>,
    pub variables: Option<Variables>,
    pub extensions: Option<Extensions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Extensions {
    persisted_query: Option<PersistedQuery>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PersistedQuery {
    version: u32,
    sha256_hash: String,
}

/// A request that is valid and within the limits.
pub struct Operation {
    pub kind: OperationType,
    pub cost: u64,
    pub(super) plan: Arc<Plan>,
    pub(super) variables: Variables,
}

impl Operation {
    pub(super) fn root_fields(&self) -> impl Iterator<Item = &str> {
        let fields =
            self.plan.definition.node.selection_set.node.items.iter().filter_map(
                |item| match &item.node {
                    Selection::Field(field) => Some(field.node.name.node.as_str()),
                    _ => None,
                },
            );
        fields.filter(|&name| name != "__typename")
    }

    pub(super) fn into_request(self) -> Request {
        let mut request = Request::new("").variables(self.variables);
        let operations = DocumentOperations::Single(self.plan.definition.clone());
        request.set_parsed_query(ExecutableDocument { operations, fragments: Default::default() });
        request
    }
}

pub struct Admission {
    limits: QueryLimits,
    validator: Validator,
    /// Valid documents by their SHA-256, which makes this the store of persisted queries too.
    documents: Memo<Hash, Arc<ExecutableDocument>>,
    /// By their document, and where in it their operation starts.
    plans: Memo<(Hash, Pos, Measures), Arc<Plan>>,
}

impl Admission {
    pub fn new(limits: QueryLimits) -> Self {
        let (documents, plans) = (Memo::new(DOCUMENT_CACHE_BYTES), Memo::new(PLAN_CACHE_BYTES));
        Self { limits, validator: Validator::new(), documents, plans }
    }

    pub(super) fn environment(&self) -> &SchemaEnv {
        &self.validator.environment
    }

    pub fn admit(&self, params: Params) -> Result<Operation, Refusal> {
        let persisted = params.extensions.and_then(|extensions| extensions.persisted_query);
        let (hash, document) = self.document(params.query.as_deref(), persisted)?;
        let operation = select(&document, params.operation_name.as_deref())?;
        let registry = self.validator.registry();
        let variables =
            variables::coerce(registry, &operation.node, params.variables.unwrap_or_default())?;
        let key = (hash, operation.pos, Measures::of(&variables));
        let plan = match self.plans.get(&key) {
            Some(plan) => plan,
            None => {
                let plan = Arc::new(normalize::normalize(registry, &document, operation, &key.2)?);
                Refusal::limit("max-cost", "the query's cost", plan.cost, self.limits.max_cost)?;
                self.plans.insert(key, plan.clone(), plan.bytes());
                plan
            }
        };
        let operation = Operation { kind: operation.node.ty, cost: plan.cost, plan, variables };
        let roots = operation.plan.definition.node.selection_set.node.items.len();
        if operation.kind == OperationType::Subscription
            && (roots, operation.root_fields().count()) != (1, 1)
        {
            return Err(Refusal::invalid("a subscription must select exactly one field"));
        }
        Ok(operation)
    }

    fn document(
        &self,
        query: Option<&str>,
        persisted: Option<PersistedQuery>,
    ) -> Result<(Hash, Arc<ExecutableDocument>), Refusal> {
        let claimed = persisted.map(|persisted| persisted.hash()).transpose()?;
        let Some(query) = query else {
            let hash = claimed.ok_or_else(|| Refusal::malformed("the request has no `query`"))?;
            return Ok((
                hash,
                self.documents.get(&hash).ok_or_else(Refusal::unknown_persisted_query)?,
            ));
        };
        let hash: Hash = Sha256::digest(query).into();
        if claimed.is_some_and(|claimed| claimed != hash) {
            return Err(Refusal::malformed("`sha256Hash` is not the hash of `query`"));
        }
        if let Some(document) = self.documents.get(&hash) {
            return Ok((hash, document));
        }
        let tokens = lexical::check(query, &self.limits)?;
        let document =
            parse_query(query).map_err(|error| Refusal::invalid_all(vec![error.into()]))?;
        shape::check(&document, &self.limits)?;
        self.validator.check(&document)?;
        let document = Arc::new(document);
        self.documents.insert(
            hash,
            document.clone(),
            query.len() as u64 + tokens * BYTES_PER_TOKEN,
        );
        Ok((hash, document))
    }
}

impl PersistedQuery {
    fn hash(&self) -> Result<Hash, Refusal> {
        if self.version != 1 {
            return Err(Refusal::malformed("only version 1 of persisted queries is supported"));
        }
        hex::FromHex::from_hex(&self.sha256_hash)
            .map_err(|_| Refusal::malformed("`sha256Hash` must be 64 hex digits"))
    }
}

fn select<'a>(
    document: &'a ExecutableDocument,
    name: Option<&str>,
) -> Result<&'a Positioned<OperationDefinition>, Refusal> {
    let mut operations = document.operations.iter();
    match name.filter(|name| !name.is_empty()) {
        Some(wanted) => {
            operations.find(|(name, _)| name.is_some_and(|name| name == wanted)).ok_or_else(|| {
                Refusal::invalid(format!(
                    "there is no operation named {}",
                    crate::model::quote(wanted)
                ))
            })
        }
        None => operations.next().filter(|_| operations.len() == 0).ok_or_else(|| {
            Refusal::invalid("the document has several operations; choose one with `operationName`")
        }),
    }
    .map(|(_, operation)| operation)
}
