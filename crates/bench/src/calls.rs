//! The hot calls, on Plaudit and on each baseline in turn.

use std::{fmt::Write, path::PathBuf, sync::Arc, thread::available_parallelism, time::Duration};

use clap::Args;
use plaudit_testkit::{Deployment, Node, Topology};

use crate::{
    baselines, chart,
    data::{Scale, Site},
    load::{Measured, Until},
    traffic::{Call, List, Traffic},
};

pub const ROWS: &[(&str, Call)] = &[
    ("Front page", Call::Page(List::Front)),
    ("Group page", Call::Page(List::Group)),
    ("Comment page", Call::Page(List::Comments)),
    ("Front page, signed in", Call::SignedInPage(List::Front)),
    ("Group page, signed in", Call::SignedInPage(List::Group)),
    ("Comment page, signed in", Call::SignedInPage(List::Comments)),
    ("Nine front pages to a vote", Call::Mix(List::Front)),
    ("Nine group pages to a vote", Call::Mix(List::Group)),
    ("Nine comment pages to a like", Call::Mix(List::Comments)),
    ("Any of 12,000 pages", Call::Page(List::Any)),
    ("Vote", Call::Vote),
    ("Vote on one viral article", Call::ViralVote),
    ("Like", Call::Like),
    ("Rate", Call::Rate),
    ("Post a comment", Call::Comment),
    ("Record a view", Call::View),
];

#[derive(Args)]
pub struct Options {
    /// How long each figure at 128 in flight is measured
    #[arg(long, default_value_t = 1.0)]
    seconds: f64,
    /// How many runs each figure is the median of
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// How many articles there are, with ten times as many comments
    #[arg(long, default_value_t = 100_000)]
    articles: usize,
    /// Only the rows whose name contains one of these
    #[arg(long, value_delimiter = ',', default_value = "")]
    only: Vec<String>,
    /// Leave the baselines out
    #[arg(long)]
    alone: bool,
    /// Also draw the rates into this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
}

/// One server's runs of one call.
#[derive(Default)]
struct Runs {
    many: Vec<Measured>,
    one: Vec<Measured>,
}

fn median(runs: &[Measured], figure: impl Fn(&Measured) -> f64) -> f64 {
    let mut figures: Vec<_> = runs.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() / 2).copied().unwrap_or(f64::NAN)
}

/// Plain Redis, on a server of its own, plain Postgres and the ceiling. Each runs twice, on one thread
/// and on all cores, since neither is the faster for every call.
async fn start_baselines(site: &Site) -> (Vec<[Node; 2]>, Deployment) {
    let (dir, program) = (site.stores.dir(), std::env::current_exe().unwrap());
    site.stores.postgres.sql(baselines::TABLES).await;
    site.settle().await;
    let redis = Deployment::start(dir, Topology::Single, "").await;
    let (url, cores) = (redis.url(), available_parallelism().unwrap().to_string());
    let mut nodes = Vec::new();
    for name in baselines::NAMES {
        let start = async |threads| {
            site.stores
                .node_with(&program, name, &[("REDIS_URL", &url), ("THREADS", threads)])
                .await
        };
        nodes.push([start("1").await, start(&cores).await]);
    }
    (nodes, redis)
}

impl Runs {
    /// Measures a call on each of one design's servers, and keeps the best.
    async fn add(&mut self, servers: &[Arc<Traffic>], call: Call, time: Duration) {
        let (mut many, mut one) = (Vec::new(), Vec::new());
        for server in servers {
            server.measure(call, 128, Until::Elapsed(time / 2)).await;
            many.push(server.measure(call, 128, Until::Elapsed(time)).await);
            one.push(server.measure(call, 1, Until::Elapsed(time / 3)).await);
        }
        for (runs, tries) in [(&mut self.many, many), (&mut self.one, one)] {
            runs.extend(tries.into_iter().max_by(|a, b| a.per_second.total_cmp(&b.per_second)));
        }
    }
}

pub async fn run(options: Options) {
    let site = Site::start(Scale { articles: options.articles }).await;
    let baselines = if options.alone { None } else { Some(start_baselines(&site).await) };
    let mut designs = vec![vec![Traffic::new(&site, site.node.client().port).await]];
    for [first, second] in baselines.iter().flat_map(|(nodes, _)| nodes) {
        let traffic = Traffic::new(&site, first.client().port).await;
        designs.push(vec![traffic.through(second.client().port), traffic]);
    }

    let rows = ROWS.iter().filter(|(name, _)| options.only.iter().any(|it| name.contains(it)));
    let mut rows: Vec<_> = rows.map(|&(name, call)| (name, call, <[Runs; 4]>::default())).collect();
    let time = Duration::from_secs_f64(options.seconds);
    for server in designs.iter().flatten() {
        // Most tokens have then been seen before, as on a site that has been up for a while.
        server.measure(Call::View, 128, Until::Elapsed(4 * time)).await;
    }
    for _ in 0..options.runs {
        site.warm().await;
        for (name, call, runs) in &mut rows {
            site.flush().await;
            eprintln!("{name}");
            for (servers, runs) in designs.iter().zip(runs) {
                runs.add(servers, *call, time).await;
            }
        }
    }

    let rows: Vec<_> = rows.into_iter().map(|(name, _, runs)| (name, runs)).collect();
    print!(
        "{}\n{}",
        table("128 in flight", &rows, |it| &it.many),
        table("1 in flight", &rows, |it| &it.one)
    );
    println!(
        "\nPlaudit's peak memory was {} MB, and its Redis holds {} MB.",
        site.node.memory_kb("VmHWM") >> 10,
        site.stores.redis.figure("used_memory").await >> 20,
    );
    if let Some(path) = options.chart {
        let rates =
            |runs: &[Runs; 4]| runs.each_ref().map(|it| median(&it.many, |it| it.per_second));
        let rows: Vec<_> = rows.iter().map(|(name, runs)| (*name, rates(runs))).collect();
        std::fs::write(path, chart::draw(&rows)).unwrap();
    }
}

fn table(title: &str, rows: &[(&str, [Runs; 4])], pick: fn(&Runs) -> &Vec<Measured>) -> String {
    let mut table = format!(
        "| Calls a second, {title} | Plaudit | p50 ms | p99 ms | Plain Redis | Plain Postgres | Ceiling \
         | × the better plain | % of the ceiling |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n"
    );
    for (name, runs) in rows {
        let [plaudit, redis, postgres, ceiling] =
            runs.each_ref().map(|runs| median(pick(runs), |run| run.per_second));
        let [p50, p99] = [0.5, 0.99].map(|at| median(pick(&runs[0]), |run| run.millis(at)));
        let (ratio, share) = (plaudit / redis.max(postgres), 100.0 * plaudit / ceiling);
        writeln!(
            table,
            "| {name} | {plaudit:.0} | {p50:.2} | {p99:.2} | {redis:.0} | {postgres:.0} | {ceiling:.0} \
             | {ratio:.1} | {share:.0} |"
        )
        .unwrap();
    }
    table.replace("NaN", "")
}
