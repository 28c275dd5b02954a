//! Counts the memory that subscriptions hold, for each user and each address.

use std::sync::Arc;

use foldhash::HashMap;
use metrics::{counter, gauge};
use parking_lot::Mutex;

use crate::config::StreamLimits;
use crate::model::{Error, Result};
use crate::service::{Caller, Payer};

const HELD: &str = "tidings_subscription_bytes";

pub(super) struct Quotas {
    limits: StreamLimits,
    held: Mutex<HashMap<Payer, u64>>,
}

/// Dropping it gives the bytes back.
pub struct Share {
    quotas: Arc<Quotas>,
    payers: [Option<Payer>; 2],
    bytes: u64,
}

impl Quotas {
    pub fn new(limits: StreamLimits) -> Arc<Self> {
        Arc::new(Self { limits, held: Mutex::default() })
    }

    pub fn take(self: &Arc<Self>, caller: &Caller, bytes: u64) -> Result<Share> {
        let payers = [caller.viewer().map(Payer::User), Some(Payer::Address(caller.address))];
        let mut held = self.held.lock();
        for payer in payers.iter().flatten() {
            let (whose, flag, limit) = match payer {
                Payer::User(_) => {
                    ("user", "max-streams-per-user", self.limits.max_streams_per_user)
                }
                Payer::Address(_) => {
                    ("address", "max-streams-per-address", self.limits.max_streams_per_address)
                }
            };
            let (total, limit) = (held.get(payer).unwrap_or(&0) + bytes, limit.as_u64());
            if total > limit {
                let advice = if bytes > limit { "ask for less" } else { "close some" };
                let problem = format!(
                    "the subscriptions of this {whose} would hold {total} bytes, so {advice}; \
                     the limit is {limit}"
                );
                counter!("tidings_subscriptions_refused_total", "limit" => flag).increment(1);
                return Err(Error::OverLimit(flag, problem.into()));
            }
        }
        payers.into_iter().flatten().for_each(|payer| *held.entry(payer).or_default() += bytes);
        gauge!(HELD).increment(bytes as f64);
        Ok(Share { quotas: self.clone(), payers, bytes })
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        gauge!(HELD).decrement(self.bytes as f64);
        let mut held = self.quotas.held.lock();
        for payer in self.payers.into_iter().flatten() {
            match held.remove(&payer).map(|total| total - self.bytes) {
                None | Some(0) => {}
                Some(rest) => _ = held.insert(payer, rest),
            }
        }
    }
}
