//! A job's table as a polars `DataFrame`. Run it with `--features dataframe`.

use mexlab::{Job, Settings, Target, Unmonitored};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut settings = Settings::default();
    settings.target = Some(Target::Memory);
    let answer = Job::new("sequence", [("game", "grundy"), ("to", "1000")])?.run(&settings, &Unmonitored)?;
    let table = answer.frame.ok_or("the job made no table")?.to_dataframe()?;
    let zeros = table["grundy"].i64()?.into_no_null_iter().filter(|&value| value == 0).count();
    println!("{} heaps, of which {zeros} are P-positions", table.height());
    Ok(())
}
