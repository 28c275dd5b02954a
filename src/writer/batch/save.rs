//! Writes what a batch has changed, in a fixed order.

use std::collections::BTreeMap;

use super::pending::Appended;
use super::rows::Edits;
use crate::model::Result;
use crate::writer::Batch;

impl Batch {
    pub(super) async fn save(&mut self) -> Result<()> {
        let Edits {
            users,
            topics,
            posts,
            comments,
            edges,
            emoji,
            errands,
            occasions,
            receipts,
            identities,
            held_names,
            groups,
            communities,
            memberships,
            markers,
            muted_words,
            passwords,
            tokens,
            reports,
            submissions,
            pictures,
            revisions,
            touches,
            words,
        } = self.rows.take_edits();
        let Appended { unlinked, links, removals, notifications, read, settled, actions, evidence } =
            std::mem::take(&mut self.unsaved);
        let (transaction, now) = (&self.transaction, self.now());
        // A repair may be of a column that no model holds, so it writes whole rows.
        let may_spare_columns = !self.rewrites_history;

        // Updates first: an update may free a name that an insert takes.
        let [inserted, updated, saved] = users.by_age();
        transaction.update_users(&updated, may_spare_columns.then_some(&saved)).await?;
        transaction.insert_users(&inserted).await?;
        let [inserted, updated, _] = topics.by_age();
        transaction.insert_topics(&inserted).await?;
        transaction.update_topics(&updated).await?;
        let [inserted, updated, saved] = posts.by_age();
        transaction.insert_posts(&inserted).await?;
        transaction.update_posts(&updated, may_spare_columns.then_some(&saved)).await?;
        transaction.delete_links(&unlinked).await?;
        transaction.insert_links(&links).await?;

        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (pair, before, after) in edges.0 {
            removed.extend(before.map(|(id, mark)| pair.edge(id, mark)));
            added.extend(after.map(|(id, mark)| pair.edge(id, mark)));
        }
        // Removals first: a pair may have got a new edge since.
        transaction.delete_edges(&removed).await?;
        transaction.insert_edges(&added).await?;
        for all in emoji.rows().0 {
            transaction.save_emoji(&all).await?;
        }
        transaction.save_errands(errands.rows()).await?;
        transaction.insert_notifications(&notifications).await?;
        // A new notification was inserted as standing, and the one that it replaces stays withdrawn.
        let mut standing =
            BTreeMap::from_iter(notifications.iter().map(|it| (it.id, (true, true))));
        for (_, before, after) in &occasions.0 {
            standing.extend(before.map(|(it, was)| (it.id, (was, false))));
            if let Some((it, is)) = *after {
                standing.entry(it.id).or_default().1 = is;
            }
        }
        for stands in [false, true] {
            let turned = standing.iter().filter(|it| *it.1 == (!stands, stands)).map(|it| *it.0);
            transaction.set_withdrawn(&Vec::from_iter(turned), (!stands).then_some(now)).await?;
        }
        transaction.mark_notifications_read(&read).await?;
        // Before the rows, which may hold a report that was filed since.
        transaction.resolve_reports(&settled, now).await?;
        transaction.insert_evidence(evidence).await?;
        transaction.save_reports(reports.rows().0, now).await?;
        transaction.save_comments(comments.rows().0).await?;
        transaction.save_identities(identities.keyed().0).await?;
        transaction.save_submissions(submissions.rows().0).await?;
        let (stored, deleted) = revisions.rows();
        transaction.save_revisions(stored).await?;
        transaction.delete_revisions_in(&deleted).await?;
        transaction.save_touches(touches.keyed().0).await?;
        transaction.insert_receipts(receipts.rows().0).await?;
        let (stored, deleted) = held_names.keyed();
        transaction.save_held_names(stored).await?;
        transaction.delete_held_names(&deleted).await?;
        let (stored, deleted) = markers.keyed();
        transaction.save_markers(&stored).await?;
        transaction.delete_markers(&deleted).await?;
        transaction.save_muted_words(muted_words.keyed()).await?;
        let (stored, deleted) = passwords.keyed();
        transaction.save_passwords(stored).await?;
        transaction.delete_passwords(&deleted).await?;
        let (stored, deleted) = tokens.rows();
        transaction.insert_tokens(&stored).await?;
        transaction.delete_tokens(&deleted).await?;
        let (stored, deleted) = groups.rows();
        transaction.save_groups(stored).await?;
        transaction.delete_groups(&deleted).await?;
        transaction.save_communities(communities.rows().0).await?;
        let ended = memberships.0.iter().filter(|it| it.2.is_none()).filter_map(|it| it.1);
        transaction.delete_memberships(&Vec::from_iter(ended)).await?;
        transaction.save_memberships(memberships.rows().0).await?;
        let (stored, deleted) = pictures.rows();
        transaction.save_pictures(stored).await?;
        transaction.delete_pictures(&deleted).await?;
        transaction.save_words(words.0.into_iter().map(|(key, _, row)| (key, row))).await?;
        transaction.insert_actions(actions).await?;
        transaction.insert_removals(&removals).await
    }
}
