//! A JSON array of operations. They run in order, and share the limits on cost and on bytes.

use serde_json::value::RawValue;

use super::request::{from_json, not_json};
use crate::engine::{Answer, Client, Engine, OperationType, Refusal};

pub(super) async fn run(
    engine: &Engine,
    body: &[u8],
    client: &Client,
) -> Result<Vec<Result<Answer, Refusal>>, Refusal> {
    let items: Vec<&RawValue> =
        serde_json::from_slice(body).map_err(|error| not_json("the body", &error))?;
    if items.is_empty() {
        return Err(Refusal::malformed("the batch is empty"));
    }
    Refusal::limit(
        "max-batch",
        "the number of operations in the batch",
        items.len() as u64,
        engine.limits.max_batch,
    )?;
    engine.expect(client, items.len() - 1).await?;
    let admit = async |item: &RawValue| {
        let operation =
            engine.admit(from_json("the operation", item.get().as_bytes())?, client).await?;
        if operation.plan.kind == OperationType::Subscription {
            return Err(Refusal::invalid("a subscription cannot be part of a batch"));
        }
        Ok(operation)
    };
    let mut operations = Vec::new();
    for item in &items {
        operations.push(admit(item).await);
    }
    let cost = operations
        .iter()
        .flatten()
        .fold(0, |total: u64, operation| total.saturating_add(operation.plan.cost));
    Refusal::limit("max-cost", "the batch's cost", cost, engine.limits.query.max_cost)?;

    let (mut outcomes, mut allowance) = (Vec::new(), engine.allowance());
    for operation in operations {
        outcomes.push(async { engine.execute(operation?, client, &mut allowance).await }.await);
    }
    Ok(outcomes)
}
