//! What a batch's commands are going to read, fetched for all of them at once.

use super::{Batch, review};
use crate::model::{
    Accused, CommentId, CommentPolicy, EdgeKind, ListId, Pair, PictureKey, PostId, ReceiptKey,
    Relation, ReportId, Result, Subject, SubmissionId, TokenId, TopicId, UserId,
};
use crate::text;

/// Only for speed: a command still asks the batch for each thing, which reads what is missing.
#[derive(Default)]
pub struct Needs<'a> {
    pub(super) users: Vec<UserId>,
    /// Those that someone wants.
    pub(super) names: Vec<&'a str>,
    /// Each with the user who acts on it, here and below.
    pub(super) posts: Vec<(UserId, PostId)>,
    pub(super) comments: Vec<(UserId, CommentId)>,
    /// Those of `posts` that will be reposted.
    pub(super) reposted: Vec<PostId>,
    /// Those that may be removed or narrowed.
    pub(super) unlisted_posts: Vec<PostId>,
    pub(super) topics: Vec<TopicId>,
    /// Posts and comments that a moderator acts on.
    pub(super) accused: Vec<Accused>,
    pub(super) submissions: Vec<SubmissionId>,
    /// Those who will have something held.
    pub(super) submitters: Vec<UserId>,
    /// Edges that will be asked about.
    pub(super) edges: Vec<Pair>,
    /// Edges that may be added or removed.
    pub(super) changed_edges: Vec<Pair>,
    pub(super) edge_counts: Vec<ListId>,
    pub(super) group_owners: Vec<UserId>,
    /// Who wants to follow whom.
    pub(super) askers: Vec<(UserId, UserId)>,
    /// Texts whose topics and mentions will be linked, each with its author, and a comment's with
    /// its post.
    pub(super) texts: Vec<(UserId, Option<PostId>, &'a str)>,
    /// Whether some of those are for a narrower audience than everyone.
    pub(super) has_restricted_texts: bool,
    pub(super) receipts: Vec<ReceiptKey>,
    pub(super) reports: Vec<ReportId>,
    pub(super) filings: Vec<(UserId, Accused)>,
    pub(super) markers: Vec<UserId>,
    pub(super) passwords: Vec<UserId>,
    pub(super) tokens: Vec<TokenId>,
    pub(super) token_owners: Vec<UserId>,
    pub(super) subjects: Vec<Subject>,
    pub(super) pictures: Vec<PictureKey>,
    pub(super) uploaders: Vec<UserId>,
    /// Posts that will be edited, each with its new text if it gets one.
    pub(super) edits: Vec<(PostId, Option<&'a str>)>,
}

impl Needs<'_> {
    pub(super) fn ties_between(&mut self, relation: Relation, a: UserId, b: UserId) {
        self.edges.extend(Pair::both_ways(relation, a, b));
    }
}

fn seconds<T: Copy>(pairs: &[(UserId, T)]) -> Vec<T> {
    pairs.iter().map(|&(_, it)| it).collect()
}

