//! From text to a valid document. The order matters: each stage bounds the work of the next, and
//! all of it runs on a thread that no timeout can interrupt.

use apollo_compiler::diagnostic::ToCliReport;
use apollo_compiler::executable::Operation;
use apollo_compiler::validation::DiagnosticList;
use apollo_compiler::{ExecutableDocument, Node, ast};
use async_graphql::ServerError;

use super::lexical::{self, Places};
use super::types::Types;
use super::{amendments, shape};
use crate::config::QueryLimits;
use crate::engine::error::Refusal;
use crate::model::quote;

const MAX_ERRORS: usize = 20;
/// A message quotes names, which may be as long as the query.
const MAX_MESSAGE_CHARS: usize = 300;
/// Roughly what one token takes once it is parsed.
const BYTES_PER_TOKEN: usize = 160;

pub(super) struct Document {
    pub valid: ExecutableDocument,
    pub places: Places,
    pub bytes: u64,
}

impl Document {
    pub fn new(query: &str, types: &Types, limits: &QueryLimits) -> Result<Self, Refusal> {
        let places = lexical::check(query, limits)?;
        let refuse = |errors: DiagnosticList| {
            let errors = errors.iter().filter(|it| !amendments::is_mistaken(it.error));
            let errors = errors.take(MAX_ERRORS).map(|diagnostic| {
                let message =
                    format!("{:.MAX_MESSAGE_CHARS$}", amendments::message(diagnostic.error));
                ServerError::new(message, diagnostic.error.location().map(|at| places.of(Some(at))))
            });
            Refusal::invalid_all(errors.collect())
        };
        let syntax = ast::Document::parse(amendments::without_commas(query), "query");
        let syntax = syntax.map_err(|it| refuse(it.errors))?;
        if let Some((offset, problem)) = amendments::misnamed_value(query) {
            return Err(Refusal::invalid_all(vec![ServerError::new(
                problem,
                Some(places.at(offset)),
            )]));
        }
        let valid = syntax.to_executable(&types.schema).map_err(|it| refuse(it.errors))?;
        shape::check(&valid, limits)?;
        let verdict = amendments::without_null_defaults(valid.clone()).validate(&types.schema);
        if let Some(refusal) =
            verdict.err().map(|it| refuse(it.errors)).filter(|it| !it.errors.is_empty())
        {
            return Err(refusal);
        }
        let bytes = (2 * query.len() + places.count() * BYTES_PER_TOKEN) as u64;
        Ok(Self { valid, places, bytes })
    }

    pub fn operation(&self, name: Option<&str>) -> Result<&Node<Operation>, Refusal> {
        let name = name.filter(|name| !name.is_empty());
        self.valid.operations.get(name).map_err(|_| match name {
            Some(name) => Refusal::invalid(format!("there is no operation named {}", quote(name))),
            None => Refusal::invalid(
                "the document has several operations; choose one with `operationName`",
            ),
        })
    }
}
