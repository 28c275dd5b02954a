//! Reads the rows that commands have asked for, with a statement for each table.

use std::collections::HashMap;
use std::hash::Hash;

use super::rows::{Rows, Wanted};
use super::table::Table;
use crate::model::{Errand, Mark, Membership, Report, ReportStatus, Result};
use crate::writer::Batch;

fn by<K, V>(rows: Vec<V>, key: impl Fn(&V) -> K) -> impl Iterator<Item = (K, V)> {
    rows.into_iter().map(move |row| (key(&row), row))
}

fn zeros_but<K: Hash + Eq>(
    keys: Vec<K>,
    counts: impl IntoIterator<Item = (K, i64)>,
) -> HashMap<K, i64> {
    keys.into_iter().map(|key| (key, 0)).chain(counts).collect()
}

impl Batch {
    /// Asks for rows, which the table's `get` then has. In a rehearsal they are only noted, and seem
    /// not to exist.
    pub async fn load<K: Ord + Hash + Clone, V: Clone>(
        &mut self,
        table: fn(&mut Rows) -> &mut Table<K, V>,
        keys: &[K],
    ) -> Result<()> {
        match table(&mut self.rows).want(keys) {
            true if self.is_rehearsal => self.has_guessed = true,
            true => Box::pin(self.fetch()).await?,
            false => {}
        }
        Ok(())
    }

    pub async fn get<K: Ord + Hash + Clone + 'static, V: Clone + 'static>(
        &mut self,
        table: fn(&mut Rows) -> &mut Table<K, V>,
        key: &K,
    ) -> Result<Option<&V>> {
        self.load(table, std::slice::from_ref(key)).await?;
        Ok(table(&mut self.rows).get(key))
    }

    pub(super) async fn fetch(&mut self) -> Result<()> {
        let (store, rows) = (&self.transaction, &mut *self.rows);
        let Wanted {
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
            words,
            externals,
            names,
            likenesses,
            titles,
            edge_counts,
            waiting,
            charges,
            groups_of,
            tokens_of,
            staff_of,
            names_held_for,
            revisions_of,
            filings,
            accused,
        } = rows.take_wanted();
        /// A table, and its query, which gives pairs or rows that hold their key in this field.
        macro_rules! by_key {
            ($($table:ident: $query:ident $(by $field:ident)?;)*) => {$(
                if let Some(keys) = $table {
                    let found = store.$query(&keys).await?;
                    $(let found = by(found, |row| row.$field.to_owned());)?
                    rows.$table.remember(keys, found);
                }
            )*};
        }
        /// What rows belong to, their table, and the same.
        macro_rules! by_owner {
            ($($owners:ident => $table:ident: $query:ident $(by $field:ident)?;)*) => {$(
                if let Some(keys) = $owners {
                    let found = store.$query(&keys).await?;
                    $(let found = by(found, |row| row.$field);)?
                    rows.$table.remember(Vec::new(), found);
                    rows.$owners.remember(keys, []);
                }
            )*};
        }
        by_key! {
            users: users by id;
            topics: topics by id;
            posts: posts by id;
            comments: comments by id;
            receipts: receipts by key;
            identities: identities;
            held_names: held_names;
            groups: groups by id;
            communities: communities by id;
            markers: markers;
            passwords: password_hashes;
            tokens: tokens_numbered by id;
            submissions: submissions_numbered by id;
            pictures: pictures by key;
            words: words_keyed;
            muted_words: muted_words;
            externals: externals;
        }
        by_owner! {
            groups_of => groups: groups_of by id;
            tokens_of => tokens: every_token_of by id;
            names_held_for => held_names: names_held_for;
        }
        if let Some(keys) = memberships {
            let found = store.memberships(&keys).await?;
            rows.memberships.remember(keys, by(found, Membership::seat));
        }
        if let Some(keys) = staff_of {
            rows.memberships
                .remember(Vec::new(), by(store.staff_of(&keys).await?, Membership::seat));
            rows.staff_of.remember(keys, []);
        }
        if let Some(keys) = revisions_of {
            let found = store.revisions(&keys).await?.into_values().flatten();
            rows.revisions.remember(Vec::new(), found.map(|it| ((it.post, it.slot()), it)));
            rows.revisions_of.remember(keys, []);
        }
        if let Some(keys) = names {
            let found = store.users_named(&keys).await?;
            rows.names.remember(keys, found.iter().map(|(key, user)| (key.clone(), user.id)));
            rows.users.remember(Vec::new(), found.into_iter().map(|(_, user)| (user.id, user)));
        }
        if let Some(keys) = likenesses {
            let mut alike = HashMap::<_, Vec<_>>::new();
            for (likeness, user) in store.users_like(&keys).await? {
                alike.entry(likeness).or_default().push(user.id);
                rows.users.remember(Vec::new(), [(user.id, user)]);
            }
            rows.likenesses.remember(keys, alike);
        }
        if let Some(keys) = titles {
            let found = store.topics_titled(&keys).await?;
            rows.titles.remember(keys, found.iter().map(|(key, topic)| (key.clone(), topic.id)));
            rows.topics.remember(Vec::new(), found.into_iter().map(|(_, topic)| (topic.id, topic)));
        }
        if let Some(keys) = edges {
            let found = store.find_edges(&keys).await?;
            rows.edges.remember(keys, found.iter().map(|edge| (edge.pair(), (edge.id, edge.mark))));
        }
        if let Some(keys) = errands {
            let found = store.errands(&keys).await?;
            rows.errands.remember(keys, by(found, Errand::key));
        }
        if emoji.is_some() {
            rows.emoji.remember(Vec::new(), [((), store.emoji().await?)]);
        }
        if let Some(keys) = edge_counts {
            let saved = store.edge_counts(&keys).await?;
            let mut counts = zeros_but(keys, saved);
            for (pair, was, is) in rows.edges.unsaved() {
                for (list, _) in pair.edge(0, Mark::PLAIN).entries() {
                    counts.entry(list).and_modify(|it| *it += i64::from(is) - i64::from(was));
                }
            }
            rows.edge_counts.remember(Vec::new(), counts);
        }
        if let Some(keys) = occasions {
            let found = store.notifications_for(&keys).await?;
            rows.occasions.remember(keys, by(found, |(it, _)| it.occasion()));
        }
        if let Some(keys) = waiting {
            let saved = store.waiting_counts(&Vec::from_iter(keys.iter().map(|it| it.0))).await?;
            rows.waiting.remember(Vec::new(), zeros_but(keys, saved));
        }
        if let Some(keys) = charges {
            let saved = store.picture_charges(&keys).await?;
            rows.charges.remember(Vec::new(), zeros_but(keys, saved));
        }
        let mut found = Vec::new();
        if let Some(keys) = &reports {
            found.extend(store.reports_numbered(keys).await?);
        }
        if let Some(keys) = filings {
            found.extend(store.open_reports(&keys).await?);
            rows.filings.remember(keys, []);
        }
        if let Some(keys) = accused {
            found.extend(store.some_report_of(&keys).await?);
            rows.accused.remember(keys, []);
        }
        let is_settled = |it: &&mut Report| self.unsaved.settled.contains(&it.accused());
        found.iter_mut().filter(is_settled).for_each(|it| it.status = ReportStatus::Resolved);
        rows.reports.remember(reports.unwrap_or_default(), by(found, |it| it.id));
        Ok(())
    }
}
