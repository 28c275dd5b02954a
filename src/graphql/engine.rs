//! Runs one request, whichever transport brought it.

use std::sync::Arc;

use async_graphql::parser::types::{OperationType, Selection};
use async_graphql::{Request, Response};

use super::error::{annotate, server_error};
use super::{Schema, schema};
use crate::auth::Secret;
use crate::model::Result;
use crate::service::{Caller, Services};

/// What a transport knows of who is asking.
pub struct Client {
    pub secret: Result<Option<Secret>>,
    pub request_id: u64,
}

pub struct Engine {
    schema: Schema,
    services: Arc<Services>,
}

impl Engine {
    pub fn new(services: Arc<Services>) -> Self {
        Self { schema: schema().finish(), services }
    }

    pub async fn execute(&self, mut request: Request, client: &Client) -> Response {
        let secret = if only_signs_in(&mut request) { &Ok(None) } else { &client.secret };
        let caller = match secret {
            Ok(secret) => Caller::arrive(&self.services, secret.as_ref()).await.map(Arc::new),
            Err(error) => Err(error.clone()),
        };
        let mut response = match &caller {
            Ok(caller) => self.schema.execute(request.data(caller.clone())).await,
            Err(error) => Response::from_errors(vec![server_error(error.clone())]),
        };
        let may_have_written = caller.is_ok_and(|caller| caller.may_have_written());
        response
            .errors
            .iter_mut()
            .for_each(|error| annotate(error, client.request_id, may_have_written));
        response
    }
}

/// A client whose token has expired must still be able to get another.
fn only_signs_in(request: &mut Request) -> bool {
    let signs_in = |selection: &Selection| matches!(selection, Selection::Field(field) if matches!(field.node.name.node.as_str(), "login" | "register" | "__typename"));
    request.parsed_query().is_ok_and(|document| {
        document.operations.iter().all(|(_, operation)| {
            operation.node.ty == OperationType::Mutation
                && operation.node.selection_set.node.items.iter().all(|item| signs_in(&item.node))
        })
    })
}
