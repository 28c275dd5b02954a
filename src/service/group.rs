//! Private lists of people. They are only ever looked for among the viewer's own.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Caller, Feed, input};
use crate::model::RejectionCode::{Invalid, TooLong};
use crate::model::{Error, Group, GroupId, Page, PageRequest, Result, User, UserId, UserSet};
use crate::writer::group::{CreateGroup, DeleteGroup, UpdateGroup};

const MAX_NAME: usize = 40;
const MAX_AT_ONCE: usize = 100;

pub struct GroupEdit {
    pub name: Option<String>,
    pub add: BTreeSet<UserId>,
    pub remove: BTreeSet<UserId>,
}

impl Caller {
    pub async fn groups(&self, owner: UserId) -> Result<Arc<[Group]>> {
        self.must_be(owner)?;
        Ok(self.loaders().groups.one(owner).await?.unwrap_or_default())
    }

    pub async fn group(&self, id: GroupId) -> Result<Option<Group>> {
        let Some(viewer) = self.viewer() else { return Ok(None) };
        Ok(self.groups(viewer).await?.iter().find(|group| group.id == id).cloned())
    }

    pub async fn own_group(&self, id: GroupId) -> Result<Group> {
        self.signed_in()?;
        self.group(id).await?.ok_or_else(|| Error::bad_input(format!("you have no list {id}")))
    }

    pub(super) async fn member_set(&self, id: GroupId) -> Result<UserSet> {
        let members = self.own_group(id).await?.id.members();
        Ok(self.loaders().sources.one(members).await?.unwrap_or_default())
    }

    pub async fn members(&self, group: &Group, request: PageRequest) -> Result<Page<Arc<User>>> {
        self.user_page(&Feed::whole(group.id.members()), request).await
    }

    pub async fn create_group(&self, name: &str) -> Result<GroupId> {
        let owner = self.signed_in()?.user;
        self.write(CreateGroup { owner, name: input::line("name", name, MAX_NAME)? }).await
    }

    pub async fn update_group(
        &self,
        group: GroupId,
        GroupEdit { name, add, remove }: GroupEdit,
    ) -> Result<()> {
        let owner = self.signed_in()?.user;
        for (field, users) in [("add", add.len()), ("remove", remove.len())] {
            if users > MAX_AT_ONCE {
                return Err(TooLong
                    .on(field, format!("{field} has {users} users; the limit is {MAX_AT_ONCE}")));
            }
        }
        if let Some(user) = add.intersection(&remove).next() {
            return Err(Invalid.on("remove", format!("user {user} is in both add and remove")));
        }
        let name = name.map(|name| input::line("name", &name, MAX_NAME)).transpose()?;
        self.write(UpdateGroup { owner, group, name, add, remove }).await
    }

    pub async fn delete_group(&self, group: GroupId) -> Result<()> {
        self.write(DeleteGroup { owner: self.signed_in()?.user, group }).await
    }
}
