//! Notifications come and go in the same transaction as their causes.

use super::Batch;
use crate::model::{
    Cause, Change, Notification, NotificationId, NotificationKind, Occasion, Relation, Result,
    UserId,
};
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
            if self.is_pestering(cause.actor, recipient).await? {
                continue;
            }
            let id = NotificationId(self.next_position().0);
            let notification = Notification { id, recipient, kind, cause, created_at: self.now() };
            self.nudges.add(cause.actor, recipient, notification.entry().key);
            self.log(Change::Notified(recipient, notification.entry()));
            self.emit_notified(&notification);
            if cause.comment.is_none() && kind == NotificationKind::Mention {
                // For an edit in the same batch.
                self.occasions.insert(notification.occasion(), Some((notification, true)));
            }
            self.unsaved.notifications.push(notification);
        }
        Ok(())
    }

    /// Whether a stranger has caused this user all the notifications that they may for now.
    async fn is_pestering(&mut self, actor: UserId, recipient: UserId) -> Result<bool> {
        let limit = self.rules.stranger_notifications;
        Ok(actor != UserId::NOBODY
            && self.nudges.count(actor, recipient, self.now()) >= limit
            && !self.has_tie(Relation::Follow, recipient, actor).await?)
    }

    pub async fn unnotify(&mut self, notices: Notices<'_>) -> Result<()> {
        for (recipient, post) in self.write().await?.delete_notifications(notices).await? {
            self.log(Change::Unnotified(recipient, post));
            self.occasions.retain(|occasion, _| occasion.recipient != recipient);
        }
        Ok(())
    }

    /// Tells of an edge or a mention. If that was told before and withdrawn, the same notification comes back
    /// in its old place, so a read marker that has passed it still has.
    pub(super) async fn announce(&mut self, occasion: Occasion, cause: Cause) -> Result<()> {
        self.load_occasions(&[occasion]).await?;
        let Occasion { kind, recipient, .. } = occasion;
        let told = if let Some((earlier, _)) = self.occasions[&occasion] {
            self.unsaved.withdrawals.insert(earlier.id, false);
            self.log(Change::Notified(recipient, earlier.entry()));
            Some(earlier)
        } else {
            let sent = self.unsaved.notifications.len();
            self.notify(cause, vec![(recipient, kind)]).await?;
            self.unsaved.notifications.get(sent).copied()
        };
        self.occasions.insert(occasion, told.map(|told| (told, true)));
        Ok(())
    }

    /// Undoes `announce`.
    pub(super) async fn withdraw(&mut self, occasion: Occasion) -> Result<()> {
        self.load_occasions(&[occasion]).await?;
        if let Some((notification, true)) = self.occasions[&occasion] {
            self.occasions.insert(occasion, Some((notification, false)));
            self.unsaved.withdrawals.insert(notification.id, true);
            self.log(Change::Unnotified(occasion.recipient, occasion.post));
        }
        Ok(())
    }

    pub(super) async fn load_occasions(&mut self, occasions: &[Occasion]) -> Result<()> {
        let mut unread = occasions.to_vec();
        unread.retain(|occasion| !self.occasions.contains_key(occasion));
        let saved = self.saved().notifications_for(&unread).await?;
        for occasion in unread {
            let found = saved.iter().find(|(found, _)| found.occasion() == occasion);
            self.occasions.insert(occasion, found.copied());
        }
        Ok(())
    }
}
