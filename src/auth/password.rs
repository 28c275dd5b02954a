//! Argon2id, off the async threads.

use std::num::NonZero;
use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::model::RejectionCode::{TooLong, TooShort};
use crate::model::{Error, Limit, Result};

const MIN_LENGTH: usize = 8;
const MAX_LENGTH: usize = 256;
const MAX_WAITING: usize = 256;

pub struct Passwords {
    /// Half the cores, since each hash takes one for tens of milliseconds, and 19 MiB.
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Default for Passwords {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            running: Arc::new(Semaphore::new(cores.div_ceil(2))),
            waiting: Semaphore::new(MAX_WAITING),
        }
    }
}

impl Passwords {
    /// Hashes a new password, which came in the input `field`.
    pub async fn hash(&self, field: &'static str, password: String) -> Result<String> {
        match password.chars().count() {
            ..MIN_LENGTH => Err(TooShort
                .on(field, format!("the password needs at least {MIN_LENGTH} characters"))
                .at_limit(Limit::Characters, MIN_LENGTH)),
            MIN_LENGTH..=MAX_LENGTH => self.offload(move || hash(&password)).await?,
            _ => Err(TooLong
                .on(field, format!("the password can have at most {MAX_LENGTH} characters"))
                .at_limit(Limit::Characters, MAX_LENGTH)),
        }
    }

    /// Takes as long with no `stored` hash as with one, so that time does not tell which it was.
    pub async fn verify(&self, password: String, stored: Option<String>) -> Result<bool> {
        self.offload(move || match stored.and_then(|stored| PasswordHash::new(&stored).ok()) {
            Some(stored) => Argon2::default().verify_password(password.as_bytes(), &stored).is_ok(),
            None => {
                std::hint::black_box(hash(&password)).ok();
                false
            }
        })
        .await
    }

    async fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let _span = crate::telemetry::step!("hash a password");
        let busy = |_| Error::Unavailable("too many sign-ins are waiting; retry later", None);
        let _place = self.waiting.try_acquire().map_err(busy)?;
        let permit = self.running.clone().acquire_owned().await.map_err(Error::internal)?;
        // The permit goes with the work, which carries on if the request is dropped.
        let done = tokio::task::spawn_blocking(move || (work(), permit)).await;
        done.map(|(outcome, _)| outcome).map_err(Error::internal)
    }
}

fn hash(password: &str) -> Result<String> {
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.map(|hash| hash.to_string()).map_err(|error| Error::internal(error.to_string()))
}
