//! Uploaded pictures and videos. A row comes before its two files, and goes after them.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "pictures")]
pub struct Model {
    /// Random, and the name of its files.
    #[sea_orm(primary_key, auto_increment = false)]
    pub picture_key: Vec<u8>,
    pub uid: i64,
    /// 0 uploading, 1 unused, 2 shown, 3 kept as evidence, 4 being erased.
    pub state: i16,
    /// 0 JPEG, 1 PNG, 2 WebP, 3 GIF, 4 MP4, 5 WebM.
    pub format: i16,
    pub thumbnail_format: i16,
    pub width: i64,
    pub height: i64,
    pub blurhash: String,
    /// The bytes that it counts as against its uploader's quota.
    pub charge: i64,
    /// The SHA-256 of the picture followed by its thumbnail.
    pub digest: Vec<u8>,
    pub created_at: i64,
    /// When it is to be erased. None while something holds it.
    pub due_at: Option<i64>,
    /// A video's.
    pub duration_ms: Option<i64>,
    /// How much of a video has been converted, in percent.
    pub progress: i16,
    /// Why a video could not be. Otherwise empty.
    pub failure: String,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
