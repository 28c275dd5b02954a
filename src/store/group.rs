use entity::list_member;
use entity::user_list::{self, Column};

use super::{Store, Transaction};
use crate::model::{Group, GroupId, Position, Result, UserId};

impl Store {
    pub async fn groups(&self, ids: &[GroupId]) -> Result<Vec<Group>> {
        let rows =
            self.rows_with::<user_list::Entity>(Column::Id, ids.iter().map(|id| id.0)).await?;
        Ok(rows.into_iter().map(Group::from).collect())
    }

    /// Oldest first.
    pub async fn groups_of(&self, owners: &[UserId]) -> Result<Vec<Group>> {
        let mut rows =
            self.rows_with::<user_list::Entity>(Column::Uid, owners.iter().map(|id| id.0)).await?;
        rows.sort_unstable_by_key(|row| row.id);
        Ok(rows.into_iter().map(Group::from).collect())
    }
}

impl Transaction {
    pub async fn save_groups(&self, groups: Vec<Group>) -> Result<()> {
        let row = |Group { id, owner, name, members_changed }| user_list::Model {
            id: id.0,
            uid: owner.0,
            name,
            members_position: members_changed.0,
        };
        self.save(groups.into_iter().map(row).collect::<Vec<_>>()).await
    }

    /// With their members, which nothing else leads to.
    pub async fn delete_groups(&self, groups: &[GroupId]) -> Result<()> {
        let ids = || groups.iter().map(|id| id.0);
        self.delete_with::<list_member::Entity>(list_member::Column::ListId, ids()).await?;
        self.delete_with::<user_list::Entity>(Column::Id, ids()).await
    }
}

impl From<user_list::Model> for Group {
    fn from(row: user_list::Model) -> Self {
        let members_changed = Position(row.members_position);
        Self { id: GroupId(row.id), owner: UserId(row.uid), name: row.name, members_changed }
    }
}
