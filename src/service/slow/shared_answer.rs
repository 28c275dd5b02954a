//! Answers that are the same for everyone and slow to work out, so that one serves many requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tracing::Instrument;

use crate::model::{Error, Result, Watermark};
use crate::service::Caller;
use crate::store::SlowConnection;

const MAX_AGE: Duration = Duration::from_mins(1);
/// An answer that is quicker than this is simply worked out again after a write.
const CHEAP: Duration = Duration::from_millis(20);
/// Otherwise it is kept for this many times as long as it took.
const THRIFT: u32 = 100;

#[derive(Clone)]
struct Answer<T> {
    value: T,
    watermark: Watermark,
    made: Instant,
    took: Duration,
}

impl<T> Answer<T> {
    /// How long after it was made it serves a reader at this watermark.
    fn life(&self, reader: Watermark) -> Duration {
        match reader.history == self.watermark.history {
            true if reader.position <= self.watermark.position => MAX_AGE,
            true if self.took > CHEAP => MAX_AGE.min(self.took * THRIFT),
            _ => Duration::ZERO,
        }
    }

    /// Whether to begin the next, so that no request has to wait for it.
    fn is_nearly_over(&self, reader: Watermark) -> bool {
        self.took > CHEAP && self.made.elapsed() > self.life(reader) * 3 / 4
    }
}

#[derive(Clone)]
pub struct SharedAnswer<T> {
    last: Arc<Mutex<Option<Answer<T>>>>,
    /// Held while the site's next answer is worked out, so that its readers wait here and not in the slow queue.
    renewing: Arc<tokio::sync::Mutex<()>>,
}

impl<T> Default for SharedAnswer<T> {
    fn default() -> Self {
        Self { last: Arc::default(), renewing: Arc::default() }
    }
}

impl<T: Clone> SharedAnswer<T> {
    fn at(&self, reader: Watermark) -> Option<Answer<T>> {
        self.last.lock().clone().filter(|it| it.made.elapsed() < it.life(reader))
    }

    async fn replace(
        self,
        watermark: Watermark,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (started, value) = (Instant::now(), work.await?);
        let (made, took) = (Instant::now(), started.elapsed());
        *self.last.lock() = Some(Answer { value: value.clone(), watermark, made, took });
        Ok(value)
    }
}

impl Caller {
    /// For one of the few that the whole site reads. No caller pays for it, or can stop it by leaving.
    pub(in crate::service) async fn site_answer<T: Clone + Send + 'static, F>(
        &self,
        shared: &SharedAnswer<T>,
        work: impl FnOnce(Arc<SlowConnection>) -> F + Send + 'static,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let renew = |renewing| {
            let (services, shared) = (self.services.clone(), shared.clone());
            let renewal = async move {
                let replace = |store| shared.replace(services.log.watermark(), work(store));
                (services.slow_queue.run(None, replace).await, renewing).0
            };
            tokio::spawn(renewal.in_current_span())
        };
        let reader = self.services.log.watermark();
        if let Some(answer) = shared.at(reader) {
            if answer.is_nearly_over(reader)
                && let Ok(renewing) = shared.renewing.clone().try_lock_owned()
            {
                renew(renewing);
            }
            return Ok(answer.value);
        }
        let renewing = shared.renewing.clone().lock_owned().await;
        match shared.at(reader) {
            Some(answer) => Ok(answer.value),
            None => renew(renewing).await.map_err(Error::internal)?,
        }
    }

    /// For one of which callers can ask for any number. Whoever finds it out of date pays for the next.
    pub(in crate::service) async fn paid_answer<T: Clone + Send + 'static, F>(
        &self,
        shared: &SharedAnswer<T>,
        work: impl FnOnce(Arc<SlowConnection>) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let reader = self.services.log.watermark();
        if let Some(answer) = shared.at(reader) {
            return Ok(answer.value);
        }
        self.slowly(|store| {
            let (shared, work) = (shared.clone(), work(store));
            async move {
                // Another may have done the work before this turn came.
                match shared.at(reader) {
                    Some(answer) => Ok(answer.value),
                    None => shared.replace(reader, work).await,
                }
            }
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Position, SortKey};

    #[test]
    fn a_slow_answer_is_renewed_while_it_still_serves() {
        let at = |it| Watermark {
            position: Position(it),
            nonce: 0,
            newest: SortKey::MIN,
            history: Position(0),
        };
        let (then, now) = (at(1), at(2));
        for (took, age, is_due) in
            [(500, 0, Some(false)), (500, 38, Some(true)), (500, 51, None), (1, 0, None)]
        {
            let (made, took) =
                (Instant::now() - Duration::from_secs(age), Duration::from_millis(took));
            let shared = SharedAnswer::default();
            *shared.last.lock() = Some(Answer { value: (), watermark: then, made, took });
            assert_eq!(shared.at(now).map(|it| it.is_nearly_over(now)), is_due);
            assert!(shared.at(then).is_some());
        }
    }
}
