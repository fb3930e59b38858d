use plaudit_api::{timestamp, v1};
use plaudit_keys::{ArticleId, GroupName, Keyed, UserId, schema};
use plaudit_server::Listed;
use plaudit_store::{Imprint, Places, Record, Row};
use serde::{Deserialize, Serialize};

/// 200 votes are worth one day.
const SECONDS_PER_VOTE: i64 = 432;

/// An article's state. Times are microseconds since 1970.
#[derive(Serialize, Deserialize)]
pub struct Article {
    /// Who posted it.
    pub author: UserId,
    /// In the order in which it joined them.
    pub groups: Vec<GroupName>,
    pub(crate) upvotes: i64,
    pub(crate) downvotes: i64,
    score: i64,
    create_time: i64,
    vote_close_time: i64,
    pub(crate) deleted: bool,
}

/// An article's content.
#[derive(Default, Serialize, Deserialize)]
pub struct Headline {
    /// As it was sent.
    pub title: String,
    /// As it was sent; may be empty.
    pub link: String,
    /// When the title or the text last changed.
    pub update_time: i64,
    /// Whether it has an [`ArticleText`] that is not empty.
    pub has_text: bool,
    /// What an imported article brought with it. An edit keeps it, since Postgres may not have it yet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imprint<BaseVotes>>,
}

/// The votes that an imported article had, by nobody in particular.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BaseVotes {
    /// Its upvotes.
    pub base_upvotes: u32,
    /// Its downvotes.
    pub base_downvotes: u32,
}

/// An article's text.
#[derive(Default, Serialize, Deserialize)]
pub struct ArticleText {
    /// As it was sent.
    pub text: String,
}

impl Article {
    /// An article with no votes, which takes them for `vote_window` microseconds.
    pub fn new(author: UserId, groups: Vec<GroupName>, create_time: i64, vote_window: i64) -> Self {
        Self {
            author,
            groups,
            upvotes: 0,
            downvotes: 0,
            score: create_time.div_euclid(1_000_000),
            create_time,
            vote_close_time: create_time.saturating_add(vote_window),
            deleted: false,
        }
    }

    /// Counts votes in, or with negative numbers out.
    pub fn add_votes(&mut self, up: i64, down: i64) {
        self.upvotes += up;
        self.downvotes += down;
        self.score += SECONDS_PER_VOTE * (up - down);
    }

    /// When it stops taking votes.
    pub fn vote_close_time(&self) -> i64 {
        self.vote_close_time
    }

    /// Whether it takes votes at `time`.
    pub fn is_open(&self, time: i64) -> bool {
        !self.deleted && time < self.vote_close_time
    }

    /// Its counts, as one who has just voted `mine` sees them.
    pub fn tally(&self, mine: Option<i8>) -> v1::VoteArticleResponse {
        let Self { upvotes, downvotes, score, .. } = *self;
        let (votes, my_vote) = (upvotes - downvotes, to_vote(mine).into());
        v1::VoteArticleResponse { votes, upvotes, downvotes, score, my_vote }
    }
}

impl Record for Article {
    type Id = ArticleId;
    type Content = Headline;
    /// 1 or -1.
    type Mark = i8;

    const KEYS: &'static Keyed<ArticleId> = &schema::ARTICLE;
    const MARKS: Option<&'static Keyed<ArticleId>> = Some(&schema::VOTES);

    fn place(&self, places: &mut Places) {
        let (score, time, votes) = (self.score, self.create_time, self.upvotes - self.downvotes);
        places.put(&schema::SITE_SCORE, &(), score);
        places.put(&schema::SITE_NEW, &(), time);
        places.put(&schema::SITE_TOP, &(), votes);
        places.put(&schema::AUTHOR_SCORE, &self.author, score);
        places.put(&schema::AUTHOR_NEW, &self.author, time);
        places.put(&schema::AUTHOR_TOP, &self.author, votes);
        for group in &self.groups {
            places.put(&schema::GROUP_SCORE, group, score);
            places.put(&schema::GROUP_NEW, group, time);
            places.put(&schema::GROUP_TOP, group, votes);
        }
    }

    fn is_live(&self) -> bool {
        !self.deleted
    }
}

impl Record for ArticleText {
    type Id = ArticleId;
    type Content = ();
    type Mark = ();

    const KEYS: &'static Keyed<ArticleId> = &schema::ARTICLE_TEXT;
}

impl Listed for Article {
    type Message = v1::Article;

    fn message(Row { id, state, content, mark }: &Row<Self>) -> v1::Article {
        v1::Article {
            id: id.get(),
            title: content.title.clone(),
            link: content.link.clone(),
            text: String::new(),
            author: state.author.to_string(),
            create_time: Some(timestamp(state.create_time)),
            update_time: Some(timestamp(content.update_time)),
            vote_close_time: Some(timestamp(state.vote_close_time)),
            votes: state.upvotes - state.downvotes,
            upvotes: state.upvotes,
            downvotes: state.downvotes,
            score: state.score,
            groups: state.groups.iter().map(GroupName::to_string).collect(),
            my_vote: to_vote(*mark).into(),
        }
    }

    fn marked(vote: &i8) -> v1::Article {
        v1::Article { my_vote: to_vote(Some(*vote)).into(), ..v1::Article::default() }
    }
}

/// A voter's mark, as the API has it.
fn to_vote(mark: Option<i8>) -> v1::Vote {
    match mark {
        Some(1) => v1::Vote::Up,
        Some(_) => v1::Vote::Down,
        None => v1::Vote::None,
    }
}
