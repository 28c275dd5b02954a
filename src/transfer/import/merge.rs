//! What a row does to what is stored. It gives way to whatever is newer here. Validation asks this in
//! order to count and to tell, and each step asks again under the head lock.

use foldhash::HashMap;

use super::record::{
    CommentRecord, CommunityRecord, MemberRecord, Naming, PostRecord, ScheduledRecord, Tie,
    UserRecord, file_of,
};
use crate::model::Relation::{Block, Follow, Request};
use crate::model::{
    Aspect, Attachment, Comment, Community, CommunityState, Data, Draft, EdgeKind,
    NotificationKind, Occasion, Pair, Poll, Post, PostId, PostState, Proposal, Result, Standing,
    Submission, SubmissionStatus, Timestamp, Touch, Touched, User, UserId, UserStatus,
};
use crate::store::Store;
use crate::text;

pub(super) struct Touches(HashMap<Touched, Touch>);

impl Touches {
    pub async fn of_users(store: &Store, users: impl Iterator<Item = UserId>) -> Result<Self> {
        let aspects = [Aspect::Birth, Aspect::Profile, Aspect::Privacy, Aspect::Suspension];
        let keys = Vec::from_iter(users.flat_map(|user| aspects.map(|it| Touched::user(user, it))));
        store.touches(keys.into_iter()).await.map(Self)
    }

    pub async fn of_posts(store: &Store, posts: impl Iterator<Item = &Post>) -> Result<Self> {
        let of = |post: &Post| {
            [Aspect::Text, Aspect::Audience].map(|it| Touched::post(post.author, post.id, it))
        };
        store.touches(Vec::from_iter(posts.flat_map(of)).into_iter()).await.map(Self)
    }

    pub async fn of(store: &Store, what: impl Iterator<Item = Touched>) -> Result<Self> {
        store.touches(Vec::from_iter(what).into_iter()).await.map(Self)
    }

    /// A row that gives no time is older than anything.
    pub fn outdate(&self, what: Touched, row: Option<Timestamp>) -> bool {
        self.0.get(&what).is_some_and(|it| !it.is_imported && Some(it.at) >= row)
    }
}

/// What a stored row is to become.
pub(super) struct Merged<T> {
    pub value: T,
    /// Whether some of the file's row was older than what is stored, and was left out.
    pub is_outdated: bool,
}

impl<T: Clone + PartialEq> Merged<T> {
    fn of(stored: &T) -> Self {
        Self { value: stored.clone(), is_outdated: false }
    }

    fn change(&mut self, is_outdated: bool, change: impl FnOnce(&mut T)) {
        let mut changed = self.value.clone();
        change(&mut changed);
        self.is_outdated |= is_outdated && changed != self.value;
        if !is_outdated {
            self.value = changed;
        }
    }
}

fn set<T>(part: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *part = given;
    }
}

fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// The names that will do for a record, best first.
pub(super) fn names_for(record: &UserRecord) -> Vec<String> {
    match record.naming {
        Naming::Wished => {
            text::handles([&*record.name, record.display_name.as_deref().unwrap_or_default()])
        }
        _ => vec![record.name.clone()],
    }
}

pub(super) fn describe(user: &mut User, record: &UserRecord) {
    let name = || text::without_domain(&record.name).to_owned();
    set(
        &mut user.display_name,
        record.display_name.as_deref().map(|it| given(it).unwrap_or_else(name)),
    );
    set(&mut user.bio, record.bio.clone());
    set(&mut user.avatar_url, record.avatar_url.as_deref().map(given));
    set(&mut user.data, record.data.clone().map(Data::stored));
}

pub(super) fn suspend(user: &mut User, record: &UserRecord) {
    if let Some(suspension) = &record.suspension {
        user.status = if suspension.is_some() { UserStatus::Suspended } else { UserStatus::Active };
        (user.suspended_until, user.suspension_reason) =
            suspension.clone().map(|it| (it.until, it.reason)).unwrap_or_default();
    }
}

