//! Resolves the topics and mentions in a text, creating topics that are new.

use std::collections::HashSet;

use super::Batch;
use crate::model::{
    Link, LinkTarget, NameKey, Pair, Relation, Result, Topic, TopicCounts, TopicId, UserId,
};
use crate::text::{self, MAX_LINKS, TokenKind};

/// Well under every back end's limit on bound values.
const MAX_NAMES_WITH_OTHERS: usize = 4096;

/// What a token of the text might link to.
enum Candidate<'a> {
    Topic {
        start: usize,
        end: usize,
        title: &'a str,
        key: NameKey,
    },
    /// The names to try in order, each with where the link would end.
    Mention {
        start: usize,
        names: Vec<(NameKey, usize)>,
    },
}

fn candidates(content: &str) -> Vec<Candidate<'_>> {
    let candidate = |token: text::Token| {
        let (start, end, text) = (token.span.start, token.span.end, &content[token.span]);
        match token.kind {
            TokenKind::Link => None,
            TokenKind::Topic => {
                let title = text::title(text);
                Some(Candidate::Topic { start, end, title, key: text::key(title) })
            }
            TokenKind::Mention => {
                let names =
                    text::names(text).map(|(name, length)| (text::key(name), start + length));
                Some(Candidate::Mention { start, names: names.collect() })
            }
        }
    };
    text::scan(content).into_iter().filter_map(candidate).collect()
}

impl Batch {
    /// The links of each text, in two statements at most.
    pub async fn link(&mut self, texts: &[&str]) -> Result<Vec<Vec<Link>>> {
        self.link_all(texts, true).await
    }

    /// A text that will be in no topic links to those that exist, and starts none.
    pub(super) async fn link_own(
        &mut self,
        author: UserId,
        text: &str,
        starts_topics: bool,
    ) -> Result<Vec<Link>> {
        let mut links = self.link_all(&[text], starts_topics).await?.concat();
        self.load_edges(&blocks_in(author, &links)).await?;
        for link in &mut links {
            if let Some(user) = link.addressee() {
                link.is_quiet = self.has_tie(Relation::Block, author, user).await?;
            }
        }
        Ok(links)
    }

    async fn link_all(&mut self, texts: &[&str], starts_topics: bool) -> Result<Vec<Vec<Link>>> {
        let texts: Vec<_> = texts.iter().map(|text| candidates(text)).collect();
        self.load_candidates(&texts, &[]).await?;
        Ok(texts.into_iter().map(|candidates| self.resolve(candidates, starts_topics)).collect())
    }

    /// Returns whom each text mentions. If it reads any users, it reads the `others` with them.
    pub(super) async fn load_link_targets(
        &mut self,
        texts: &[&str],
        others: &[UserId],
    ) -> Result<Vec<Vec<UserId>>> {
        let texts: Vec<_> = texts.iter().map(|text| candidates(text)).collect();
        self.load_candidates(&texts, others).await?;
        let mentions =
            |text| self.resolve(text, false).iter().filter_map(Link::addressee).collect();
        Ok(texts.into_iter().map(mentions).collect())
    }

    async fn load_candidates(
        &mut self,
        texts: &[Vec<Candidate<'_>>],
        others: &[UserId],
    ) -> Result<()> {
        let (mut titles, mut names) = (Vec::new(), Vec::new());
        for candidate in texts.iter().flatten() {
            match candidate {
                Candidate::Topic { key, .. } => titles.push(key),
                Candidate::Mention { names: tries, .. } => {
                    names.extend(tries.iter().map(|(key, _)| key))
                }
            }
        }
        self.load_titles(titles).await?;
        self.load_names_and(names, others).await
    }

    pub async fn user_named(&mut self, name: &str) -> Result<Option<UserId>> {
        let key = text::key(name);
        self.load_names(vec![&key]).await?;
        Ok(self.names[&key])
    }

    pub async fn load_names(&mut self, keys: Vec<&NameKey>) -> Result<()> {
        self.load_names_and(keys, &[]).await
    }

    /// The `others` come along only if that saves a statement.
    async fn load_names_and(&mut self, keys: Vec<&NameKey>, others: &[UserId]) -> Result<()> {
        let (unread, others) =
            (unread(keys, |key| self.names.contains_key(key)), self.users.unread(others));
        let found = if (1..=MAX_NAMES_WITH_OTHERS).contains(&unread.len()) && !others.is_empty() {
            self.saved().users_named_or_numbered(&unread, &others).await?
        } else {
            self.saved().users_named(&unread).await?
        };
        self.names.extend(unread.into_iter().map(|key| (key, None)));
        for (key, user) in found {
            self.names.entry(key).and_modify(|owner| *owner = Some(user.id));
            self.users.remember(&[], [(user.id, user)]);
        }
        Ok(())
    }

    async fn load_titles(&mut self, keys: Vec<&NameKey>) -> Result<()> {
        let unread = unread(keys, |key| self.titles.contains_key(key));
        let found = self.saved().topics_titled(&unread).await?;
        self.titles.extend(unread.into_iter().map(|key| (key, None)));
        for (key, topic) in found {
            self.titles.insert(key, Some(topic.id));
            self.topics.remember(&[], [(topic.id, topic)]);
        }
        Ok(())
    }

    fn resolve(&mut self, candidates: Vec<Candidate>, starts_topics: bool) -> Vec<Link> {
        let (mut topics, mut users) = (HashSet::new(), HashSet::new());
        let mut links = Vec::new();
        for candidate in candidates {
            match candidate {
                Candidate::Topic { start, end, title, key } => {
                    if (starts_topics || self.titles[&key].is_some())
                        && admit(&mut topics, key.clone())
                    {
                        links.push(Link {
                            start,
                            end,
                            target: LinkTarget::Topic(self.topic_titled(title, key)),
                            is_quiet: false,
                        });
                    }
                }
                Candidate::Mention { start, names } => {
                    let found = names.iter().find_map(|(key, end)| Some((self.names[key]?, *end)));
                    if let Some((user, end)) = found.filter(|&(user, _)| admit(&mut users, user)) {
                        links.push(Link {
                            start,
                            end,
                            target: LinkTarget::User(user),
                            is_quiet: false,
                        });
                    }
                }
            }
        }
        links
    }

    fn topic_titled(&mut self, title: &str, key: NameKey) -> TopicId {
        if let Some(id) = self.titles[&key] {
            return id;
        }
        self.head().last_kid += 1;
        let id = TopicId(self.head().last_kid);
        self.topics
            .insert(id, Topic { id, title: title.to_owned(), counts: TopicCounts::default() });
        self.titles.insert(key, Some(id));
        id
    }
}

fn blocks_in(author: UserId, links: &[Link]) -> Vec<Pair> {
    let targets = links.iter().filter_map(Link::addressee);
    targets.map(|target| Pair::tie(Relation::Block, author, target)).collect()
}

fn unread(keys: Vec<&NameKey>, is_known: impl Fn(&NameKey) -> bool) -> Vec<NameKey> {
    keys.into_iter()
        .filter(|key| !is_known(key))
        .collect::<HashSet<_>>()
        .into_iter()
        .cloned()
        .collect()
}

/// Whether `item` is among the first that a post may link.
fn admit<T: Eq + std::hash::Hash>(linked: &mut HashSet<T>, item: T) -> bool {
    linked.contains(&item) || (linked.len() < MAX_LINKS && linked.insert(item))
}
