//! The random callers, and the comparison of what the services answer with what the model expects.

use std::collections::{BTreeSet, HashMap};

use prost::Message;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::prelude::*;

/// A response, or the reason of a refusal.
pub type Outcome<T> = Result<T, &'static str>;

pub const USERS: [&str; 6] = ["ada", "bob", "eve", "veteran", "moderator", "admin"];

pub struct World {
    pub rng: StdRng,
    /// Also the model's clock.
    pub step: usize,
    /// Who makes this step's call; empty for nobody.
    pub user: &'static str,
    client: Client,
    replicas: Vec<Client>,
    request_ids: HashMap<[String; 3], i64>,
    succeeded: BTreeSet<&'static str>,
}

impl World {
    pub fn new(replicas: &[&Client], seed: u64) -> Self {
        Self {
            rng: StdRng::seed_from_u64(seed),
            step: 0,
            user: "",
            client: replicas[0].clone(),
            replicas: replicas.iter().copied().cloned().collect(),
            request_ids: HashMap::new(),
            succeeded: BTreeSet::new(),
        }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    /// Sometimes one of `choices`.
    pub fn maybe<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.chance(0.5).then(|| self.pick(choices))
    }

    /// Picks a replica and a caller: now and then nobody, and often `likely` if there is one.
    pub fn cast(&mut self, likely: Option<&'static str>) {
        let likely = likely.filter(|_| self.chance(0.6));
        self.user =
            if self.chance(0.04) { "" } else { likely.unwrap_or_else(|| self.pick(&USERS)) };
        let replica = self.replicas.choose(&mut self.rng).unwrap();
        self.client = match self.user {
            "" => replica.clone(),
            "veteran" => replica.with_claims("veteran", |it| {
                (it.title, it.title_weight) = (Some("Veteran".into()), Some(2));
            }),
            user => replica.with_claims(user, |claims| claims.role = user.into()),
        };
    }

    pub fn caller(&self) -> Outcome<&'static str> {
        if self.user.is_empty() { Err("TOKEN_MISSING") } else { Ok(self.user) }
    }

    pub fn moderates(&self) -> bool {
        matches!(self.user, "moderator" | "admin")
    }

    /// Usually none, and otherwise one that has likely been used before.
    pub fn request_id(&mut self) -> String {
        self.pick(&["", "", "", "", "", "", "a", "b"]).to_owned()
    }

    /// What the caller's earlier call with this request ID produced.
    pub fn recall(&self, scope: &str, request_id: &str) -> Option<i64> {
        self.request_ids.get(&[self.user, scope, request_id].map(Into::into)).copied()
    }

    pub fn remember(&mut self, scope: &str, request_id: &str, produced: i64) {
        if !request_id.is_empty() {
            self.request_ids.insert([self.user, scope, request_id].map(Into::into), produced);
        }
    }

    pub fn forget_request_ids(&mut self) {
        self.request_ids.clear();
    }

    /// Makes a call and compares it with `model`. The model is shown the real response only to take
    /// new IDs and times from it.
    pub async fn check<R: Rpc>(
        &mut self,
        request: R,
        model: impl FnOnce(&mut Self, &R, R::Response) -> Outcome<R::Response>,
    ) {
        let actual = self.send(request.clone()).await;
        let shown = actual.as_ref().map(Message::encode_to_vec).unwrap_or_default();
        let expected = model(self, &request, R::Response::decode(&*shown).unwrap());
        assert_eq!(
            actual,
            expected.map_err(String::from),
            "step {} as {:?}: {request:?}",
            self.step,
            self.user
        );
    }

    /// Reads a random page by number and the next few by token, and compares them with `list`.
    pub async fn check_list<R: ListRpc>(&mut self, request: R, list: Outcome<Vec<R::Item>>) {
        let size = self.pick(&[1, 3, 10, 10, 25, 100]);
        let pages = list.as_ref().map_or(0, Vec::len) / size + 2;
        let mut page = if self.chance(0.5) { 0 } else { self.rng.random_range(0..pages) };
        let number = |n: usize| i32::try_from(n).unwrap();
        let mut request = request.paged(number(size), "", number(page + 1));
        for _ in 0..self.pick(&[1, 1, 4]) {
            let actual = self.send(request.clone()).await.map(R::unpack);
            let token = actual.as_ref().map(|(_, token, _)| token.clone()).unwrap_or_default();
            let actual = actual.map(|(items, token, total)| (items, !token.is_empty(), total));
            let expected = list.clone().map_err(String::from).map(|list| {
                let items = list.chunks(size).nth(page).unwrap_or_default().to_vec();
                (items, list.len() > (page + 1) * size, i64::from(number(list.len())))
            });
            assert_eq!(actual, expected, "step {} as {:?}: {request:?}", self.step, self.user);
            if token.is_empty() {
                return;
            }
            (request, page) = (request.paged(number(size), &token, 0), page + 1);
        }
    }

    async fn send<R: Rpc>(&mut self, request: R) -> Result<R::Response, String> {
        let outcome = self.client.try_call(request).await;
        self.succeeded.extend(outcome.is_ok().then_some(R::PATH));
        outcome.map_err(|status| Refused::from(status).reason)
    }

    /// Every unary call of the public services must have succeeded at least once.
    pub fn check_coverage(&self) {
        for (path, streams) in every_call() {
            let is_modelled =
                !streams && !path.contains("WritebackService") && !path.contains("AccountService");
            assert!(!is_modelled || self.succeeded.contains(&*path), "{path} never succeeded");
        }
    }
}

pub fn require(condition: bool, refusal: &'static str) -> Outcome<()> {
    if condition { Ok(()) } else { Err(refusal) }
}

pub fn count<T>(items: impl IntoIterator<Item = T>) -> i64 {
    items.into_iter().map(|_| 1).sum()
}

/// The items from the greatest key to the least.
pub fn ranked<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by_key(|item| std::cmp::Reverse(key(item)));
    items
}