impl Batch {
    /// Each step says more of what the later ones must read.
    pub(super) async fn prefetch(&mut self, needs: Needs<'_>) -> Result<()> {
        self.load_submissions(&needs.submissions).await?;
        let held = needs.submissions.iter().filter_map(|&id| self.ledgers.submissions.get(id));
        let (held, mut needs) = (Vec::from_iter(held.cloned()), needs);
        held.iter().for_each(|submission| review::foresee_making(submission, &mut needs));
        let texts = std::mem::take(&mut needs.texts);
        let contents = Vec::from_iter(texts.iter().map(|it| it.2));
        let mentions = self.load_link_targets(&contents, &needs.users).await?;
        let mut addressed = self.prefetch_comments(&mut needs).await?;
        for ((author, under, _), mentions) in texts.into_iter().zip(mentions) {
            for mentioned in mentions {
                addressed.extend(under.map(|post| (post, mentioned)));
                needs.edges.push(Pair::tie(Relation::Block, author, mentioned));
                if needs.has_restricted_texts {
                    needs.ties_between(Relation::Follow, author, mentioned);
                }
            }
        }
        self.prefetch_posts(&mut needs, &addressed).await?;
        self.prepare_edits(&needs.edits).await?;
        needs.users.extend(needs.changed_edges.iter().filter_map(|&pair| self.other_party(pair)));
        self.load_identities(&needs.subjects).await?;
        needs.users.extend(needs.subjects.iter().filter_map(|&it| self.ledgers.identities.get(it)));
        self.load_users(&needs.users).await?;
        let keys = Vec::from_iter(needs.names.iter().copied().flat_map(text::keys));
        self.load_names(keys.iter().collect()).await?;
        let likenesses = Vec::from_iter(needs.names.iter().copied().flat_map(text::likenesses));
        self.load_likenesses(likenesses.iter().collect()).await?;
        let must_ask =
            |&&(_, target): &&_| self.users.get(target).is_some_and(|it| it.approves_followers);
        let askers = needs.askers.iter().filter(must_ask);
        needs.edge_counts.extend(
            askers.map(|&(user, _)| ListId::EdgesFrom(EdgeKind::Tie(Relation::Request), user)),
        );
        self.load_groups_of(&needs.group_owners).await?;
        self.prepare_edges(&needs.changed_edges).await?;
        self.load_edges(&needs.edges).await?;
        self.load_edge_counts(&needs.edge_counts).await?;
        self.load_receipts(&needs.receipts).await?;
        self.load_reports(&needs.reports).await?;
        self.load_accused(&needs.accused).await?;
        self.load_topics(&needs.topics).await?;
        self.load_waiting_counts(&needs.submitters).await?;
        self.load_filings(&needs.filings).await?;
        self.load_pictures(&needs.pictures).await?;
        self.load_charges(&needs.uploaders).await?;
        self.load_markers(&needs.markers).await?;
        self.load_passwords(&needs.passwords).await?;
        self.load_tokens(&needs.tokens).await?;
        self.load_tokens_of(&needs.token_owners).await
    }

    /// Returns each one's post and author.
    async fn prefetch_comments(&mut self, needs: &mut Needs<'_>) -> Result<Vec<(PostId, UserId)>> {
        self.load_comments(&seconds(&needs.comments)).await?;
        let mut authors = Vec::new();
        for (user, comment) in std::mem::take(&mut needs.comments) {
            let Some(comment) = self.ledgers.comments.get(comment) else { continue };
            needs.posts.push((user, comment.post));
            needs.users.push(comment.author);
            needs.ties_between(Relation::Block, user, comment.author);
            authors.push((comment.post, comment.author));
        }
        Ok(authors)
    }

    /// `addressed` has posts, each with someone who may be told of a comment under it.
    async fn prefetch_posts(
        &mut self,
        needs: &mut Needs<'_>,
        addressed: &[(PostId, UserId)],
    ) -> Result<()> {
        let posts = std::mem::take(&mut needs.posts);
        self.load_posts(&seconds(&posts)).await?;
        self.prepare_unlisting(&needs.unlisted_posts).await?;
        let sources = needs.reposted.iter().filter_map(|&id| self.posts.get(id)?.source);
        self.load_posts(&sources.collect::<Vec<_>>()).await?;
        for (user, post) in posts {
            let Some(post) = self.posts.get(post) else { continue };
            if !post.audience.is_public() || post.comment_policy == CommentPolicy::Followed {
                needs.ties_between(Relation::Follow, user, post.entry().author);
            }
            for author in [post.author, post.source_author].into_iter().flatten() {
                needs.users.push(author);
                needs.ties_between(Relation::Block, user, author);
                if needs.has_restricted_texts {
                    needs.ties_between(Relation::Follow, user, author);
                }
            }
        }
        for &(post, told) in addressed {
            if let Some(post) = self.posts.get(post).filter(|post| !post.audience.is_public()) {
                needs.ties_between(Relation::Follow, told, post.entry().author);
            }
        }
        Ok(())
    }
}
