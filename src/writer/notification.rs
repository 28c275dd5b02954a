//! Notifications come and go in the same transaction as their causes.

use super::Batch;
use crate::model::{Cause, Change, Notification, NotificationId, NotificationKind, Result, UserId};
use crate::store::Notices;

impl Batch {
    /// Tells each user once, for the first reason given, and never tells the actor.
    pub(super) async fn notify(
        &mut self,
        cause: Cause,
        reasons: Vec<(UserId, NotificationKind)>,
    ) -> Result<()> {
        self.load_users(&reasons.iter().map(|&(user, _)| user).collect::<Vec<_>>()).await?;
        let mut told = vec![cause.actor];
        for (recipient, kind) in reasons {
            if told.contains(&recipient)
                || !self.users.get(recipient).is_some_and(|user| user.exists())
            {
                continue;
            }
            told.push(recipient);
            let id = NotificationId(self.next_position().0);
            let notification = Notification { id, recipient, kind, cause, created_at: self.now() };
            self.log(Change::Notified(recipient, notification.entry()));
            self.unsaved.notifications.push(notification);
        }
        Ok(())
    }

    pub async fn unnotify(&mut self, notices: Notices<'_>) -> Result<()> {
        for recipient in self.write().await?.delete_notifications(notices).await? {
            self.log(Change::Unnotified(recipient));
        }
        Ok(())
    }
}