/// Even without `updates` it closes an account, or the posts that come with it would be public. A
/// new name is only the one wished for, and `Closing` stands for a deletion.
pub(super) fn user(
    stored: &User,
    record: &UserRecord,
    touches: &Touches,
    updates: bool,
) -> Merged<User> {
    let mut merged = Merged::of(stored);
    let outdate = |aspect, at| touches.outdate(Touched::user(stored.id, aspect), at);
    if !stored.exists() {
        return merged;
    }
    if updates && record.deleted_at.is_some() {
        merged.change(outdate(Aspect::Birth, record.deleted_at), |it| {
            it.status = UserStatus::Closing
        });
        return merged;
    }
    // Closing gives way to what is newer, and opening to whatever was done here.
    let is_kept = |aspect, closes: bool| outdate(aspect, record.updated_at.filter(|_| closes));
    if let Some(is_so) = record.is_private.filter(|&it| it || updates) {
        merged.change(is_kept(Aspect::Privacy, is_so), |it| it.is_private = is_so);
    }
    if let Some(is_so) = record.approves_followers.filter(|&it| it || updates) {
        merged.change(is_kept(Aspect::Privacy, is_so), |it| it.approves_followers = is_so);
    }
    let suspends =
        stored.status == UserStatus::Active && matches!(record.suspension, Some(Some(_)));
    if (updates || suspends) && !stored.is_admin() {
        merged.change(is_kept(Aspect::Suspension, suspends), |it| suspend(it, record));
    }
    if updates && record.naming <= Naming::Wished {
        merged.change(outdate(Aspect::Profile, record.updated_at), |it| {
            describe(it, record);
            let names = names_for(record);
            // A name that was taken has had a number put after it.
            let is_derived = |name: &str| {
                it.name == name || record.naming == Naming::Wished && stem(&it.name) == stem(name)
            };
            if !names.iter().any(|name| is_derived(name)) {
                set(&mut it.name, names.into_iter().next());
            }
        });
    }
    merged
}

fn stem(name: &str) -> Option<&str> {
    let has_number =
        |&(_, end): &(&str, &str)| end.len() >= 4 && end.bytes().all(|it| it.is_ascii_digit());
    Some(name.rsplit_once('_').filter(has_number).map_or(name, |it| it.0))
}

/// A file that has yet to be stored may be any upload.
fn are_alike(stored: &[Attachment], given: &[Attachment]) -> bool {
    let is_alike = |(stored, given): (&Attachment, &Attachment)| {
        stored == given
            || file_of(given).is_some() && stored.picture().is_some() && stored.alt == given.alt
    };
    stored.len() == given.len() && stored.iter().zip(given).all(is_alike)
}

/// One that has ended is closed, so no one is told of it.
pub(super) fn poll_of(given: Option<&Poll>) -> Option<Box<Poll>> {
    given.map(|it| Poll { is_closed: it.ends_at <= Timestamp::now(), ..it.clone() }.into())
}

/// The submission that a row stands for, and whether the row would change or withdraw it.
pub(super) fn scheduled<'a>(
    stored: &'a [Submission],
    record: &ScheduledRecord,
) -> Option<(&'a Submission, bool)> {
    let (given, at) = (record.draft(), Some(record.0.created_at));
    let is_its = |it: &&Submission| match &it.proposal {
        Some(Proposal::Post(draft)) if draft.external_id.is_some() => {
            draft.external_id == given.external_id
        }
        Some(proposal) => it.publish_at == at && proposal.content() == given.content,
        None => it.publish_at == at,
    };
    let its = stored
        .iter()
        .filter(|it| it.author == record.0.author)
        .filter(is_its)
        .max_by_key(|it| (it.proposal.is_some(), it.id))?;
    let (SubmissionStatus::Scheduled, Some(Proposal::Post(draft))) = (its.status, &its.proposal)
    else {
        return Some((its, false));
    };
    let parts = |it: &Draft| {
        (it.content.clone(), it.audience, it.community, it.poll.clone(), it.data.clone())
    };
    let is_same = its.publish_at == at
        && parts(draft) == parts(&given)
        && are_alike(&draft.attachments, &given.attachments);
    Some((its, !is_same || record.0.state != PostState::Live))
}

