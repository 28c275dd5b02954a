//! Answers that are the same for everyone and slow to work out, so that one serves many requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::model::{Result, Watermark};
use crate::service::Caller;
use crate::store::SlowConnection;

const MAX_AGE: Duration = Duration::from_mins(1);
/// An answer that is quicker than this is simply worked out again after a write.
const CHEAP: Duration = Duration::from_millis(20);
/// Otherwise it is kept for this many times as long as it took.
const THRIFT: u32 = 100;

struct Answer<T> {
    value: T,
    watermark: Watermark,
    made: Instant,
    took: Duration,
    /// Whether the next is being worked out.
    is_being_renewed: bool,
}

#[derive(Clone)]
pub struct SharedAnswer<T>(Arc<Mutex<Option<Answer<T>>>>);

impl<T> Default for SharedAnswer<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Clone> SharedAnswer<T> {
    pub fn at(&self, watermark: Watermark) -> Option<T> {
        let serves = |answer: &&Answer<T>| {
            let age = answer.made.elapsed();
            let is_recent_enough = answer.took > CHEAP && age < answer.took * THRIFT;
            age < MAX_AGE
                && watermark.history == answer.watermark.history
                && (watermark.position <= answer.watermark.position || is_recent_enough)
        };
        self.0.lock().as_ref().filter(serves).map(|answer| answer.value.clone())
    }

    /// True once for a slow answer, when it is near its end, so that no request has to wait for the next.
    fn claim_renewal(&self, watermark: Watermark) -> bool {
        let is_due = |answer: &&mut Answer<T>| {
            let is_current = watermark.position <= answer.watermark.position;
            let life = if is_current { MAX_AGE } else { MAX_AGE.min(answer.took * THRIFT) };
            answer.took > CHEAP && answer.made.elapsed() > life * 3 / 4
        };
        self.0
            .lock()
            .as_mut()
            .filter(is_due)
            .is_some_and(|it| !std::mem::replace(&mut it.is_being_renewed, true))
    }

    /// For when a request's turn has come, by which time another may have done the work.
    pub async fn renew(
        self,
        watermark: Watermark,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        match self.at(watermark) {
            Some(value) => Ok(value),
            None => self.replace(watermark, work).await,
        }
    }

    async fn replace(
        self,
        watermark: Watermark,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (started, value) = (Instant::now(), work.await?);
        *self.0.lock() = Some(Answer {
            value: value.clone(),
            watermark,
            made: Instant::now(),
            took: started.elapsed(),
            is_being_renewed: false,
        });
        Ok(value)
    }
}

impl Caller {
    /// The caller who finds the answer out of date pays for the next answer.
    pub(in crate::service) async fn shared_answer<T: Clone + Send + 'static, F>(
        &self,
        shared: &SharedAnswer<T>,
        work: impl FnOnce(Arc<SlowConnection>) -> F + Send + 'static,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let watermark = self.services.log.watermark();
        match shared.at(watermark) {
            Some(value) if shared.claim_renewal(watermark) => {
                let (services, shared) = (self.services.clone(), shared.clone());
                let renew = move |store| shared.replace(watermark, work(store));
                tokio::spawn(async move { services.slow_queue.run(None, renew).await });
                Ok(value)
            }
            Some(value) => Ok(value),
            None => self.slowly(|store| shared.clone().renew(watermark, work(store))).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Position, SortKey};

    #[test]
    fn a_slow_answer_is_renewed_once_while_it_still_serves() {
        let at = |it| Watermark {
            position: Position(it),
            nonce: 0,
            newest: SortKey::MIN,
            history: Position(0),
        };
        let (then, now) = (at(1), at(2));
        let (slow, quick) = (Duration::from_millis(500), Duration::from_millis(1));
        for (took, age, is_due) in [(slow, 0, false), (slow, 38_000, true), (quick, 38_000, false)]
        {
            let made = Instant::now() - Duration::from_millis(age);
            let answer = Answer { value: (), watermark: then, made, took, is_being_renewed: false };
            let shared = SharedAnswer(Arc::new(Some(answer).into()));
            assert_eq!([shared.claim_renewal(now), shared.claim_renewal(now)], [is_due, false]);
        }
    }
}
