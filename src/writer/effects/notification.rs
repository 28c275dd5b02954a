//! Notifications come and go in the same transaction as their causes.

use crate::model::{
    Cause, Change, Notification, NotificationId, NotificationKind, NotifyFrom, Occasion, Relation,
    Result, UserId,
};
use crate::store::Notices;
use crate::writer::Batch;

impl Batch {
    /// Tells each user once, for the first reason given, and never tells the actor.
    pub(in crate::writer) async fn notify(
        &mut self,
        cause: Cause,
        reasons: Vec<(UserId, NotificationKind)>,
    ) -> Result<()> {
        if self.is_quiet {
            return Ok(());
        }
        self.load(|it| &mut it.users, &reasons.iter().map(|&(user, _)| user).collect::<Vec<_>>())
            .await?;
        let mut told = vec![cause.actor];
        for (recipient, kind) in reasons {
            if told.contains(&recipient)
                || !self.rows.users.get(&recipient).is_some_and(|user| user.exists())
                || !self.wants_to_hear(recipient, kind, cause.actor).await?
            {
                continue;
            }
            told.push(recipient);
            if self.is_pestering(cause.actor, recipient).await? {
                continue;
            }
            let id = NotificationId(self.next_position().0);
            let notification = Notification {
                id,
                recipient,
                kind,
                cause,
                created_at: self.list_time(),
                is_read: false,
            };
            self.told.entry((cause.actor, recipient)).or_default().push(notification.entry().key);
            self.log(Change::Notified(recipient, notification.entry()));
            self.emit_notified(&notification);
            if cause.comment.is_none() && kind == NotificationKind::Mention {
                // For an edit in the same batch.
                self.rows.occasions.set(notification.occasion(), (notification, true));
            }
            self.unsaved.notifications.push(notification);
        }
        Ok(())
    }

    /// What no one did counts as from those whom the user follows.
    async fn wants_to_hear(
        &mut self,
        user: UserId,
        kind: NotificationKind,
        actor: UserId,
    ) -> Result<bool> {
        Ok(match self.user(user).await?.map(|it| it.notify_from.of(kind)).unwrap_or_default() {
            NotifyFrom::Everyone => true,
            NotifyFrom::Followed => {
                actor == UserId::NOBODY || self.has_tie(Relation::Follow, user, actor).await?
            }
            NotifyFrom::Nobody => false,
        })
    }

    /// Whether a stranger has caused this user all the notifications that they may for now.
    async fn is_pestering(&mut self, actor: UserId, recipient: UserId) -> Result<bool> {
        let limit = self.rules.stranger_notifications;
        let in_batch = self.told.get(&(actor, recipient)).map_or(0, Vec::len) as u32;
        Ok(actor != UserId::NOBODY
            && self.quota.count(actor, recipient, self.list_time()) + in_batch >= limit
            && !self.has_tie(Relation::Follow, recipient, actor).await?)
    }

    pub async fn unnotify(&mut self, notices: Notices<'_>) -> Result<()> {
        for (recipient, post) in self.write().await?.delete_notifications(notices).await? {
            self.log(Change::Unnotified(recipient, post));
        }
        Ok(())
    }

    /// Tells of an edge, an edit or a mention. If that was told before and withdrawn, the same notification comes back
    /// in its old place, so a read marker that has passed it still has, unless it is news again.
    pub(in crate::writer) async fn announce(
        &mut self,
        occasion: Occasion,
        cause: Cause,
    ) -> Result<()> {
        let Occasion { kind, recipient, actor, .. } = occasion;
        if !self.wants_to_hear(recipient, kind, actor).await? {
            return Ok(());
        }
        let now = self.list_time();
        let is_old_news = |&&(it, stands): &&(Notification, bool)| {
            stands || kind.news_again_after().is_none_or(|wait| now.since(it.created_at) <= wait)
        };
        let earlier = self.get(|it| &mut it.occasions, &occasion).await?.filter(is_old_news);
        let told = if let Some(&(earlier, stands)) = earlier {
            if !stands {
                self.log(Change::Notified(recipient, earlier.entry()));
            }
            Some(earlier)
        } else {
            let sent = self.unsaved.notifications.len();
            self.notify(cause, vec![(recipient, kind)]).await?;
            self.unsaved.notifications.get(sent).copied()
        };
        self.rows.occasions.set(occasion, told.map(|told| (told, true)));
        Ok(())
    }

    /// Undoes `announce`.
    pub(in crate::writer) async fn withdraw(&mut self, occasion: Occasion) -> Result<()> {
        if let Some(&(notification, true)) = self.get(|it| &mut it.occasions, &occasion).await? {
            self.rows.occasions.set(occasion, (notification, false));
            self.log(Change::Unnotified(occasion.recipient, occasion.post));
        }
        Ok(())
    }
}
