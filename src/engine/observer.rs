//! What an operator sees of each operation: its count, its latency and its span.

use std::collections::HashSet;
use std::time::Duration;

use metrics::{Counter, Histogram, counter, histogram};
use parking_lot::Mutex;
use tracing::Span;
use tracing::field::Empty;

use super::admission::{OperationType, Plan};
use super::error::RequestId;
use crate::telemetry::TraceParent;

/// Clients choose the names. Past this many series, an operation is told apart by its field alone.
const MAX_NAMED_SERIES: usize = 100;
const MAX_NAME_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Ok,
    /// Through the client's fault.
    Refused,
    Failed,
}

const OUTCOMES: [&str; 3] = ["ok", "refused", "failed"];

pub(super) struct Observer {
    /// For queries and for mutations, by `Outcome`.
    operations: [[Counter; 3]; 2],
    named: Mutex<HashSet<[String; 2]>>,
}

impl Default for Observer {
    fn default() -> Self {
        let counters = |kind| {
            OUTCOMES.map(|it| counter!("tidings_operations_total", "kind" => kind, "outcome" => it))
        };
        Self { operations: ["query", "mutation"].map(counters), named: Mutex::default() }
    }
}

impl Observer {
    pub fn record(&self, plan: &Plan, outcome: Outcome, taken: Duration, span: &Span) {
        let is_mutation = plan.kind == OperationType::Mutation;
        self.operations[usize::from(is_mutation)][outcome as usize].increment(1);
        plan.latency.get_or_init(|| self.latency(plan)).record(taken);
        span.record("tidings.outcome", OUTCOMES[outcome as usize]);
        if let Outcome::Failed = outcome {
            span.record("otel.status_code", "error");
        }
    }

    fn latency(&self, plan: &Plan) -> Histogram {
        let (mut named, labels) = (self.named.lock(), [name(plan), field(plan)].map(str::to_owned));
        if named.len() < MAX_NAMED_SERIES {
            named.insert(labels.clone());
        }
        let operation = if named.contains(&labels) { name(plan) } else { "(other)" }.to_owned();
        let [_, field] = labels;
        histogram!("tidings_operation_duration_seconds", "operation" => operation, "field" => field)
    }
}

pub(super) fn span(plan: &Plan, parent: &TraceParent, request_id: &RequestId) -> Span {
    parent.adopt(tracing::trace_span!(
        "operation",
        otel.name = format!("{} {}", plan.kind, field(plan)),
        otel.kind = "server",
        otel.status_code = Empty,
        graphql.operation.name = name(plan),
        "graphql.operation.type" = plan.kind.name(),
        tidings.outcome = Empty,
        tidings.request_id = &**request_id,
    ))
}

fn name(plan: &Plan) -> &str {
    let name = plan.name.as_deref().unwrap_or("(anonymous)");
    name.get(..MAX_NAME_BYTES).unwrap_or(name)
}

/// The first that it asks for, by the schema's name and not by its alias.
fn field(plan: &Plan) -> &str {
    plan.roots.fields.first().map_or("__typename", |it| &it.node.name.node)
}