/// A tombstone stays one.
pub(super) fn post(stored: &Post, record: &PostRecord, touches: &Touches) -> Merged<Post> {
    let (mut merged, body) = (Merged::of(stored), &record.body);
    let outdate = |aspect, at| touches.outdate(Touched::post(stored.author, stored.id, aspect), at);
    if !stored.is_live() {
        merged.is_outdated = record.state == PostState::Live && stored.author.is_some();
        return merged;
    }
    if record.state != PostState::Live {
        merged.value.state = record.state;
        return merged;
    }
    merged.change(outdate(Aspect::Text, body.updated_at.max(body.edited_at)), |it| {
        it.content = body.content.as_str().into();
        let differs = |given: &Vec<Attachment>| !are_alike(&it.attachments, given);
        let attachments = body.attachments.clone().filter(differs);
        set(&mut it.attachments, attachments);
        set(&mut it.kind, body.kind.as_deref().map(|it| given(it).map(Into::into)));
        set(&mut it.data, body.data.clone().map(Data::stored));
        set(&mut it.comment_policy, body.comment_policy);
        match (&mut it.poll, &body.poll) {
            (Some(poll), Some(given)) => {
                (poll.options, poll.max_choices) = (given.options.clone(), given.max_choices)
            }
            (None, given) => it.poll = poll_of(given.as_ref()),
            _ => {}
        }
    });
    // What has been voted on stays as its voters saw it.
    if stored.has_votes()
        && (!merged.value.asks_the_same_as(stored) || merged.value.poll != stored.poll)
    {
        merged = Merged { value: stored.clone(), is_outdated: true };
    }
    // Nothing here widens an audience, so a narrower one undoes nothing. A row's time does not say
    // which of its cells changed, so what was narrowed here stays so.
    let widens = body.audience.is_some_and(|it| it < stored.audience);
    // The app may call a post public that is for the members of a private community.
    let audience =
        body.audience.filter(|it| stored.community.is_none() || it.is_within(stored.audience));
    merged.change(widens && outdate(Aspect::Audience, None), |it| set(&mut it.audience, audience));
    merged
}

/// It fails if the row would make a private community public, or the other way round.
pub(super) fn community(
    stored: &Community,
    record: &CommunityRecord,
    touches: &Touches,
    updates: bool,
) -> Result<Merged<Community>> {
    let mut merged = Merged::of(stored);
    if stored.is_open() {
        let after = match record.is_closed {
            true => Community { state: CommunityState::Closing, ..stored.clone() },
            false => record.edit.applied_to(stored, false)?,
        };
        // Even without `updates`, or the posts that come with it would be public.
        let turns = after.is_private != stored.is_private;
        let is_outdated = touches.outdate(Touched::community(stored.id), record.updated_at);
        if updates || turns {
            merged.change(is_outdated && !turns && !record.is_closed, |it| *it = after);
        }
    }
    Ok(merged)
}

/// Without `updates` it gives a standing to someone who has none, and otherwise only ends one or bans.
pub(super) fn standing(
    stored: Option<Standing>,
    record: &MemberRecord,
    touches: &Touches,
    updates: bool,
) -> Merged<Option<Standing>> {
    let mut merged = Merged::of(&stored);
    let shuts_out = matches!(record.standing, None | Some(Standing::Banned));
    // A row's time does not say that the app knew of a ban made here.
    let at = record.updated_at.filter(|_| stored != Some(Standing::Banned));
    if updates || stored.is_none() || shuts_out {
        merged.change(touches.outdate(Touched::seat(record.seat), at), |it| *it = record.standing);
    }
    merged
}

/// Nothing here edits a comment.
pub(super) fn comment(stored: &Comment, record: &CommentRecord) -> Comment {
    let mut merged = stored.clone();
    if stored.is_live() {
        (merged.state, merged.content) = (record.state, record.body.content.as_str().into());
        set(&mut merged.data, record.body.data.clone().map(Data::stored));
    }
    merged
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Add,
    Remove,
    /// A follow has ended in the app, and been asked for again.
    Demote,
    /// A like has another emoji.
    Remark,
    /// It is as the row says already.
    Present,
    Outdated,
    Blocked,
}

/// The edges that stand for this one: a follow and the request for it are one row of the app's.
pub(super) fn forms_of(pair: Pair) -> Vec<Pair> {
    match pair.kind {
        EdgeKind::Tie(Follow | Request) => {
            [Follow, Request].map(|it| Pair { kind: EdgeKind::Tie(it), ..pair }).into()
        }
        _ => vec![pair],
    }
}

