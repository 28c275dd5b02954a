use serde::{Deserialize, Serialize};

use super::{EdgeKind, GroupId, ListId, Position, UserId};

/// A private list of people, which the API calls a `UserList`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub id: GroupId,
    pub owner: UserId,
    pub name: String,
    pub members_changed: Position,
}

impl Group {
    pub const MAX_EACH: usize = 50;
    pub const MAX_MEMBERS: usize = 500;
}

impl GroupId {
    pub fn members(self) -> ListId {
        ListId::EdgesTo(EdgeKind::Member, self.0)
    }
}
