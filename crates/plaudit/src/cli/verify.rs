use anyhow::{Result, ensure};
use plaudit_store::{Retention, Store};

pub(super) async fn verify(store: &Store) -> Result<()> {
    store.flush_completely(Retention::Usual).await?;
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
