use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgAction, Args, Subcommand, builder::BoolishValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use plaudit_transfer::import::{Kind, Observer, Options, Summary, import};

use super::{
    backup::Backup,
    options::{Installation, Voting},
};

#[derive(Subcommand)]
pub(super) enum Import {
    /// Articles, with their times and votes
    Articles(FromFile),
    /// Games
    Games(FromFile),
    /// Comments and replies, with their times, likes and stars
    Comments(FromFile),
    /// A folder that `plaudit export` wrote, into an empty installation
    Backup(Backup),
}

#[derive(Args)]
pub(super) struct FromFile {
    /// CSV, TSV or JSON Lines
    file: PathBuf,
    /// Take a field from a column with another name
    #[arg(long, env = "PLAUDIT_MAP", value_name = "FIELD=COLUMN", value_parser = assignment)]
    map: Vec<(String, String)>,
    /// Give a field this value in every row that has none
    #[arg(long, env = "PLAUDIT_SET", value_name = "FIELD=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// How to read times, such as `%d/%m/%Y %H:%M`
    #[arg(long, env = "PLAUDIT_TIME_FORMAT", value_name = "PATTERN")]
    time_format: Option<String>,
    /// A name for the site that the file is from, if its IDs may clash with another's
    #[arg(
        long,
        env = "PLAUDIT_SOURCE",
        default_value = "",
        hide_default_value = true,
        value_name = "NAME"
    )]
    source: String,
    /// Check every row, and import none
    #[arg(long, env = "PLAUDIT_DRY_RUN", action = ArgAction::SetTrue, value_parser = BoolishValueParser::new())]
    dry_run: bool,
    #[command(flatten)]
    voting: Voting,
    #[command(flatten)]
    installation: Installation,
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (field, value) = text.split_once('=').context("it needs an equals sign")?;
    Ok((field.to_owned(), value.to_owned()))
}

impl Import {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Articles(file) => file.import(Kind::Articles, "articles").await,
            Self::Games(file) => file.import(Kind::Games, "games").await,
            Self::Comments(file) => file.import(Kind::Comments, "comments").await,
            Self::Backup(backup) => backup.restore().await,
        }
    }
}

impl FromFile {
    async fn import(self, kind: Kind, noun: &str) -> Result<()> {
        let Self { file, map, set, time_format, source, dry_run, voting, installation } = self;
        let size = file.metadata().with_context(|| format!("can't read {}", file.display()))?.len();
        let options =
            Options { map, set, time_format, source, vote_window: voting.vote_window, dry_run };
        let store = installation.connect().await?;

        let style =
            ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
        let progress = Progress(ProgressBar::new(size).with_style(style));
        let summary = import(&store, kind, &file, &options, &progress).await;
        progress.0.finish_and_clear();

        let Summary { imported, present, refused } = summary?;
        let verb = if dry_run { "Would import" } else { "Imported" };
        println!("{verb} {imported} {noun}; {present} were there already; {refused} refused.");
        ensure!(refused == 0, "some rows were refused");
        Ok(())
    }
}

struct Progress(ProgressBar);

impl Observer for Progress {
    fn progress(&self, bytes: u64) {
        self.0.set_position(bytes);
    }

    fn refused(&self, line: u64, cause: &str) {
        self.0.suspend(|| eprintln!("line {line}: {cause}"));
    }
}