/// Those that rule it out.
pub(super) fn blocks_of(pair: Pair) -> Vec<Pair> {
    match pair.kind {
        EdgeKind::Tie(Follow | Request) => {
            Pair::both_ways(Block, pair.owner, UserId(pair.target)).into()
        }
        _ => Vec::new(),
    }
}

/// In the order of `ties`. `coming` has the blocks that this import is yet to make, or to end.
pub(super) async fn ties(
    store: &Store,
    ties: &[Tie],
    coming: &HashMap<Pair, bool>,
) -> Result<Vec<Verdict>> {
    let pairs =
        Vec::from_iter(ties.iter().flat_map(|it| [forms_of(it.pair), blocks_of(it.pair)].concat()));
    let edges = HashMap::from_iter(
        store.find_edges(&pairs).await?.into_iter().map(|it| (it.pair(), it.mark)),
    );
    let exists = |pair: &Pair| coming.get(pair).copied().unwrap_or(edges.contains_key(pair));
    let is_stored = |it: &Tie| forms_of(it.pair).iter().any(|it| edges.contains_key(it));
    let remarks =
        |it: &Tie| it.mark.zip(edges.get(&it.pair)).is_some_and(|(given, &stored)| given != stored);
    let is_in_doubt = |it: &&Tie| {
        if it.is_ended { is_stored(it) } else { !edges.contains_key(&it.pair) || remarks(it) }
    };
    let demotes = |it: &Tie| it.pair.kind == EdgeKind::Tie(Request) && is_stored(it);
    let doubtful = Vec::from_iter(ties.iter().filter(is_in_doubt).copied());
    let touches = store
        .touches(
            Vec::from_iter(doubtful.iter().filter_map(|it| Touched::edge(it.pair))).into_iter(),
        )
        .await?;
    let ending = doubtful.iter().filter(|it| it.is_ended || demotes(it) || remarks(it));
    let made = times_told(store, ending.map(|it| it.pair).collect()).await?;
    let verdict = |tie: &Tie| {
        let touch = Touched::edge(tie.pair).and_then(|it| touches.get(&it));
        let touched_at = touch.filter(|it| tie.is_ended || !it.is_imported).map(|it| it.at);
        let made_at = forms_of(tie.pair).iter().filter_map(|it| made.get(it).copied()).max();
        match tie.is_ended {
            _ if !is_in_doubt(&tie) => Verdict::Present,
            _ if touched_at.max(made_at) >= Some(tie.at) => Verdict::Outdated,
            true => Verdict::Remove,
            false if blocks_of(tie.pair).iter().any(exists) => Verdict::Blocked,
            false if demotes(tie) => Verdict::Demote,
            // A vote is final.
            false if remarks(tie) && tie.pair.kind == EdgeKind::Vote => Verdict::Outdated,
            false if remarks(tie) => Verdict::Remark,
            false => Verdict::Add,
        }
    };
    Ok(ties.iter().map(verdict).collect())
}

/// When those of these likes and follows that were made here were, as their notifications say.
async fn times_told(store: &Store, pairs: Vec<Pair>) -> Result<HashMap<Pair, Timestamp>> {
    let posts = store.posts(&Vec::from_iter(pairs.iter().filter_map(|it| it.post()))).await?;
    let authors: HashMap<PostId, UserId> =
        posts.iter().map(|it| (it.id, it.entry().author())).collect();
    let mut occasions = HashMap::default();
    for pair in pairs.into_iter().flat_map(forms_of) {
        let other =
            pair.post().and_then(|it| authors.get(&it).copied()).unwrap_or(UserId(pair.target));
        let occasion = |&kind: &NotificationKind| (Occasion::of_edge(kind, pair, other), pair);
        occasions.extend(pair.kind.rules().notifications.iter().map(occasion));
    }
    let told = store.notifications_for(&Vec::from_iter(occasions.keys().copied())).await?;
    let standing = told.into_iter().filter(|it| it.1).map(|it| it.0);
    Ok(standing.filter_map(|it| Some((*occasions.get(&it.occasion())?, it.created_at))).collect())
}
