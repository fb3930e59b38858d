//! `plaudit flush` and `plaudit status`. They work on the stores themselves, so they need no worker.

use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use plaudit_api::v1::CommentRange;
use plaudit_store::Store;

pub(super) async fn flush(store: &Store) -> Result<()> {
    let flushed = plaudit_writeback::flush(store).await?;
    println!("Writes flushed: {}", flushed.write_count);
    for CommentRange { partition, first_id, last_id } in flushed.ranges {
        println!("Partition {partition}: comments {first_id} to {last_id}");
    }
    let refused = flushed.set_aside_count;
    ensure!(refused == 0, "Postgres refused rows, and {refused} wait in the table set_aside");
    Ok(())
}

pub(super) async fn status(store: &Store) -> Result<()> {
    let status = plaudit_writeback::status(store).await?;
    println!("Writes waiting: {}", status.backlog);
    if let Some(age) = status.backlog_age {
        let age = Duration::try_from(age)?;
        let since = humantime::format_rfc3339_seconds(SystemTime::now() - age);
        println!(
            "Waiting since:  {since} ({})",
            humantime::format_duration(Duration::from_secs(age.as_secs()))
        );
    }
    if let Some(time) = status.last_flush_time {
        println!("Last flush:     {}", humantime::format_rfc3339_seconds(time.try_into()?));
    }
    if status.set_aside_count > 0 {
        println!("Rows set aside: {}", status.set_aside_count);
    }
    if !status.last_error.is_empty() {
        println!("Last error:     {}", status.last_error);
    }
    Ok(())
}
