use std::time::Duration;

use clap::Args;
use strum::VariantArray;

use super::parse::duration;

/// Why a post is recommended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::EnumString)]
pub enum Reason {
    #[strum(serialize = "author")]
    FollowedAuthor,
    #[strum(serialize = "reposted")]
    RepostedByFollowed,
    #[strum(serialize = "liked")]
    LikedByFollowed,
    #[strum(serialize = "topic")]
    FollowedTopic,
    #[strum(serialize = "community")]
    Community,
    #[strum(serialize = "hot")]
    Hot,
    #[strum(serialize = "popular")]
    PopularAuthor,
}

const USUAL_WEIGHTS: &str = "author=4,reposted=3,liked=2,topic=2,community=2,hot=1,popular=0.25";

#[derive(Args, Clone)]
#[command(next_help_heading = "Site")]
pub struct ForYouConfig {
    /// How old a post can be in "for you"
    #[arg(long, env = "TIDINGS_FOR_YOU_WINDOW", default_value = "3d", value_name = "TIME", value_parser = duration)]
    pub for_you_window: Duration,

    /// What each reason adds to a post's score in "for you"; 0 turns one off, and one that is left out keeps its default
    #[arg(long, env = "TIDINGS_FOR_YOU_WEIGHTS", default_value = USUAL_WEIGHTS, value_name = "REASON=N,...", value_parser = weights)]
    pub for_you_weights: Weights,
}

#[derive(Clone, Copy, Default)]
pub struct Weights([f64; Reason::VARIANTS.len()]);

impl Weights {
    pub fn of(&self, reason: Reason) -> f64 {
        self.0[reason as usize]
    }
}

fn weights(text: &str) -> Result<Weights, String> {
    let mut weights = Weights::default();
    for pair in USUAL_WEIGHTS.split(',').chain(text.split(',')) {
        let read = || {
            let (reason, weight) = pair.split_once('=')?;
            let weight = weight.trim().parse().ok().filter(|it| (0.0..=1e6).contains(it));
            reason.trim().parse::<Reason>().ok().zip(weight)
        };
        let (reason, weight) = read().ok_or_else(|| {
            format!(
                "{pair:?} is not a reason and a number from 0 to a million, as in {USUAL_WEIGHTS}"
            )
        })?;
        weights.0[reason as usize] = weight;
    }
    Ok(weights)
}
