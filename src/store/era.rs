//! Cuts the index of posts into eras. An inverted index cannot give the newest matches without
//! reading them all, but each era has terms of its own, so a search reads only the eras it needs.

use entity::search_era::{Column, Entity, Model as Era};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::{Store, Transaction};
use crate::model::{Direction, Result, Scan, Span, Timestamp};

const POSTS_PER_ERA: i64 = 16_384;
/// An import of older posts opens an era of its own, while there are no more than this.
const MAX_OPEN_ERAS: usize = 4;

fn empty(id: i64) -> Era {
    Era { id, oldest: i64::MAX, newest: -i64::MAX, room: POSTS_PER_ERA }
}

pub(super) fn overlaps(era: &Era, span: Span) -> bool {
    era.newest >= span.above.time.0 && era.oldest <= span.up_to.time.0
}

impl Store {
    /// In the order in which the scan would enter them. They may overlap.
    pub(super) async fn eras(&self, scan: Scan) -> Result<Vec<Era>> {
        let edge = if scan.direction == Direction::Older { Column::Newest } else { Column::Oldest };
        Ok(Entity::find().order_by(edge, scan.order()).all(&self.sql).await?)
    }

    pub(super) async fn has_eras(&self) -> Result<bool> {
        Ok(Entity::find().one(&self.sql).await?.is_some())
    }
}

/// What one transaction knew of the eras when it ended, which saves the next a round trip.
#[derive(Default)]
pub struct OpenEras(Option<Vec<Era>>);

impl Transaction {
    pub fn take_open_eras(&self) -> OpenEras {
        OpenEras(self.open_eras.lock().take())
    }

    /// Only if nothing has been committed since they were taken.
    pub fn assume(&self, OpenEras(eras): OpenEras) {
        *self.open_eras.lock() = eras;
    }

    pub(super) async fn open_first_era(&self) -> Result<()> {
        self.insert([empty(1)]).await
    }

    /// Takes room for posts of these times, which are in order, and says in which eras.
    pub(super) async fn place_in_eras(&self, times: &[Timestamp]) -> Result<Vec<i64>> {
        if times.is_empty() {
            return Ok(Vec::new());
        }
        let known = self.open_eras.lock().take();
        let mut eras = match known {
            Some(eras) => eras,
            None => Entity::find().filter(Column::Room.gt(0)).all(&self.sql).await?,
        };
        let mut places = Vec::new();
        for &Timestamp(time) in times {
            let at = match nearest_open(&eras, time) {
                Some(at) => at,
                None => {
                    let stored = Entity::find().order_by_desc(Column::Id).one(&self.sql).await?;
                    let last = stored.iter().chain(&eras).map(|era| era.id).max().unwrap_or(0);
                    eras.push(empty(last + 1));
                    eras.len() - 1
                }
            };
            let era = &mut eras[at];
            (era.oldest, era.newest) = (era.oldest.min(time), era.newest.max(time));
            era.room -= 1;
            places.push(era.id);
        }
        self.save(eras.clone()).await?;
        eras.retain(|era| era.room > 0);
        *self.open_eras.lock() = Some(eras);
        Ok(places)
    }
}

fn nearest_open(eras: &[Era], time: i64) -> Option<usize> {
    let open = || (0..eras.len()).filter(|&at| eras[at].room > 0);
    let has_begun = open().filter(|&at| eras[at].oldest <= time).max_by_key(|&at| eras[at].oldest);
    let is_unused = || open().find(|&at| eras[at].room == POSTS_PER_ERA);
    let oldest = || open().min_by_key(|&at| eras[at].oldest);
    has_begun.or_else(is_unused).or_else(|| oldest().filter(|_| open().count() >= MAX_OPEN_ERAS))
}
