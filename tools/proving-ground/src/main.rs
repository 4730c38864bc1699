//! Runs the fault simulation and the benchmarks. `scripts/bench` is the usual way in.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use clap::Parser;
use crawler_proving_ground::{bench, simulate};

#[derive(Parser)]
enum Command {
    /// Run the fault simulation for a range of seeds
    Faults {
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 1)]
        count: u64,
    },
    /// Measure how soon each mode notices changes in a modelled catalogue
    Freshness {
        #[command(flatten)]
        model: bench::Model,
        #[arg(long)]
        json: bool,
    },
    /// Run a smaller catalogue through the whole engine for a week: delays beside the model's, and the AWS bill
    Week {
        #[arg(long, default_value_t = 2_000)]
        products: u32,
    },
    /// Time checks beside a backlog, and count the orders of a modelled shop that hit a size that is gone
    Checkout {
        #[arg(long, default_value_t = 24)]
        hours: u32,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Time baskets beside a backlog, and count the units that are sold twice with and without reservations
    Baskets {
        #[arg(long, default_value_t = 24)]
        hours: u32,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Measure DynamoDB write units, and the share of the hourly budget that a backlog uses
    Units,
    /// Time a page of each API list, for each size of catalogue
    Lists {
        #[arg(default_values_t = [2_000, 200_000])]
        products: Vec<u64>,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Faults { seed, count } => return run_seeds(seed, count),
        Command::Freshness { model, json: true } => println!("{:#}", serde_json::json!(bench::Comparison::of(&model)?)),
        Command::Freshness { model, json: false } => print!("{}", bench::Comparison::of(&model)?),
        Command::Week { products } => println!("{:#}", bench::week(products)?),
        Command::Lists { products } => println!("{:#}", bench::lists(&products)?),
        Command::Checkout { hours, seed } => println!("{:#}", bench::checkout(hours, seed)?),
        Command::Baskets { hours, seed } => println!("{:#}", bench::baskets(hours, seed)?),
        Command::Units => println!("{:#}", bench::units()?),
    }
    Ok(())
}

fn run_seeds(first: u64, count: u64) -> Result<()> {
    let (next, failures) = (AtomicU64::new(0), AtomicU64::new(0));
    let work = || {
        while let offset = next.fetch_add(1, Ordering::Relaxed)
            && offset < count
        {
            let seed = first.wrapping_add(offset);
            match simulate(seed, None) {
                Ok(summary) => println!("seed {seed}: {summary}"),
                Err(error) => {
                    failures.fetch_add(1, Ordering::Relaxed);
                    println!("seed {seed} FAILED: {error:#}");
                }
            }
        }
    };
    let threads = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    let failures = failures.into_inner();
    ensure!(failures == 0, "{failures} of {count} seeds failed");
    println!("all {count} seeds hold");
    Ok(())
}
