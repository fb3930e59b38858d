use anyhow::{Result, ensure};
use plaudit_store::Store;

pub(super) async fn verify(store: &Store) -> Result<()> {
    let refused = plaudit_writeback::flush(store).await?.set_aside_count;
    ensure!(
        refused == 0,
        "Postgres refused rows, and can't be checked while {refused} wait in the table set_aside"
    );
    let mut differences = 0_u64;
    let report = |difference| {
        differences += 1;
        println!("{difference}");
    };
    store.verify(report).await?;
    ensure!(differences == 0, "differences found: {differences}");
    println!("No differences.");
    Ok(())
}
