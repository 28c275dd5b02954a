//! Answers that are the same for everyone and slow to work out, so that one serves many requests.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Caller;
use crate::model::{Mark, Result};
use crate::store::SlowConnection;

const MAX_AGE: Duration = Duration::from_mins(1);
/// One that is quicker than this is simply worked out again after a write.
const CHEAP: Duration = Duration::from_millis(20);
/// Otherwise it is kept for this many times as long as it took.
const THRIFT: u32 = 100;

struct Answer<T> {
    value: T,
    mark: Mark,
    made: Instant,
    took: Duration,
}

#[derive(Clone)]
pub(super) struct Kept<T>(Arc<Mutex<Option<Answer<T>>>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Clone> Kept<T> {
    pub fn at(&self, mark: Mark) -> Option<T> {
        let serves = |answer: &&Answer<T>| {
            let age = answer.made.elapsed();
            let is_recent_enough = answer.took > CHEAP && age < answer.took * THRIFT;
            age < MAX_AGE
                && mark.history == answer.mark.history
                && (mark.position <= answer.mark.position || is_recent_enough)
        };
        self.0.lock().as_ref().filter(serves).map(|answer| answer.value.clone())
    }

    /// For when its turn has come, by which time another may have done the work.
    pub async fn renew(self, mark: Mark, work: impl Future<Output = Result<T>>) -> Result<T> {
        if let Some(value) = self.at(mark) {
            return Ok(value);
        }
        let (started, value) = (Instant::now(), work.await?);
        *self.0.lock() = Some(Answer {
            value: value.clone(),
            mark,
            made: Instant::now(),
            took: started.elapsed(),
        });
        Ok(value)
    }
}

impl Caller {
    /// Whoever finds it out of date pays for the next.
    pub(super) async fn kept<T: Clone + Send + 'static, F>(
        &self,
        kept: &Kept<T>,
        work: impl FnOnce(Arc<SlowConnection>) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let mark = self.services.log.mark();
        match kept.at(mark) {
            Some(value) => Ok(value),
            None => self.slowly(|store| kept.clone().renew(mark, work(store))).await,
        }
    }
}
