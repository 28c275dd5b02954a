//! Database migrations for Tidings. A released migration is never edited.
//!
//! This crate serves the `tidings` binary and is not a stable interface of its own.

mod alter;
mod m0001_tables;
mod m0002_audiences;
mod m0003_follow_requests;
mod m0004_purges;
mod m0005_filters;
mod m0006_search_eras;
mod m0007_likenesses;
mod m0008_embedding;
mod m0009_review;
mod m0010_pictures_and_edits;
mod m0011_keeping_and_finding;
mod m0012_safe_defaults;
mod m0013_own_postings;
mod m0014_threads;
mod m0015_privacy;
mod m0016_external_ids;
mod m0017_communities;
mod m0018_reactions_and_polls;
mod m0019_readers;
mod m0020_videos;
mod m0021_erasures;
mod table;

pub use m0005_filters::mark_repost_links;
pub use m0008_embedding::mark_media;
pub use m0011_keeping_and_finding::count_replies;
pub use m0014_threads::complete_format_2;
pub use m0016_external_ids::recall_touches;
use sea_orm_migration::MigrationTrait;
pub use sea_orm_migration::MigratorTrait;

/// Every migration, in order.
pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![
            Box::new(m0001_tables::Migration),
            Box::new(m0002_audiences::Migration),
            Box::new(m0003_follow_requests::Migration),
            Box::new(m0004_purges::Migration),
            Box::new(m0005_filters::Migration),
            Box::new(m0006_search_eras::Migration),
            Box::new(m0007_likenesses::Migration),
            Box::new(m0008_embedding::Migration),
            Box::new(m0009_review::Migration),
            Box::new(m0010_pictures_and_edits::Migration),
            Box::new(m0011_keeping_and_finding::Migration),
            Box::new(m0012_safe_defaults::Migration),
            Box::new(m0013_own_postings::Migration),
            Box::new(m0014_threads::Migration),
            Box::new(m0015_privacy::Migration),
            Box::new(m0016_external_ids::Migration),
            Box::new(m0017_communities::Migration),
            Box::new(m0018_reactions_and_polls::Migration),
            Box::new(m0019_readers::Migration),
            Box::new(m0020_videos::Migration),
            Box::new(m0021_erasures::Migration),
        ]
    }
}
